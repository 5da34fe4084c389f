// What each pair of signals shares, as a heat map in the order of the groups.
import type { Detail } from './api';
import { addSvg, byId, explain, fitted, make, pointIn, sayNothing, textWidth, type Svg } from './dom';
import { leavesOf, type Part, type Scene, type View } from './scene';
import { withCommas } from './words';

/** The part of the matrix that is drawn, and where. */
interface Grid {
  rows: Part[];
  columns: Part[];
  cell: number;
  nameWidth: number; // 0 if the cells are too small for names.
}

const LARGEST_SIDE = 520;
const SMALLEST_NAMED_CELL = 8;
const ZOOMED_CELL = 12;
const STRIP = 8;

let zoom: { system: string; row: number; column: number } | null = null;

// The power lets weak ties show beside strong ones.
function heatScale(): (share: number) => string {
  const style = getComputedStyle(document.documentElement);
  const ramp = d3.interpolateRgbBasis(['--soft', '--c0', '--heat'].map((name) => style.getPropertyValue(name).trim()));
  return (share) => ramp(share ** 0.65);
}

function paint({ rows, columns }: Grid, percentOf: (a: Part, b: Part) => number): HTMLCanvasElement {
  const canvas = Object.assign(make('canvas'), { width: columns.length, height: rows.length });
  const heat = heatScale();
  const colours = d3.range(101).map((percent) => d3.rgb(heat(percent / 100))).map(({ r, g, b }) => [r, g, b, 255]);
  const image = new ImageData(columns.length, rows.length);
  rows.forEach((row, y) => columns.forEach((column, x) => {
    if (row !== column) image.data.set(colours[percentOf(row, column)], 4 * (y * columns.length + x));
  }));
  canvas.getContext('2d')?.putImageData(image, 0, 0);
  return canvas;
}

function markGroups(layer: Svg<SVGGElement>, { rows, columns, cell, nameWidth }: Grid, groups: Part[]) {
  for (const group of groups) {
    const members = new Set(leavesOf(group));
    const [[y, height], [x, width]] = [rows, columns].map((signals) =>
      [cell * signals.findIndex((one) => members.has(one)), cell * signals.filter((one) => members.has(one)).length]);
    if (height === 0) continue;
    const marks = layer.append('g').style('--tint', group.tint ?? '');
    marks.append('rect').attr('class', 'strip').attr('x', -STRIP).attr('y', y).attr('width', STRIP - 3).attr('height', height);
    marks.append('rect').attr('class', 'block').attr('stroke-width', nameWidth > 0 ? 1.5 : 0.5)
      .attr('x', x).attr('y', y).attr('width', width).attr('height', height);
  }
}

function addNames(layer: Svg<SVGGElement>, { rows, columns, cell, nameWidth }: Grid, chosen: string[]) {
  const add = ({ names: [name] }: Part, transform: string) => {
    layer.append('text').attr('transform', transform).attr('text-anchor', 'end').attr('dy', '0.35em')
      .style('font-size', `${Math.min(11, cell + 0.5)}px`).attr('font-weight', chosen.includes(name) ? 700 : 400)
      .text(fitted(name, nameWidth, 11));
  };
  rows.forEach((signal, y) => add(signal, `translate(${-STRIP - 4},${(y + 0.5) * cell})`));
  columns.forEach((signal, x) => add(signal, `translate(${(x + 0.5) * cell},${rows.length * cell + 6})rotate(-90)`));
}

function addLegend(layer: Svg<SVGGElement>, top: number) {
  const legend = layer.append('g').attr('transform', `translate(0,${top})`);
  const heat = heatScale();
  legend.append('text').attr('class', 'faint').attr('y', 9).text('nothing');
  legend.selectAll('rect').data(d3.range(11)).join('rect').attr('x', (step) => 48 + 9 * step)
    .attr('width', 9).attr('height', 10).attr('fill', (step) => heat(step / 10));
  legend.append('text').attr('class', 'faint').attr('x', 154).attr('y', 9).text('everything');
}

function gridOf(order: Part[], room: number): Grid {
  const nameWidth = Math.min(110, 1 + (d3.max(order, ({ names }) => textWidth(names[0], 11)) ?? 0));
  const side = Math.min(LARGEST_SIDE, Math.max(340, ZOOMED_CELL * order.length), room - nameWidth - 2 * STRIP - 6);
  if (side / order.length >= SMALLEST_NAMED_CELL) return { rows: order, columns: order, cell: side / order.length, nameWidth };
  if (!zoom) return { rows: order, columns: order, cell: Math.min(LARGEST_SIDE, room - 2 * STRIP) / order.length, nameWidth: 0 };
  const count = Math.floor(side / ZOOMED_CELL);
  const around = (middle: number) => {
    const start = Math.max(0, Math.min(order.length - count, middle - Math.floor(count / 2)));
    return order.slice(start, start + count);
  };
  return { rows: around(zoom.row), columns: around(zoom.column), cell: ZOOMED_CELL, nameWidth };
}

/** `scene` is of the detail's own window. Returns what else the reader should know. */
export function drawMatrix(view: View, scene: Scene, detail: Detail): string {
  const box = byId('matrix');
  const { system } = view.timeline;
  if (zoom?.system !== system) zoom = null;
  const zoomTo = (place: typeof zoom) => {
    zoom = place;
    view.choose(view.chosen);
  };
  Object.assign(byId('unzoom'), { hidden: !zoom, onclick: () => zoomTo(null) });
  if (detail.paired.length < 2) {
    sayNothing(box, 'There are no two signals to compare.');
    return '';
  }
  const places = new Map(detail.paired.map((variable, place) => [scene.signals[variable], place]));
  const order = [...scene.groups.flatMap(leavesOf), ...scene.loners].filter((signal) => places.has(signal));
  const percentOf = (a: Part, b: Part) => {
    const [one, other] = [places.get(a) ?? 0, places.get(b) ?? 0];
    const high = Math.max(one, other);
    return detail.shared[(high * (high - 1)) / 2 + Math.min(one, other)];
  };

  const grid = gridOf(order, box.clientWidth);
  const named = grid.nameWidth > 0;
  const side = grid.cell * grid.rows.length;
  const left = (box.clientWidth - side + grid.nameWidth + (named ? 2 : 1) * STRIP) / 2;
  const canvas = paint(grid, percentOf);
  Object.assign(canvas.style, { left: `${left}px`, top: '1px', width: `${side}px`, height: `${side}px` });
  box.replaceChildren(canvas);
  const svg = addSvg(box, box.clientWidth, side + grid.nameWidth + 30);
  const layer = svg.append('g').attr('transform', `translate(${left},1)`);
  markGroups(layer, grid, scene.groups);
  if (named) addNames(layer, grid, view.chosen);
  addLegend(layer, side + grid.nameWidth + 14);

  const cellAt = (event: MouseEvent) => {
    const [column, row] = pointIn(canvas, event).map((pixels) => Math.floor(pixels / grid.cell));
    if (!(row in grid.rows && column in grid.columns)) return null;
    const [a, b] = [grid.rows[row], grid.columns[column]];
    return { row, column, names: a === b ? a.names : [...a.names, ...b.names], percent: percentOf(a, b) };
  };
  explain(svg.node(), (event) => {
    const { names = [], percent = 0 } = cellAt(event) ?? {};
    return names.length === 2 ? `${names.join(' and ')} share ${percent}% of their information` : names.join();
  });
  svg.node()?.addEventListener('click', (event) => {
    const cell = cellAt(event);
    if (cell && named) view.choose(cell.names);
    else if (cell) zoomTo({ system, row: cell.row, column: cell.column });
  });
  return [
    named ? 'Boxes are modules. A tie among three signals may show in no pair of them.' : 'Click to zoom in and see the names.',
    order.length < scene.signals.length ? `These are ${order.length} of ${withCommas(scene.signals.length)} signals.` : '',
  ].join(' ').trim();
}

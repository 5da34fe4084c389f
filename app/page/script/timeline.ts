// When each group existed and when things changed, with a handle to scrub by.
import type { Outline } from './api';
import { addSvg, byId, explain, fitted, make, pointIn, whenPicked, type Svg } from './dom';
import { isChosen, withInner, type Scene, type View } from './scene';
import { counted, listed, spanOf, withCommas } from './words';

interface Run {
  from: number;
  to: number;
  inner: boolean; // It was part of a larger group then.
}

export interface Lane {
  names: string[]; // As last seen.
  tint: string | null; // Null if it was never an outermost group.
  runs: Run[];
}

const LANE_HEIGHT = 20;
const LANES_IN_SIGHT = 10;
const MOST_LANES = 120;
const RULER_HEIGHT = 46;

export function findLanes(scenes: Scene[]): Lane[] {
  const lanes = new Map<string, Lane>();
  scenes.forEach(({ outline, groups }, i) => {
    const from = i === 0 ? outline.first : scenes[i - 1].outline.last;
    for (const group of groups.flatMap(withInner).filter(({ id }) => id !== '')) {
      const inner = !groups.includes(group);
      const lane = lanes.get(group.id) ?? { names: [], tint: null, runs: [] };
      lanes.set(group.id, lane);
      lane.names = group.names;
      if (!inner) lane.tint = group.tint;
      const latest = lane.runs.at(-1);
      if (latest?.to === from && latest.inner === inner) latest.to = outline.last;
      else lane.runs.push({ from, to: outline.last, inner });
    }
  });
  const found = [...lanes.values()].filter(({ tint }) => tint !== null);
  if (found.length <= LANES_IN_SIGHT) return found;
  // Where not all fit, the groups that changed come first, and then the lasting ones.
  const changed = new Set(scenes.flatMap(({ outline }) =>
    outline.events.flatMap(({ type, variables }) => (type === 'shifted' || type.startsWith('incident_') ? [] : variables))));
  const inChange = ({ names }: Lane) => Number(names.some((name) => changed.has(name)));
  const length = ({ runs }: Lane) => d3.sum(runs, ({ from, to, inner }) => (inner ? 0 : to - from));
  return found.sort((a, b) => inChange(b) - inChange(a) || length(b) - length(a));
}

type Scale = d3.ScaleLinear<number, number>;

function addCursor(svg: Svg, x: Scale, { first, last }: Outline, top: number, bottom: number) {
  svg.append('rect').attr('class', 'span').attr('x', x(first)).attr('width', x(last) - x(first))
    .attr('y', top).attr('height', bottom - top).lower();
  svg.append('line').attr('class', 'cursor').attr('x1', x(last)).attr('x2', x(last)).attr('y1', top).attr('y2', bottom);
}

function drawRuler({ timeline, scene }: View, x: Scale, width: number) {
  const box = byId('ruler');
  box.replaceChildren();
  const svg = addSvg(box, width, RULER_HEIGHT);
  svg.append('g').attr('class', 'axis').attr('transform', 'translate(0,20)')
    .call(d3.axisTop(x).ticks((width - x.range()[0]) / 110).tickSizeOuter(0).tickFormat((tick) => withCommas(tick)));
  svg.append('text').attr('class', 'faint').attr('y', 12).text('snapshot');
  svg.append('text').attr('class', 'faint').attr('y', 39).text('changes');
  addCursor(svg, x, scene.outline, 20, RULER_HEIGHT);
  svg.append('circle').attr('class', 'cursor').attr('cx', x(scene.outline.last)).attr('cy', 20).attr('r', 5);
  for (const { last, events } of timeline.windows.filter((window) => window.events.length > 0)) {
    const mark = svg.append('path').attr('class', 'mark').attr('d', `M${x(last)},28l7,7l-7,7l-7,-7z`);
    explain(mark.node(), events.slice(0, 6).map(({ message }) => message).join('\n'));
  }
}

function drawLanes(view: View, all: Lane[], x: Scale, width: number) {
  const box = byId('lanes');
  const scrolled = box.scrollTop;
  const lanes = all.slice(0, MOST_LANES);
  box.replaceChildren();
  const svg = addSvg(box, width, lanes.length * LANE_HEIGHT);
  const [left, right] = x.range();
  lanes.forEach((lane, place) => {
    const row = svg.append('g').attr('transform', `translate(0,${(place + 0.5) * LANE_HEIGHT})`).style('--tint', lane.tint ?? '');
    const name = row.append('text').attr('class', 'name').classed('chosen', isChosen(lane, view.chosen)).attr('y', 4)
      .text(fitted(listed(lane.names, 3), left - 20));
    explain(name.node(), listed(lane.names, 12));
    whenPicked(name.node(), `lane ${lane.names.join()}`, () => view.choose(lane.names));
    row.append('line').attr('class', 'track').attr('x1', left).attr('x2', right);
    for (const { from, to, inner } of lane.runs) {
      row.append('rect').attr('class', inner ? 'bar inner' : 'bar').attr('rx', 3).attr('y', -5).attr('height', 10)
        .attr('x', x(from)).attr('width', Math.max(2, x(to) - x(from)));
    }
  });
  addCursor(svg, x, view.scene.outline, 0, lanes.length * LANE_HEIGHT);
  if (all.length > lanes.length) box.append(make('p', 'note', `and ${counted(all.length - lanes.length, 'other group')}`));
  box.scrollTop = scrolled;
}

function connectControls({ timeline: { windows }, scene, goTo }: View, x: Scale) {
  const slider = byId('timeline');
  const now = windows.indexOf(scene.outline);
  const end = windows.length - 1;
  const step = (to: number) => goTo(windows[Math.max(0, Math.min(end, to))]);
  slider.ariaValueMin = String(windows[0].last);
  slider.ariaValueMax = String(windows[end].last);
  slider.ariaValueNow = String(scene.outline.last);
  slider.ariaValueText = spanOf(scene.outline);
  slider.onkeydown = (event) => {
    const to = new Map([['ArrowLeft', now - 1], ['ArrowRight', now + 1], ['Home', 0], ['End', end]]).get(event.key);
    if (to === undefined) return;
    event.preventDefault();
    step(to);
  };
  slider.onpointermove = (event) => {
    if (!slider.hasPointerCapture(event.pointerId)) return;
    const snapshot = x.invert(pointIn(slider, event)[0]);
    const nearest = d3.scan(windows, (a, b) => Math.abs(a.last - snapshot) - Math.abs(b.last - snapshot)) ?? end;
    if (nearest !== now) step(nearest);
  };
  slider.onpointerdown = (event) => {
    const [place] = pointIn(slider, event);
    if (place < x.range()[0] - 8 || place > x.range()[1] + 8) return; // On a name, or on the scroll bar.
    slider.setPointerCapture(event.pointerId);
    slider.onpointermove?.(event);
  };
  for (const [id, to] of [['earlier', now - 1], ['later', now + 1], ['latest', end]] as const) {
    const button = byId<HTMLButtonElement>(id);
    button.disabled = to === now || to < 0 || to > end;
    button.onclick = () => step(to);
  }
}

export function drawTimeline(view: View, lanes: Lane[]) {
  const { windows } = view.timeline;
  const width = byId('timeline').clientWidth;
  const x = d3.scaleLinear().domain([windows[0].first, windows[windows.length - 1].last])
    .range([Math.min(250, width * 0.35), width - 24]);
  drawRuler(view, x, width);
  drawLanes(view, lanes, x, width);
  connectControls(view, x);
}

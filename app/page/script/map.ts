// The modules as nested shapes, laid out around their flows.
import { drawArrows, type PlacedRoute } from './arrows';
import { byId, explain, fitted, make, sayNothing, textWidth, whenPicked } from './dom';
import { layerings, type Layering, type Stop } from './layers';
import { isChosen, withInner, type Arrow, type Part, type View } from './scene';
import { counted, listed, withCommas } from './words';

interface Size {
  width: number;
  height: number;
}

/** An element, and about how large it will be. */
interface Block extends Size {
  element: HTMLElement;
}

const MOST_ARROWS = 30;
const MOST_LONERS = 36;
const WIDEST_NAME = 150;
const PLEASANT_ASPECT = 2;

function sizeOf(blocks: Size[], gap: number, down: boolean): Size {
  const total = (side: 'width' | 'height') => d3.sum(blocks, (block) => block[side] + gap) - gap;
  const most = (side: 'width' | 'height') => d3.max(blocks, (block) => block[side]) ?? 0;
  return down ? { width: most('width'), height: total('height') } : { width: total('width'), height: most('height') };
}

function stack(blocks: Block[], gap: number, down: boolean): Block {
  const element = make('div', down ? 'stack down' : 'stack', ...blocks.map((block) => block.element));
  element.style.gap = `${gap}px`;
  return { element, ...sizeOf(blocks, gap, down) };
}

class Plan {
  readonly routes: PlacedRoute[] = [];
  readonly density: 'roomy' | 'usual' | 'dense';
  private readonly touched: Set<string>;

  constructor(private readonly view: View, private readonly arrows: Arrow[], private readonly room: number) {
    const { outline, signals, loners } = view.scene;
    const grouped = signals.length - loners.length;
    this.density = grouped > 60 ? 'dense' : grouped + arrows.length > 20 ? 'usual' : 'roomy';
    const recent = view.timeline.windows.filter(({ last }) => last >= outline.first && last <= outline.last);
    this.touched = new Set(recent.flatMap(({ events }) => events.flatMap(({ variables }) => variables)));
  }

  /** The siblings that arrows join, as one block for each layering, and then the others. */
  arrange(siblings: Part[], outer: boolean): { joined: Block[]; others: Part[] } {
    const among = this.arrows.filter(({ from }) => siblings.includes(from));
    const ends = new Set(among.flatMap(({ from, to }) => [from, to]));
    // What has changed comes first. Else the siblings' order holds, so that little moves between windows.
    const isTouched = ({ names }: Part) => Number(names.some((name) => this.touched.has(name)));
    const order = outer ? [...siblings].sort((a, b) => isTouched(b) - isTouched(a)) : siblings;
    const placeOf = ({ layers }: Layering) => order.findIndex((part) => layers.flat().some((stop) => stop.part === part));
    return {
      joined: layerings(among).sort((a, b) => placeOf(a) - placeOf(b)).map((layering) => this.layered(layering, outer)),
      others: order.filter((part) => !ends.has(part)),
    };
  }

  block(part: Part, outer: boolean): Block {
    const block = part.parts.length > 0 ? this.shape(part, outer) : this.signal(part.names[0]);
    block.element.classList.toggle('chosen', isChosen(part, this.view.chosen));
    if (outer && part.tint) block.element.style.setProperty('--tint', part.tint);
    return block;
  }

  private signal(name: string): Block {
    const [pixels, padding, height] = { roomy: [14, 26, 30], usual: [13, 22, 25], dense: [11.5, 12, 17] }[this.density];
    const label = fitted(name, WIDEST_NAME, pixels);
    const touched = this.touched.has(name);
    const element = make('div', `signal clipped${touched ? ' touched' : ''}`, label);
    const { loners } = this.view.scene;
    if (loners.some(({ names }) => names[0] === name)) whenPicked(element, `signal ${name}`, () => this.view.choose([name]));
    if (touched || label !== name) explain(element, touched ? `${name} took part in a recent change` : name);
    return { element, width: textWidth(label, pixels) + padding + (touched ? 14 : 0), height };
  }

  private shape(group: Part, outer: boolean): Block {
    const { joined, others } = this.arrange(group.parts, false);
    const blocks = [...joined, ...others.map((part) => this.block(part, false))];
    const down = this.suitsDown((way) => sizeOf(blocks, 4, way));
    const element = make('div', `shape${outer ? ' outer' : ''}${down ? ' down' : ''}`, ...blocks.map((one) => one.element));
    explain(element, `${listed(group.names, 8)} move together.\nGroup ${group.id}. Click to plot its signals below.`);
    whenPicked(element, `shape ${group.id}`, () => this.view.choose(group.names));
    const { width, height } = sizeOf(blocks, 4, down);
    const border = (outer ? 22 : 12) * (this.density === 'dense' ? 0.6 : 1);
    return { element, width: width + border, height: height + border };
  }

  private suitsDown(size: (down: boolean) => Size): boolean {
    const oddness = ({ width, height }: Size) => Math.abs(Math.log(width / height / PLEASANT_ASPECT));
    return size(false).width > this.room * 0.7 || oddness(size(true)) < oddness(size(false));
  }

  private layered({ layers, routes }: Layering, outer: boolean): Block {
    const elements = new Map<Stop, HTMLElement>();
    const blocks = layers.map((layer) => layer.map((stop) => {
      const block = stop.part ? this.block(stop.part, outer) : { element: make('div', 'waypoint'), width: 8, height: 8 };
      elements.set(stop, block.element);
      return block;
    }));
    const within = outer ? 10 : 4;
    const sizeWith = (gap: number, down: boolean) => sizeOf(blocks.map((layer) => sizeOf(layer, within, !down)), gap, down);
    const [gap, down] = outer ? this.spacing(sizeWith) : [28, this.suitsDown((way) => sizeWith(28, way))];
    for (const route of routes) {
      this.routes.push({ ...route, elements: route.stops.flatMap((stop) => elements.get(stop) ?? []), down, outer });
    }
    return stack(blocks.map((layer) => stack(layer, within, !down)), gap, down);
  }

  // From left to right if that fits, with room for labels if that fits too.
  private spacing(sizeWith: (gap: number, down: boolean) => Size): [gap: number, down: boolean] {
    const gap = (this.density === 'dense' ? [44] : [130, 90, 60]).find((one) => sizeWith(one, false).width <= this.room);
    return gap === undefined ? [46, sizeWith(46, true).width < sizeWith(60, false).width] : [gap, false];
  }
}

// The chosen group's flows always show, and then the strongest.
function arrowsToDraw({ scene, chosen }: View): Arrow[] {
  const picked = scene.groups.concat(scene.loners).flatMap(withInner).find((part) => isChosen(part, chosen));
  return scene.arrows.filter(({ from, to }, rank) => rank < MOST_ARROWS || from === picked || to === picked);
}

let showsAllLoners = false;

function shelfOf(loners: Part[], plan: Plan, view: View): HTMLElement {
  const shown = showsAllLoners ? loners : loners.slice(0, MOST_LONERS);
  const shelf = make('div', 'shelf loners', make('span', 'note', 'On their own'),
    ...shown.map((part) => plan.block(part, true).element));
  if (loners.length > MOST_LONERS) {
    const more = make('button', 'signal', showsAllLoners ? 'Show fewer' : `and ${withCommas(loners.length - shown.length)} more`);
    whenPicked(more, 'more', () => {
      showsAllLoners = !showsAllLoners;
      view.choose(view.chosen);
    });
    shelf.append(more);
  }
  return shelf;
}

export function drawMap(view: View) {
  const box = byId('map');
  const { groups, loners, signals } = view.scene;
  if (signals.length === 0) return sayNothing(box, 'No signal can be compared in this window. The notes below say why.');
  const arrows = arrowsToDraw(view);
  const plan = new Plan(view, arrows, box.clientWidth - 30);
  const { joined, others } = plan.arrange([...groups, ...loners], true);
  const apart = others.filter(({ parts }) => parts.length > 0).map((group) => plan.block(group, true));
  // Among a few groups, the flows get a shelf of their own.
  const shelves = (plan.density === 'roomy' ? [joined, apart] : [[...joined, ...apart]]).filter((blocks) => blocks.length > 0)
    .map((blocks) => make('div', 'shelf', ...blocks.map((block) => block.element)));
  const element = make('div', `plan ${plan.density}`, ...shelves);
  const alone = others.filter(({ parts }) => parts.length === 0);
  if (alone.length > 0) element.append(shelfOf(alone, plan, view));
  if (arrows.length < view.scene.arrows.length) {
    const left = counted(view.scene.arrows.length - arrows.length, 'weaker arrow');
    element.prepend(make('p', 'note', `Not drawn: ${left}. Click a shape to see all of its own.`));
  }
  element.prepend(...view.scene.outline.notes.map((note) => make('p', 'note', note)));
  box.replaceChildren(element);
  drawArrows(element, plan.routes, view);
}

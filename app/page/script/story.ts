// One system on the page: its windows, the moment and the signals that the user chose, and their figures.
import type { Detail, Listing, Source, Timeline } from './api';
import { drawCautions, drawChanges } from './changes';
import { byId, sayNothing } from './dom';
import { drawHierarchy } from './hierarchy';
import { drawMap } from './map';
import { drawMatrix } from './matrix';
import { buildScene, Palette, type Scene, type View } from './scene';
import { drawSignals } from './signals';
import { drawHeadline, drawUnreported, gistOf } from './systems';
import { drawTimeline, findLanes, type Lane } from './timeline';
import { clockOf, joined, spanOf } from './words';

function nearest(scenes: Scene[], last: number): Scene | undefined {
  return scenes[d3.scan(scenes, (a, b) => Math.abs(a.outline.last - last) - Math.abs(b.outline.last - last)) ?? 0];
}

function firstChoice({ groups, arrows, signals, outline }: Scene): string[] {
  if (!outline.searched && outline.events.length > 0) return outline.events[0].variables;
  const group = groups.find((one) => arrows.some(({ from }) => from === one)) ?? groups.at(0);
  if (!group && arrows.length > 0) return [...arrows[0].from.names, ...arrows[0].to.names];
  return group?.names ?? signals.slice(0, 4).map(({ names }) => names[0]);
}

export class Story {
  private readonly palette = new Palette();
  private timeline: Timeline | null = null;
  private revision = 0;
  private scenes: Scene[] = [];
  private lanes: Lane[] = [];
  private moment: number | null = null; // Null follows the latest window.
  private chosen: string[] | null = null;
  private mapSize = { width: 0, height: 0 };
  private detail: { scene: Scene; content: Detail } | null = null;

  constructor(readonly name: string, private readonly source: Source, private readonly changed: () => void) {}

  /** Fetches what is new, and returns whether there was anything. */
  async update(listing: Listing): Promise<boolean> {
    const stale = listing.revision !== this.revision;
    const timeline = stale ? await this.source.timeline(this.name) : this.timeline;
    // Colours go to the latest groups first, so that those never share one needlessly.
    const scenes = stale && timeline
      ? [...timeline.windows].reverse().map((window) => buildScene(timeline, window, this.palette)).reverse()
      : this.scenes;
    const shown = this.shownOf(scenes);
    const detailed = shown && nearest(scenes.filter(({ outline }) => outline.detailed), shown.outline.last);
    const lacking = detailed !== undefined && detailed.outline.last !== this.detail?.content.last;
    const content = lacking ? await this.source.detail(this.name, detailed.outline.last) : null;
    if (detailed && content) this.detail = { scene: detailed, content };
    if (stale && timeline) {
      [this.timeline, this.scenes, this.lanes, this.revision] = [timeline, scenes, findLanes(scenes), listing.revision];
    }
    return stale || lacking;
  }

  drawHeadline(listing: Listing) {
    const scene = this.shownOf(this.scenes);
    if (!scene) return drawUnreported(listing, this.source.live);
    const past = scene !== this.scenes.at(-1);
    const lead = past ? 'Looking back' : this.source.live ? 'Latest' : '';
    const when = joined(lead, spanOf(scene.outline), clockOf(scene.outline.last_at, scene.outline));
    const gist = scene.outline.searched ? gistOf(scene) : scene.outline.events.at(-1)?.message ?? 'No incident is open here.';
    drawHeadline(this.name, gist, listing, when);
  }

  drawFigures() {
    const scene = this.shownOf(this.scenes);
    byId('system').hidden = !scene;
    const { timeline } = this;
    if (!scene || !timeline) return;
    const view: View = {
      timeline,
      scene,
      chosen: this.chosen ?? firstChoice(scene),
      choose: (names) => this.show(this.moment, names),
      goTo: (window, names) => this.show(window === timeline.windows.at(-1) ? null : window.last, names),
    };
    const { searched } = scene.outline;
    const still = searched && !this.source.live && scene.outline.first === 0 && this.scenes.length === 1;
    byId('time').hidden = byId('changes').hidden = still;
    byId('map-card').className = still ? 'full' : 'wide';
    byId('map-card').hidden = byId('hierarchy-card').hidden = !searched;
    byId('changes').className = searched ? 'narrow' : 'full';
    drawMap(view);
    this.holdMapHeight();
    if (!still) {
      drawChanges(view);
      drawTimeline(view, this.lanes);
    }
    this.drawDetail(view);
    drawHierarchy(view);
    drawCautions(view, still);
  }

  // Or the timeline below would jump about under the pointer that drags it.
  private holdMapHeight() {
    const map = byId('map');
    const width = document.body.clientWidth;
    map.style.minHeight = `${this.mapSize.width === width ? this.mapSize.height : 0}px`;
    this.mapSize = { width, height: map.offsetHeight };
  }

  private shownOf(scenes: Scene[]): Scene | undefined {
    return this.moment === null ? scenes.at(-1) : nearest(scenes, this.moment);
  }

  private show(moment: number | null, names?: string[]) {
    this.moment = moment;
    this.chosen = names ?? this.chosen;
    this.changed();
  }

  private drawDetail(view: View) {
    const { detail } = this;
    const elsewhere = detail && detail.content.last !== view.scene.outline.last
      ? `This shows ${spanOf(detail.content)}, the nearest window whose signals are kept. `
      : '';
    byId('signals-note').textContent = detail ? elsewhere + drawSignals(view, detail.content) : '';
    byId('matrix-note').textContent = detail ? elsewhere + drawMatrix(view, detail.scene, detail.content) : '';
    if (detail) return;
    const why = this.source.live
      ? 'With this many systems, signals are kept only once you look. They come with the next report.'
      : 'The page had no room for the signals of this many systems. Analyse this one on its own.';
    for (const id of ['signals', 'matrix']) sayNothing(byId(id), why);
  }
}

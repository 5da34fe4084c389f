// The list of systems, and the headline of the one that is shown.
import type { Listing, Overview, State } from './api';
import { byId, make, whenPicked } from './dom';
import { describe, type Scene } from './scene';
import { counted, percent, withCommas } from './words';

/** In the order in which they deserve attention. */
const STATES: Record<State, [label: string, meaning: string]> = {
  failing: ['no report', 'Its latest window could not be analysed.'],
  changed: ['changed', 'Something changed within its latest window.'],
  behind: ['behind', 'Snapshots are waiting to be analysed, so this is not the present.'],
  steady: ['steady', 'Nothing changed within its latest window.'],
  waiting: ['report due', 'Its window is full, and its next report will show here.'],
  warming_up: ['warming up', 'Its first report comes when its window is full.'],
};
const MOST_LISTED = 200;
const FEWEST_TO_FILTER = 10;
const natural = new Intl.Collator('en', { numeric: true });

export function byUrgency(systems: Listing[]): Listing[] {
  const urgency = ({ state }: Listing) => Object.keys(STATES).indexOf(state);
  return [...systems].sort((a, b) => urgency(a) - urgency(b) || natural.compare(a.name, b.name));
}

function badge({ state, warm_up: filled }: Listing): HTMLElement {
  const [label, meaning] = STATES[state];
  const element = make('span', `state ${state}`, state === 'warming_up' ? `${label}, ${percent(filled)}` : label);
  element.title = meaning;
  // A file may be a single window, which shows no steadiness.
  element.hidden = state === 'steady' && !document.body.classList.contains('live');
  return element;
}

/** A null system stands for the populations. */
export function drawSystems(overview: Overview, shown: string | null, open: (system: string | null) => void) {
  const entry = (system: string | null, label: string, below: HTMLElement) => {
    const button = make('button', '', make('span', 'clipped', label), below);
    button.title = label;
    button.ariaCurrent = String(system === shown);
    whenPicked(button, system === null ? 'populations' : `system ${system}`, () => open(system));
    return button;
  };
  const filter = byId<HTMLInputElement>('filter');
  filter.hidden = overview.systems.length < FEWEST_TO_FILTER && filter.value === '';
  const wanted = filter.value.toLowerCase();
  const matching = overview.systems.filter(({ name }) => name.toLowerCase().includes(wanted));
  // A short list is easier to use if it keeps still.
  const systems = filter.hidden ? matching.sort((a, b) => natural.compare(a.name, b.name)) : byUrgency(matching);
  const entries: HTMLElement[] = systems.slice(0, MOST_LISTED).map((system) => entry(system.name, system.name, badge(system)));
  if (overview.populations) {
    const label = overview.started === null ? 'Populations' : 'The fleet';
    entries.unshift(entry(null, label, make('span', 'note', 'which are alike')));
  }
  const more = systems.length - MOST_LISTED;
  if (more > 0) entries.push(make('p', 'note', `and ${withCommas(more)} more; type to find one`));
  byId('systems').replaceChildren(...entries);
  document.body.classList.toggle('lone', overview.started === null && overview.systems.length < 2);
}

export function gistOf({ signals, groups, loners, arrows }: Scene): string {
  const all = counted(signals.length, 'signal');
  const together = groups.length === 0
    ? `No groups stand out from chance among ${all}.`
    : `${withCommas(signals.length - loners.length)} of ${all} move together, in ${counted(groups.length, 'module')}.`;
  if (arrows.length === 0) return together;
  return `${together}\n${arrows.length === 1 ? 'One flow' : `Strongest of ${arrows.length} flows`}: ${describe(arrows[0])}.`;
}

export function drawHeadline(title: string, gist: string, system?: Listing, when = '') {
  document.title = `${title} · shoal`;
  const heading = make('div', 'title', make('h1', 'clipped', title), system ? badge(system) : '', make('span', 'when', when));
  byId('headline').replaceChildren(heading, make('p', '', gist));
  if (system?.failure) byId('headline').append(make('p', '', `Its latest window could not be analysed: ${system.failure}`));
}

/** For a system with no window to show. */
export function drawUnreported(system: Listing, live: boolean) {
  const thinned = live ? 'Its next report will show here.' : 'The page had no room for this system. Analyse it on its own.';
  const gist = system.state === 'failing' ? '' : system.last === null ? STATES[system.state][1] : thinned;
  drawHeadline(system.name, gist, system);
  if (system.state === 'warming_up') byId('headline').append(Object.assign(make('progress'), { value: system.warm_up }));
}

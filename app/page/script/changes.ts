// The list of events, and of what weakens a window.
import { byId, make, sayNothing, whenPicked } from './dom';
import type { View } from './scene';
import { clockOf, counted, joined, listed, withCommas } from './words';

const TITLES: Record<string, string | undefined> = {
  appeared: 'New group',
  dissolved: 'Came apart',
  changed: 'Members changed',
  shifted: 'Shifted',
  incident_opened: 'Incident',
  incident_updated: 'Incident goes on',
  incident_closed: 'Incident over',
  flow_appeared: 'New flow',
  flow_vanished: 'Flow stopped',
  flow_reversed: 'Flow reversed',
};
const MOST_LISTED = 500;

export function drawChanges({ timeline, scene, goTo }: View) {
  const box = byId('events');
  const changes = timeline.windows.flatMap((window) => window.events.map((event) => ({ window, event }))).reverse();
  const unlisted = timeline.thinned_events + Math.max(0, changes.length - MOST_LISTED);
  if (changes.length + unlisted === 0) {
    return sayNothing(box, `No change has been confirmed since snapshot ${withCommas(timeline.windows[0].last)}.`);
  }
  box.replaceChildren(...changes.slice(0, MOST_LISTED).map(({ window, event }) => {
    const when = joined(`snapshot ${withCommas(event.snapshot)}`, clockOf(event.time, window));
    const timing = window === scene.outline ? ' now' : window.last > scene.outline.last ? ' ahead' : '';
    const entry = make('button', `entry${timing}`, make('b', '', `◆ ${TITLES[event.type] ?? event.type}`),
      make('span', '', event.message), make('small', '', when));
    entry.title = event.message;
    whenPicked(entry, `event ${window.last} ${event.message}`, () => goTo(window, event.variables));
    return entry;
  }));
  if (unlisted > 0) box.append(make('p', 'note entry', `The reports have ${counted(unlisted, 'other change')}, not kept here.`));
}

export function drawCautions({ timeline, scene }: View, still: boolean) {
  const reasons = new Map<string, string[]>();
  for (const { variable, detail } of timeline.rosters[scene.outline.roster].set_aside) {
    reasons.set(detail, [...(reasons.get(detail) ?? []), variable]);
  }
  const sentences = [...scene.outline.caveats, ...[...reasons].map(([detail, names]) =>
    `Set aside: ${listed(names, 20)} (${detail}).`)];
  if (still) sentences.push('This is a single window. A smaller window.size shows what changed, and when.');
  byId('cautions').hidden = sentences.length === 0;
  byId('caveats').replaceChildren(...sentences.map((sentence) => make('li', '', sentence)));
}

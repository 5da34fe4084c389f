// The documents of the API, and the two places that they come from.

export type State = 'warming_up' | 'waiting' | 'steady' | 'changed' | 'behind' | 'failing';

export interface Listing {
  name: string;
  state: State;
  warm_up: number;
  last: number | null;
  last_at: string | null;
  revision: number;
  failure?: string;
}

export interface Overview {
  systems: Listing[];
  unready: string | null;
  started: number | null;
  populations: boolean;
}

/** Times are RFC 3339, by the data's own clock. */
export interface Span {
  first: number;
  last: number;
  first_at: string | null;
  last_at: string | null;
}

export interface Change {
  type: string;
  snapshot: number;
  time: string | null;
  message: string;
  variables: string[];
}

/** Members index the `variables` of the window's roster. */
export interface Outline extends Span {
  reported: number | null;
  roster: number;
  detailed: boolean;
  searched: boolean; // For groups and flows, which `shoal watch` leaves out.
  groups: { id: string; members: number[]; module: boolean; strength: number }[];
  flows: { from: number[]; to: number[]; with?: number[]; delay: number; delay_seconds: number | null; te: number }[];
  events: Change[];
  notes: string[];
  caveats: string[];
}

export interface Roster {
  variables: string[];
  set_aside: { variable: string; detail: string }[];
}

export interface Timeline {
  system: string;
  thinned_events: number;
  rosters: Roster[];
  windows: Outline[];
}

export const HIGHEST_POINT = 250;

export interface Trace {
  name: string;
  kind: 'number' | 'rate' | 'text';
  low: number;
  high: number;
  points: (number | null)[];
}

export interface Detail extends Span {
  stride: number;
  signals: Trace[];
  paired: number[];
  shared: number[];
}

export interface Network {
  populations: { name: string; size: number; cluster: number; nearest: string | null; nearest_distance: number }[];
  clusters: string[][];
  links: { from: string; to: string; distance: number; directed: boolean; linked: boolean }[];
  caveats: string[];
  apart?: { system: string; differences: { variable: string }[] }[];
}

/** Each gives null for what is not there, and rejects if the daemon does not answer. */
export interface Source {
  live: boolean;
  overview(): Promise<Overview | null>;
  timeline(system: string): Promise<Timeline | null>;
  detail(system: string, last: number): Promise<Detail | null>;
  populations(): Promise<Network | null>;
}

interface Embedded {
  overview: Overview;
  systems: { timeline: Timeline; details: Detail[] }[];
  populations: Network | null;
}

const PATIENCE_MS = 8000;

// Paths are relative, so that a proxy may put the page under a prefix.
async function ask<T>(path: string, query: Record<string, string> = {}): Promise<T | null> {
  const address = `api/${path}?${new URLSearchParams(query).toString()}`;
  const reply = await fetch(address, { signal: AbortSignal.timeout(PATIENCE_MS) });
  if (reply.status === 404) return null;
  if (!reply.ok) throw new Error(`HTTP ${reply.status}`);
  return (await reply.json()) as T;
}

export function openSource(embedded: string): Source {
  if (embedded === '') {
    return {
      live: true,
      overview: () => ask('systems'),
      timeline: (system) => ask('timeline', { system }),
      detail: (system, last) => ask('window', { system, last: String(last) }),
      populations: () => ask('populations'),
    };
  }
  const data = JSON.parse(embedded) as Embedded;
  const named = (system: string) => data.systems.find(({ timeline }) => timeline.system === system);
  return {
    live: false,
    overview: () => Promise.resolve(data.overview),
    timeline: (system) => Promise.resolve(named(system)?.timeline ?? null),
    detail: (system, last) => Promise.resolve(named(system)?.details.find((one) => one.last === last) ?? null),
    populations: () => Promise.resolve(data.populations),
  };
}

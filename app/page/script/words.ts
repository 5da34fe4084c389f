// How figures and lists are put into words.
import type { Outline } from './api';

export const withCommas = d3.format(',');
export const percent = d3.format('.0%');

export function counted(count: number, noun: string): string {
  return `${withCommas(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function listed(names: string[], most = 4): string {
  const items = names.length > most ? [...names.slice(0, most - 1), `${names.length - most + 1} others`] : names;
  return items.length < 2 ? items.join('') : `${items.slice(0, -1).join(', ')} and ${items[items.length - 1]}`;
}

export function spanOf(window: { first: number; last: number }): string {
  return `snapshots ${withCommas(window.first)} to ${withCommas(window.last)}`;
}

/** By the data's own clock if it has one, else by when the daemon reported on the window, else nothing. */
export function clockOf(own: string | null, { reported }: Outline): string {
  const moment = own ?? reported;
  if (moment === null) return '';
  const time = new Date(moment);
  return time.toDateString() === new Date().toDateString() ? time.toLocaleTimeString() : time.toLocaleString();
}

export function joined(...parts: string[]): string {
  return parts.filter((part) => part !== '').join(' · ');
}

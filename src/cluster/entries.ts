// A link as Redis holds it, and as the scripts in lua/ read it.
import type { Failure, Link, Visit } from '../frontier/frontier.js';
import { hostOf } from '../http/url.js';
import type { Fingerprint } from '../state/fingerprint.js';

const HEAD = /^\d+ (\d+) \S+ \d \S+ /;

/** The fingerprint loses its top bit, to be a number that Redis keeps as an integer. */
export function formatEntry(print: Fingerprint, { visit, priority }: Link, depth: number, atFront: boolean): string {
  const member = (BigInt(print[1] & 0x7fffffff) << 32n) | BigInt(print[0] >>> 0);
  return `${member} ${depth} ${priority | 0} ${Number(atFront)} ${hostOf(visit.url)} ${JSON.stringify(visit)}`;
}

export function parseEntry(entry: string): { visit: Visit; depth: number } {
  const [head, depth] = HEAD.exec(entry) as RegExpExecArray;
  return { visit: JSON.parse(entry.slice(head.length)), depth: Number(depth) };
}

/** A failure keeps its entry, so that it can be tried again. */
export function formatFailure(failure: Failure, entry: string): string {
  return `${JSON.stringify(failure)}\n${entry}`;
}

export function parseFailure(text: string): Failure {
  return JSON.parse(text.slice(0, text.indexOf('\n')));
}

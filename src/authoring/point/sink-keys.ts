// A sink refuses rows that lack its key or share one, so its keys must follow a change of the fields.
import { isEmpty } from '../../extract/values.js';
import type { Task } from '../../task/task.js';
import type { PageRows } from '../sample-pages.js';

/** What tells the rows of each processor apart. A rule's `fields` are tried with `url`. */
const PROCESSOR_KEYS = { article: ['url'], thread: ['url', 'position'], items: ['link'] };
export type ProcessorName = keyof typeof PROCESSOR_KEYS;

/** The keys for a task whose one rule now gives `pages`. Undefined when the present ones can stay. */
export function keysFor({ extract }: Task, pages: PageRows[], processor?: ProcessorName): string[] | undefined {
  const suits = (keys: string[]): boolean =>
    pages.every(({ rows }) => {
      const values = rows.map((row) => keys.map((key) => row[key] ?? null));
      return !values.flat().some(isEmpty) && new Set(values.map((key) => JSON.stringify(key))).size === rows.length;
    });
  const own = extract?.rules[0]?.keyColumns;
  const present = own
    ? [own]
    : (extract?.sinks ?? []).flatMap((sink) => ('keyColumns' in sink ? [sink.keyColumns] : []));
  const stay = !processor && present.every((keys) => keys.length === 0 || suits(keys));
  if (extract?.rules.length !== 1 || stay) return undefined;
  const wanted = PROCESSOR_KEYS[processor ?? 'article'];
  return suits(wanted) ? wanted : [];
}

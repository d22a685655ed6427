// Writes a watch's queries and channels into a task's text.
import { UsageError } from '../../errors.js';
import { isFields } from '../../extract/values.js';
import type { Json } from '../../json.js';
import { escapePlaceholders } from '../../task/placeholders.js';
import { openText } from './write-task.js';

type Mapping = Record<string, Json>;

/** The `watch` as it is written, where that is more than a flag. */
export function writtenWatch(text: string): Mapping {
  const watch = openText(text)?.written.watch;
  return isFields(watch) ? watch : {};
}

/** Sets one entry of a property, or with undefined removes it. A task that was not watched then is. */
function withEntry(text: string, property: string, key: string | number, value: Json | undefined): string {
  const { set } = openText(text) ?? {};
  if (!set) throw new UsageError('an XML task cannot be changed from here; edit its text');
  const watch = writtenWatch(text);
  const present = watch[property];
  const isList = typeof key === 'number';
  // A single value can stand for a list.
  const entries = Object.entries(isList ? [present ?? []].flat() : (present ?? {}));
  const others = entries.filter(([name]) => name !== String(key));
  if (others.length > 0 && isList === Array.isArray(present)) return set(text, ['watch', property, key], value);
  const all = value === undefined ? others : [...others, [String(key), value] as const];
  const whole = all.length === 0 ? undefined : isList ? all.map(([, entry]) => entry) : Object.fromEntries(all);
  const isOnly = Object.keys(watch).every((name) => name === property);
  if (!isOnly || (present !== undefined && whole)) return set(text, ['watch', property], whole);
  return set(text, ['watch'], whole ? { [property]: whole } : true);
}

export function withQuery(text: string, name: string, query: string | undefined): string {
  return withEntry(text, 'queries', name, query && escapePlaceholders(query));
}

/** `index` is one past the last for a new one. */
export function withChannel(text: string, index: number, channel: Mapping | undefined): string {
  return withEntry(text, 'notify', index, channel && escapePlaceholders(channel));
}

// The smallest edits that turn one written value into another, in any syntax.
import { isFields } from '../../../extract/values.js';
import type { Json } from '../../../json.js';
import type { Span } from '../../../span.js';

/** A value where a file has it. */
export interface SourceNode extends Span {
  /** `start` is that of the key. */
  entries?: Map<string, { start: number; value: SourceNode }>;
  items?: SourceNode[];
  /** The text that stands for another value in its place. Undefined when that cannot be written there. */
  write(value: Json): string | undefined;
  /** The edit that gives an object a further entry. */
  add?(key: string, value: Json): Edit;
  remove?(key: string): Edit;
}

export interface Edit extends Span {
  text: string;
}

/** `respell` gives a value as it is to be written, with placeholders. Undefined when the file cannot take the change. */
export function editsFor(source: SourceNode, old: Json, now: Json, respell: (value: Json) => Json): Edit[] | undefined {
  if (isEqual(old, now)) return [];
  const parts = partEdits(source, old, now, respell);
  if (parts) return parts;
  const text = source.write(respell(now));
  return text === undefined ? undefined : [{ start: source.start, end: source.end, text }];
}

function partEdits(source: SourceNode, old: Json, now: Json, respell: (value: Json) => Json): Edit[] | undefined {
  const { items, entries, add, remove } = source;
  let parts: (Edit[] | undefined)[];
  if (items && Array.isArray(old) && Array.isArray(now) && old.length === now.length) {
    parts = items.map((item, index) => editsFor(item, old[index], now[index], respell));
  } else if (entries && isFields(old) && isFields(now) && old._type === now._type) {
    const [before, after] = [old, now] as Record<string, Json>[];
    parts = Object.keys({ ...before, ...after }).map((key) => {
      const entry = entries.get(key);
      if (!Object.hasOwn(after, key)) return entry && remove && [remove(key)];
      if (entry) return editsFor(entry.value, before[key], after[key], respell);
      // A key that YAML merged in from elsewhere is overridden here.
      return isEqual(before[key], after[key]) ? [] : add && [add(key, respell(after[key]))];
    });
  } else return undefined;
  if (!parts.every((part) => part !== undefined)) return undefined;
  const edits = inOrder(parts.flat());
  return edits.every((edit, index) => index === 0 || edit.start >= edits[index - 1].end) ? edits : undefined;
}

function inOrder(edits: Edit[]): Edit[] {
  return edits.toSorted((a, b) => a.start - b.start || a.end - b.end);
}

export function applyEdits(text: string, edits: Edit[]): string {
  return inOrder(edits).reduceRight(
    (edited, edit) => edited.slice(0, edit.start) + edit.text + edited.slice(edit.end),
    text,
  );
}

/** The line break and indentation before `offset`, if only those are between it and the line before. */
export function breakBefore(text: string, offset: number): string | undefined {
  let start = offset;
  while (text[start - 1] === ' ' || text[start - 1] === '\t') start--;
  if (text[start - 1] !== '\n' && text[start - 1] !== '\r') return undefined;
  return text.slice(text.startsWith('\r\n', start - 2) ? start - 2 : start - 1, offset);
}

/** `add` and `remove` for an object whose entries have commas between them. */
export function commaEditing(
  text: string,
  entries: NonNullable<SourceNode['entries']>,
  entryText: (key: string, value: Json) => string,
): Pick<SourceNode, 'add' | 'remove'> {
  const all = [...entries.values()];
  const last = all.at(-1);
  if (!last) return {};
  return {
    add: (key, value) => ({
      start: last.value.end,
      end: last.value.end,
      text: `,${breakBefore(text, last.start) ?? ' '}${entryText(key, value)}`,
    }),
    remove(key) {
      const index = [...entries.keys()].indexOf(key);
      if (index > 0) return { start: all[index - 1].value.end, end: all[index].value.end, text: '' };
      return { start: all[0].start, end: all[1]?.start ?? last.value.end, text: '' };
    },
  };
}

/** A lone CR ends a line too. */
export function lineSpan(text: string, line: number): Span {
  const starts = [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (match) => match.index + match[0].length)];
  return { start: starts[line - 1] ?? text.length, end: starts[line] ?? text.length };
}

/** A string in double quotes, as JSON and YAML both read it. */
export function doubleQuoted(text: string, isUnicode: boolean): string {
  const unsafe = isUnicode ? /[\p{Cc}\p{Cf}\u2028\u2029]/gu : /[^ -~]/gu;
  const escaped = (character: string): string =>
    character.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return JSON.stringify(text).replace(unsafe, escaped);
}

/** A value on one line, in brackets. */
export function inline(value: Json, string: (text: string) => string, key = string): string {
  if (typeof value === 'string') return string(value);
  if (Array.isArray(value)) return `[${value.map((item) => inline(item, string, key)).join(', ')}]`;
  if (typeof value !== 'object' || value === null) return String(value);
  return `{${Object.entries(value)
    .map(([name, inner]) => `${key(name)}: ${inline(inner, string, key)}`)
    .join(', ')}}`;
}

/** Whatever the order of the keys. */
export function isEqual(a: unknown, b: unknown): boolean {
  const sorted = (_: string, value: Json): Json =>
    isFields(value) ? Object.fromEntries(Object.entries(value).sort(([x], [y]) => (x < y ? -1 : 1))) : value;
  return JSON.stringify(a, sorted) === JSON.stringify(b, sorted);
}

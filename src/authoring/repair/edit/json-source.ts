import { TaskError } from '../../../errors.js';
import type { Json } from '../../../json.js';
import { readJson } from '../../../task/formats/json.js';
import { toPlain } from '../../../task/written.js';
import type { Span } from '../../learn/text.js';
import { commaEditing, doubleQuoted, inline, type Source } from './source.js';

const TOKEN = /\/\/.*|\/\*[\s\S]*?\*\/|"[^"\\]*(?:\\[\s\S][^"\\]*)*"|[\w.+-]+|[{}[\]]/g;

/** The JSON values equal to `written` that start within `line`, or else the first such after it. */
export function findJson(text: string, line: Span, written: Json, isUnicode: boolean): Source[] {
  const wanted = JSON.stringify(written);
  const found: Source[] = [];
  for (let at = text.indexOf(wanted[0], line.start); at >= 0; at = text.indexOf(wanted[0], at + 1)) {
    if (at >= line.end && found.length > 0) break;
    const tokens = tokensAt(text, at);
    const end = tokens.at(-1)?.end ?? at;
    if (JSON.stringify(parse(text.slice(at, end))) !== wanted) continue;
    found.push(sourceOf(text, tokens.reverse(), isUnicode));
    at = end - 1;
  }
  return found;
}

/** Those of one value, without comments, commas and colons. */
function tokensAt(text: string, start: number): Span[] {
  const tokens: Span[] = [];
  let depth = 0;
  for (const { 0: token, index } of text.slice(start).matchAll(TOKEN)) {
    if (token.startsWith('/')) continue;
    tokens.push({ start: start + index, end: start + index + token.length });
    depth += Number('{['.includes(token)) - Number('}]'.includes(token));
    if (depth === 0) break;
  }
  return tokens;
}

function parse(text: string): unknown {
  try {
    return toPlain(readJson(text, { file: '', line: 1 }));
  } catch (error) {
    if (error instanceof TaskError) return undefined;
    throw error;
  }
}

/** Takes one value off the end of `stack`. */
function sourceOf(text: string, stack: Span[], isUnicode: boolean): Source {
  const write = (value: Json): string => inline(value, (string) => doubleQuoted(string, isUnicode));
  const take = (): Span => stack.pop() as Span;
  const isOpen = (): boolean => !'}]'.includes(text[stack[stack.length - 1].start]);
  const { start, end } = take();
  if (text[start] === '[') {
    const items = [];
    while (isOpen()) items.push(sourceOf(text, stack, isUnicode));
    return { start, end: take().end, items, write };
  }
  if (text[start] !== '{') return { start, end, write };
  const entries: Source['entries'] = new Map();
  while (isOpen()) {
    const key = take();
    entries.set(parse(text.slice(key.start, key.end)) as string, {
      start: key.start,
      value: sourceOf(text, stack, isUnicode),
    });
  }
  return {
    start,
    end: take().end,
    entries,
    write,
    ...commaEditing(text, entries, (key, value) => `${write(key)}: ${write(value)}`),
  };
}

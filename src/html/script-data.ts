// The data that scripts hold: JSON as sloppily as sites write it, and JavaScript literals. Nothing is ever run.
import type { Json } from '../json.js';
import { decodeReferences } from './decode.js';
import type { Tree } from './tree.js';

interface ScriptValue {
  /** The variable or property that it is assigned to. */
  name?: string;
  value: Json;
  start: number;
  end: number;
}

const MAX_DEPTH = 500;
const BLANKS = /(?:\s+|\/\/[^\n]*|\/\*[\s\S]*?(?:\*\/|$))*/y;
const WORD = /[^\s,:;(){}[\]"'`/]+/y;
const NUMBER = /^[+-]?(?:(?:0|[1-9]\d*)(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
const CONSTANTS = new Map(Object.entries({ true: true, false: false, '!0': true, '!1': false }));
const ESCAPE = /\\(?:u\{([\da-fA-F]{1,5})\}|u([\da-fA-F]{4})|x([\da-fA-F]{2})|(\r\n|[\s\S]))/g;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', b: '\b', f: '\f', '\n': '', '\r\n': '' };
/** What follows a string's end, and not a quotation mark that nobody has escaped. */
const STRING_END = /\s*(?:[:}\]]|$|\/[/*])|\s*,\s*(?:["'{}[\]/]|[\w$@.-]+\s*[:,\]])|[ \t\r]*\n\s*["']/y;
const LITERAL_START = /(?:^|[=(,;])\s*(?=[{[]|["'`](?:[{[]|%[57]B|\\x[57]b|\\u00[57]b))/gi;
const LINKED_DATA = /^\s*application\/ld\+json/i;

class Unreadable extends Error {}

class LiteralReader {
  at = 0;

  /** `isCode` is false for text that was meant to be JSON. */
  constructor(
    private readonly text: string,
    private readonly isCode: boolean,
  ) {}

  /** Undefined when what starts at `start` is broken or cut off. */
  read(start: number): Json | undefined {
    this.at = start;
    try {
      return this.value(0);
    } catch (error) {
      if (error instanceof Unreadable) return undefined;
      throw error;
    }
  }

  /** The next character that counts, or `''`. */
  peek(): string {
    this.take(BLANKS);
    return this.text.charAt(this.at);
  }

  private take(regex: RegExp): string {
    regex.lastIndex = this.at;
    const taken = regex.exec(this.text)?.[0] ?? '';
    this.at += taken.length;
    return taken;
  }

  private value(depth: number): Json {
    const first = this.peek();
    if (depth > MAX_DEPTH) throw new Unreadable();
    if (first === '{' || first === '[') return this.members(first === '{', depth);
    if (/["'`]/.test(first)) return this.string();
    const word = this.take(WORD);
    if (!NUMBER.test(word)) return CONSTANTS.get(word) ?? (/^\d+$/.test(word) ? word : null);
    // As a number, a 64-bit id would lose its last digits.
    return /^-?\d+$/.test(word) && !Number.isSafeInteger(Number(word)) ? word : Number(word);
  }

  private members(isObject: boolean, depth: number): Json {
    const entries: [string, Json][] = [];
    const close = isObject ? '}' : ']';
    this.at++;
    for (let next = this.peek(); next !== close; next = this.peek()) {
      if (/^[)\]}]?$/.test(next)) throw new Unreadable();
      if (next === ',') this.at++;
      else if (!isObject) entries.push(['', this.member(depth)]);
      else {
        const key = /["']/.test(next) ? this.string() : this.take(WORD);
        if (this.peek() !== ':') this.skipExpression();
        else {
          this.at++;
          entries.push([key, this.member(depth)]);
        }
      }
    }
    this.at++;
    return isObject ? Object.fromEntries(entries) : entries.map(([, value]) => value);
  }

  /** One that would have to be computed is null. */
  private member(depth: number): Json {
    const value = this.value(depth + 1);
    const next = this.peek();
    if (/[,}\]]/.test(next) || (!this.isCode && /["{]/.test(next))) return value;
    this.skipExpression();
    return null;
  }

  private skipExpression(): void {
    for (let depth = 0, next = this.peek(); depth > 0 || !/[,)}\]]/.test(next); next = this.peek()) {
      if (next === '') throw new Unreadable();
      if (/["'`]/.test(next)) this.string();
      else this.at += next === '\\' ? 2 : 1;
      depth += '([{'.includes(next) ? 1 : ')]}'.includes(next) ? -1 : 0;
    }
  }

  private string(): string {
    const { text, at: start } = this;
    for (this.at++; this.at < text.length; this.at++) {
      if (text[this.at] === '\\') this.at++;
      else if (text[this.at] === text[start]) {
        STRING_END.lastIndex = this.at + 1;
        if (this.isCode || STRING_END.test(text)) return text.slice(start + 1, this.at++).replace(ESCAPE, unescaped);
      }
    }
    throw new Unreadable();
  }
}

function unescaped(whole: string, wide?: string, unit?: string, byte?: string, sign = ''): string {
  const code = wide ?? unit ?? byte;
  return code ? String.fromCodePoint(Number.parseInt(code, 16)) : (ESCAPES[sign] ?? (/\w/.test(sign) ? whole : sign));
}

/** The quick way. Undefined for what is not JSON, or may hold a number that it would round. */
export function strictJson(text: string): Json | undefined {
  try {
    return /\d{16}(?<![\d."]\d{16})/.test(text) ? undefined : JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Text that is meant to be JSON. Several values in a row give a list. Undefined for other text, and when it is cut off. */
export function parseLooseJson(source: string): Json | undefined {
  const text = source.trim().replace(/^(?:\/[/*]\s*)?(?:<!--|<!\[CDATA\[)(?:\s*\*\/)?/, '');
  const strict = strictJson(text);
  if (strict !== undefined) return strict;
  const reader = new LiteralReader(/^[\s{[]*&(?:quot|#0?34);/.test(text) ? decodeReferences(text) : text, false);
  const values: Json[] = [];
  while (/[{[]/.test(reader.peek())) {
    const value = reader.read(reader.at);
    if (value === undefined) return undefined;
    values.push(value);
    while (/[,;}\]]/.test(reader.peek())) reader.at++;
  }
  return values.length > 1 ? values : values.at(0);
}

/** The objects and lists that a script assigns or passes, also as JSON in a string. The longest comes first. */
export function scriptValues(script: string): ScriptValue[] {
  const reader = new LiteralReader(script, true);
  const found: ScriptValue[] = [];
  const starts = new RegExp(LITERAL_START);
  for (let match = starts.exec(script); match; match = starts.exec(script)) {
    const start = starts.lastIndex;
    const literal = reader.read(start);
    const value = typeof literal === 'string' ? parseLooseJson(percentDecoded(literal)) : literal;
    starts.lastIndex = Math.max(reader.at, start + 1);
    if (value === undefined) continue;
    const before = script.slice(Math.max(0, start - 120), start);
    const name = /(?<![\w$])([\w$]+)(?:["']\]?)?\s*[=:]\s*(?:[\w$.]+\(\s*)*$/.exec(before)?.[1];
    found.push({ name, value, start, end: reader.at });
  }
  return found.sort((a, b) => b.end - b.start - (a.end - a.start));
}

function percentDecoded(text: string): string {
  try {
    return text.startsWith('%') ? decodeURIComponent(text) : text;
  } catch {
    return text;
  }
}

/** The items of every JSON-LD block, with lists and `@graph` opened. `tree` must still have its scripts. */
export function linkedData(tree: Tree): Json[] {
  const items: Json[] = [];
  for (const script of tree.elementsNamed('script')) {
    if (tree.firstChild(script) < 0 || !LINKED_DATA.test(tree.attribute(script, 'type') ?? '')) continue;
    const value = parseLooseJson(tree.text(script)) ?? [];
    for (const item of [value].flat().flatMap(opened).flatMap(opened)) items.push(item);
  }
  return items;
}

function opened(item: Json): Json[] {
  const inner = Array.isArray(item) ? item : (item as { '@graph'?: Json } | null)?.['@graph'];
  if (!inner) return [item];
  const { '@graph': _, ...own } = (Array.isArray(item) ? {} : item) as Record<string, Json>;
  return [...('@type' in own ? [own] : []), ...[inner].flat()];
}

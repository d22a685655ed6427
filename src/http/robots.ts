import { normalizeEscapes } from './dedupe-key.js';
import { escapeByte } from './url.js';

/** What a robots.txt file (RFC 9309) says to one crawler. */
export interface Robots {
  allows(url: string): boolean;
  crawlDelayMs?: number;
  /** As written in the file, with bytes beyond ASCII escaped. */
  sitemaps: string[];
}

interface Rule {
  allow: boolean;
  /** The literal text between the wildcards. */
  parts: string[];
  /** Whether the last part must end the path. */
  anchored: boolean;
  length: number;
}

/** All that the file says to one name. */
interface Group {
  rules: Rule[];
  crawlDelayMs?: number;
}

const MAX_BYTES = 500 * 1024;
const BYTE_ORDER_MARK = /^\xef(?:\xbb\xbf?)?/;
const RECORD = /^[ \t]*(user[- ]?agent|allow|disallow|crawl-delay|site-?map)(?:[ \t]*:|[ \t])([^#]*)/i;
/** Characters that a rule and a URL may each spell raw or escaped. Both are compared escaped. */
const SPELLED_TWO_WAYS = /[^\w\-.~!&()+,;=:@%/?]/g;

export function parseRobots(body: Buffer, userAgent: string): Robots {
  const token = productToken(userAgent);
  const groups = new Map<string, Group>();
  const sitemaps: string[] = [];
  const addressed = new Set<Group>();
  let inRules = false;

  for (const [key, value] of recordsOf(body)) {
    if (key === 'useragent') {
      if (inRules) addressed.clear();
      inRules = false;
      const name = /^\*(?:\s|$)/.test(value) ? '*' : nameIn(value);
      if (name !== '*' && (name !== token || name === '')) continue;
      const group = groups.get(name) ?? { rules: [] };
      groups.set(name, group);
      addressed.add(group);
    } else if (key === 'sitemap') {
      if (value !== '') sitemaps.push(value);
    } else if (key === 'crawldelay') {
      for (const group of addressed) group.crawlDelayMs ??= delayIn(value);
    } else {
      inRules = true;
      if (value !== '') for (const group of addressed) group.rules.push(parseRule(value, key === 'allow'));
    }
  }

  const { rules, crawlDelayMs }: Group = groups.get(token) ?? groups.get('*') ?? { rules: [] };
  rules.sort((a, b) => b.length - a.length || Number(b.allow) - Number(a.allow));
  return { allows: allowing(rules), crawlDelayMs, sitemaps };
}

function* recordsOf(body: Buffer): Generator<[key: string, value: string]> {
  const lines = body
    .toString('latin1', 0, MAX_BYTES)
    .replace(BYTE_ORDER_MARK, '')
    .split(/[\r\n]/);
  // A rule cut short by the limit would cover more than its author meant.
  if (body.length > MAX_BYTES) lines.pop();
  for (const line of lines) {
    const record = RECORD.exec(line);
    if (!record) continue;
    // Escaping comes first because trim() takes byte A0 for a blank. The copy lets the file's text be freed.
    const value = Buffer.from(record[2].replace(/[\x80-\xff]/g, escapeByte).trim()).toString();
    yield [record[1].toLowerCase().replace(/[- ]/, ''), value];
  }
}

/** The crawler's own name: `FooBot/1.0` and `Mozilla/5.0 (compatible; FooBot/1.0)` both give `foobot`. */
function productToken(userAgent: string): string {
  return nameIn(/compatible;\s*(.+)/i.exec(userAgent)?.[1] ?? userAgent.trim());
}

function nameIn(text: string): string {
  return text.split(/[^\w-]/, 1)[0].toLowerCase();
}

function delayIn(value: string): number | undefined {
  const seconds = Number.parseFloat(value);
  return Number.isFinite(seconds) && seconds >= 0 ? Math.round(seconds * 1000) : undefined;
}

function parseRule(pattern: string, allow: boolean): Rule {
  const anchored = pattern.endsWith('$');
  const parts = (anchored ? pattern.slice(0, -1) : pattern).split('*').map(comparable);
  return { allow, parts, anchored, length: parts.join('*').length + Number(anchored) };
}

function comparable(text: string): string {
  return normalizeEscapes(text).replace(SPELLED_TWO_WAYS, escapeByte);
}

/** `rules` come longest first, so the first that matches decides. */
function allowing(rules: Rule[]): Robots['allows'] {
  if (rules.every((rule) => rule.allow)) return () => true;
  return (url) => {
    const slash = url.indexOf('/', 8);
    const path = slash < 0 ? '/' : comparable(url.slice(slash));
    return path === '/robots.txt' || (rules.find((rule) => matches(rule, path))?.allow ?? true);
  };
}

/** Taking each part at its earliest place never rules out a match, so nothing is tried twice. */
function matches({ parts, anchored }: Rule, path: string): boolean {
  if (!path.startsWith(parts[0])) return false;
  let end = parts[0].length;
  for (let i = 1; i < parts.length; i++) {
    const start = path.indexOf(parts[i], end);
    if (start < 0) return false;
    end = start + parts[i].length;
  }
  if (!anchored) return true;
  return parts.length === 1 ? end === path.length : path.endsWith(parts[parts.length - 1]);
}

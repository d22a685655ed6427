// Some sites answer the address of a missing page with their front page.
import { unlessOverLimit } from '../../errors.js';
import type { Visit } from '../../frontier/frontier.js';
import type { PageSigns } from '../../html/notices/signs.js';
import { parseHtml } from '../../html/parse.js';
import { ELEMENT, TEXT } from '../../html/tree.js';
import { trimOldest } from '../../http/trim-oldest.js';
import { fingerprint, newFingerprint } from '../../state/fingerprint.js';
import type { Plan } from '../links/admission.js';
import { ENOUGH, isSameSize } from './usual-pages.js';

const MAX_HOSTS = 1000;
const MAX_SEEDS = 4;
const MAX_BYTES = 1 << 20;
/** Of each kind. A longer front page is kept as a sample. */
const MAX_PIECES = 100;
/** With fewer links it may be the shell of an application, which every address gives. */
const MIN_LINKS = 3;
/** How much of a front page may change while a run lasts. */
const CHURN = 0.1;
const ROOT = /^\w+:\/\/[^/]+\/$/;
/** Other addresses that a front page has by right. */
const ALIAS =
  /\/(?:(?:index(?:[-_]?1)?|default|home|main|latest|[a-z]{2}(?:[-_][a-z]{2,4})?|page\/1)(?:\.[a-z]+|\/)?)?$/i;
const OWN_ADDRESS = /<(?:link|meta)\s[^<>]*(?:canonical|og:url)[^<>]*/gi;
const NUMBERS = /[\w-]*\d[\w-]*/g;
/** A parameter that echoes the address, or defeats a cache. */
const PASSING_VALUE = /(?<==)(?:[^&]{8,}|[^&]*[/%][^&]*)/g;

/** A page's texts outside links, its scripts, and where its links and pictures point: for each a digest and a weight. */
type Pieces = [digest: number, weight: number][][];

export interface FrontPage {
  url: string;
  headlines: number;
  bytes: number;
  digest: number;
  /** The lowest digests of each kind, in order. */
  pieces: number[][];
}

const print = newFingerprint();

/** A host's root, and the seeds that are only followed. Later runs need them too, since they may not read them again. */
export class FrontPages {
  readonly byHost: Map<string, FrontPage[]>;

  constructor(earlier: Record<string, FrontPage[]> = {}) {
    this.byHost = new Map(Object.entries(earlier));
  }

  note(host: string, { url, via, seed }: Visit, plan: Plan, { headlines }: PageSigns, html: Buffer): void {
    const isRoot = (url.endsWith('/') && ROOT.test(url)) || (via !== undefined && ROOT.test(via[0]));
    if (!(isRoot || (seed && !plan.store)) || html.length > MAX_BYTES) return;
    const others = this.byHost.get(host)?.filter((front) => front.url !== url) ?? [];
    if (!isRoot && others.length >= MAX_SEEDS) return;
    const all = piecesOf(html);
    if (all[2].length < MIN_LINKS) return;
    const pieces = all.map((kind) =>
      [...new Set(kind.map(([digest]) => digest))].sort((a, b) => a - b).slice(0, MAX_PIECES),
    );
    const front = { url, headlines, bytes: html.length, digest: digestOf(all), pieces };
    trimOldest(this.byHost.set(host, [front, ...others.slice(0, MAX_SEEDS)]), MAX_HOSTS);
  }

  /** Only a page with a front page's headlines and size is parsed. `latest` are real pages of its rule. */
  isCopy(
    host: string,
    { url }: Visit,
    plan: Plan,
    signs: PageSigns,
    html: Buffer,
    latest: { signs: PageSigns }[],
  ): boolean {
    const fronts = this.byHost.get(host);
    if (!fronts?.some(({ headlines }) => headlines === signs.headlines)) return false;
    // Where a site gives all its pages one title, a small difference may be a page's whole content.
    const sharing = latest.filter((other) => other.signs.headlines === signs.headlines).length;
    const mayDiffer = latest.length >= ENOUGH && sharing * 2 < latest.length;
    const alike = fronts.filter(
      ({ headlines, bytes }) =>
        headlines === signs.headlines &&
        (isSameSize(bytes, html.length) || (mayDiffer && Math.abs(bytes - html.length) <= bytes * CHURN)),
    );
    if (alike.length === 0 || fronts.some((front) => isAlias(url, front.url, plan))) return false;
    if (callsItself(url, html)) return false;
    const pieces = piecesOf(html);
    const digest = digestOf(pieces);
    return alike.some((front) => front.digest === digest || (mayDiffer && isNear(pieces, front)));
  }
}

/** A query may name a story, as in `/?p=7`. Where the rule takes lists too, it is more likely a remark. */
function isAlias(url: string, front: string, { follow }: Plan): boolean {
  const path = follow ? url.split('?')[0] : url;
  const name = ALIAS.exec(path);
  const folder = name && `${path.slice(0, name.index)}/`;
  const isSame = url === front || (follow && path === front.split('?')[0]);
  return isSame || (folder !== null && (front.startsWith(folder) || `${front}/` === folder));
}

/** The front page of a comic or a diary may be its newest story, whose address it then gives as its own. */
function callsItself(url: string, html: Buffer): boolean {
  const path = url.slice(url.indexOf('/', 8)).replace(/\/$/, '').replaceAll('&', '&amp;');
  const tags = html.toString('latin1').match(OWN_ADDRESS) ?? [];
  return tags.some((tag) => tag.replaceAll('/"', '"').includes(`${path}"`));
}

/** It has nearly all that the front page has, and next to nothing of its own. */
function isNear(pieces: Pieces, front: FrontPage): boolean {
  return pieces.every((all, kind) => {
    const highest = front.pieces[kind][MAX_PIECES - 1] ?? Infinity;
    const own = all.filter(([digest]) => digest <= highest);
    const [known, shown] = [new Set(front.pieces[kind]), new Set(own.map(([digest]) => digest))];
    const weightOf = (some: typeof own): number => some.reduce((sum, [, weight]) => sum + weight, 0);
    const added = weightOf(own.filter(([digest]) => !known.has(digest)));
    const missing = [...known].filter((digest) => !shown.has(digest)).length;
    return added <= weightOf(own) * CHURN && missing <= known.size * CHURN;
  });
}

function digestOf(pieces: Pieces): number {
  return fingerprint(pieces.map((kind) => kind.map(([digest]) => digest)).join(';'), print)[0];
}

/** Counters, times and ids are left out, unless numbers are much of what the page says. */
function piecesOf(html: Buffer): Pieces {
  const tree = unlessOverLimit(() => parseHtml(html));
  if (tree === undefined) return [[], [], []];
  const [texts, scripts, targets]: string[][] = [[], [], []];
  let linkEnd = 0;
  for (let node = 1; node < tree.size; node++) {
    if (tree.kind(node) === TEXT && node >= linkEnd && !tree.isBlank(node))
      (['script', 'style'].includes(tree.name(tree.parent(node))) ? scripts : texts).push(tree.text(node).trim());
    if (tree.kind(node) !== ELEMENT || tree.name(node) === 'script') continue;
    const href = tree.name(node) === 'a' ? tree.attribute(node, 'href') : undefined;
    if (href !== undefined) linkEnd = tree.end(node);
    const target = href ?? tree.attribute(node, 'data-src') ?? tree.attribute(node, 'src');
    if (target !== undefined) targets.push(target.replace(PASSING_VALUE, ''));
  }
  const digest = (piece: string): number => fingerprint(piece, print)[0] >>> 12;
  const withoutNumbers = (text: string): string => text.replace(NUMBERS, '');
  const said = texts.join(' ');
  const isData = withoutNumbers(said).length * 1.5 < said.length;
  return [
    texts.map((text) => [digest(isData ? text : withoutNumbers(text)), text.length]),
    scripts.map((code) => [digest(withoutNumbers(code)), code.length]),
    targets.map((target) => [digest(target), 1]),
  ];
}

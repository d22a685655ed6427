// From shapes to few and readable rules, which also cover the sections that were not sampled.

import { groupBy } from '../../collections.js';
import { escapeForRule } from '../../escape-regex.js';
import type { ClassifiedShape, Role } from './roles.js';
import { isWild, keyOf, type Part, varies, withAnyName } from './shapes.js';
import { namesList } from './vocabulary.js';

/** More words than this in one place are names, of which the site has others. */
const MAX_CHOICES = 24;

export interface ProposedRule {
  role: Role;
  paging: boolean;
  pattern: string;
  linksWithin?: string;
  /** The links that were seen, and that it is for. */
  urls: string[];
}

/** The order is the one in which the rules must apply. */
export function proposeRules(shapes: ClassifiedShape[]): ProposedRule[] {
  const merged = mergeSiblings(shapes.map(spellOut));
  const widened = merged.map((shape) => widen(shape, merged)).map((shape, _, all) => narrow(shape, all));
  const ordered = widened.sort(
    (a, b) => wildness(a) - wildness(b) || rank(a) - rank(b) || b.urls.length - a.urls.length,
  );
  const kept: ClassifiedShape[] = [];
  // A wider shape takes in the narrower ones of its role, unless one of another role would then get them.
  for (const shape of ordered.toReversed()) {
    const taker = kept.findLast((wider) => shape.urls.some(matcherOf(wider)));
    const takes = taker && wildness(taker) >= wildness(shape) && covers(taker.role, shape.role);
    if (takes && shape.urls.every(matcherOf(taker))) taker.urls.push(...shape.urls);
    else kept.push({ ...shape, urls: [...shape.urls] });
  }
  return kept.reverse().map(({ role, paging, parts, urls }) => ({ role, paging, urls, pattern: patternOf(parts) }));
}

function covers(wider: Role, narrower: Role): boolean {
  return wider === narrower || (wider === 'both' && narrower === 'detail');
}

function wildness({ parts }: ClassifiedShape): number {
  return parts.filter(isWild).length;
}

function rank({ role }: ClassifiedShape): number {
  return role === 'list' ? 1 : 0;
}

function patternOf(parts: Part[]): string {
  const pieces = parts.map((part) => {
    const wild = part.lead === '/' ? '[^/?]+' : '[^&]+';
    return escapeForRule(part.lead) + (isWild(part) ? wild : part.source) + escapeForRule(part.tail);
  });
  return `https?://${pieces.join('')}`;
}

function matcherOf({ parts }: ClassifiedShape): (url: string) => boolean {
  const regex = new RegExp(`^${patternOf(parts)}$`);
  return (url) => regex.test(url);
}

function withChoices(shape: ClassifiedShape, at: number, words: Set<string>): ClassifiedShape {
  const sources = [...words].sort().map(escapeForRule);
  const source = sources.length > 1 ? `(?:${sources.join('|')})` : sources[0];
  return {
    ...shape,
    parts: shape.parts.with(at, { ...shape.parts[at], kind: 'word', source }),
    values: shape.values.with(at, words),
  };
}

/** One list with a slug for a name, such as /world-news/, says nothing of other slugs. */
function spellOut(shape: ClassifiedShape): ClassifiedShape {
  const at = shape.parts.findLastIndex(isWild);
  return shape.role === 'list' && shape.values[at]?.size === 1 ? withChoices(shape, at, shape.values[at]) : shape;
}

/** Shapes of one role that differ in one word become one, with a choice of words. */
function mergeSiblings(shapes: ClassifiedShape[]): ClassifiedShape[] {
  let merged = shapes;
  for (let at = Math.max(0, ...shapes.map(({ parts }) => parts.length)) - 1; at >= 0; at--) {
    const familyOf = ({ role, parts }: ClassifiedShape): string =>
      `${role === 'list'} ${keyOf(parts, at < parts.length && !varies(parts[at]) ? at : -1)}`;
    merged = [...groupBy(merged, familyOf).values()].map((family) =>
      family.length > 1 ? unite(family, at) : family[0],
    );
  }
  return merged;
}

function unite(family: ClassifiedShape[], at: number): ClassifiedShape {
  const [first] = family;
  const values = first.values.map((_, index) => new Set(family.flatMap((shape) => [...shape.values[index]])));
  const role = family.some((shape) => shape.role === 'both') ? 'both' : first.role;
  const united = {
    ...first,
    role,
    values,
    urls: family.flatMap(({ urls }) => urls),
    paging: family.every(({ paging }) => paging),
  };
  if (at >= first.parts.length || varies(first.parts[at])) return united;
  // What follows /tag/ or ?cat= is one of many.
  const isName = role === 'list' && at > 1 && namesList(`${first.parts[at - 1].source} ${first.parts[at].lead}`);
  return isName ? withAnyName(united, at) : withChoices(united, at, values[at]);
}

/** What was found under one of a site's sections is expected under the others too. */
function widen(shape: ClassifiedShape, all: ClassifiedShape[]): ClassifiedShape {
  const rivals = all.filter(({ role }) => (role === 'list') !== (shape.role === 'list'));
  let widest = shape;
  for (const sections of all.filter(({ role, parts }) => role === 'list' && parts !== shape.parts)) {
    const at = sections.values.findIndex(({ size }) => size > 1);
    if (!isSectionOf(widest, sections, at)) continue;
    const words = new Set([...widest.values[at], ...sections.values[at]]);
    const open = at > 1 && (isWild(sections.parts[at]) || words.size > MAX_CHOICES);
    const wider = open ? withAnyName(widest, at) : withChoices(widest, at, words);
    // A rival that is spelt out more fully comes first, and keeps its pages.
    const shadows = rivals.some((rival) => wildness(rival) >= wildness(wider) && rival.urls.some(matcherOf(wider)));
    if (!shadows) widest = wider;
  }
  return widest;
}

function isSectionOf({ parts, values }: ClassifiedShape, sections: ClassifiedShape, at: number): boolean {
  if (at < 0 || at >= parts.length - 1 || varies(parts[at]) || sections.parts[at].kind === 'numbered') return false;
  const sameStart = keyOf(parts.slice(0, at)) === keyOf(sections.parts.slice(0, at));
  return (
    sameStart &&
    parts[at].lead === sections.parts[at].lead &&
    [...values[at]].some((word) => sections.values[at].has(word))
  );
}

/** Where lists and details have names of one form, the lists are spelt out, since there are fewer of them. */
function narrow(shape: ClassifiedShape, all: ClassifiedShape[]): ClassifiedShape {
  const at = shape.parts.findLastIndex(isWild);
  if (shape.role !== 'list' || at < 0) return shape;
  const clashes = all.some(({ role, parts }) => role !== 'list' && patternOf(parts) === patternOf(shape.parts));
  return clashes ? withChoices(shape, at, shape.values[at]) : shape;
}

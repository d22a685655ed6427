// Wikis and manuals have no lists that page through their articles: these link to each other, under names of any form.
import { groupBy } from '../../collections.js';
import { escapeForRule } from '../../escape-regex.js';
import { UNMARKED_LINKS } from '../../task/schema/requests.js';
import type { PageDigest } from './page-digest.js';
import { type ProposedRule, proposeRules } from './patterns.js';
import { type ClassifiedShape, classifyShapes, isListLike } from './roles.js';
import { isWild } from './shapes.js';
import type { Survey } from './survey.js';

/** A name with no prefix such as `Talk:`. */
const UNPREFIXED = '(?![^&]*(?::|%3A)(?!_))';

/** Whether articles go by names alone, no list has further pages, and articles or an index lead to more of them. */
export function isLinkedSite(survey: Survey): boolean {
  if (survey.reservesPrefixes) return true;
  const shapes = classifyShapes(survey);
  const details = shapes.filter(({ role }) => role !== 'list');
  const named = details.filter(isNamed);
  const isMostlyNamed = urlsOf(named).length * 2 > urlsOf(details).length;
  if (!isMostlyNamed || shapes.some(({ role, paging }) => role === 'list' && paging)) return false;
  return named.some(({ role }) => role === 'both') || survey.start.anchors.some(({ purpose }) => purpose === 'index');
}

export function linkedSiteRules(survey: Survey): ProposedRule[] {
  const shapes = classifyShapes(survey);
  const found = urlsOf(shapes.filter(isNamed));
  // A new wiki's front page may link to nothing.
  const articles = [...groupBy(found.length > 0 ? found : [survey.start.url], formOf).values()].map(
    (urls): ProposedRule => ({ role: 'both', paging: false, pattern: patternFor(urls, survey), urls }),
  );
  const isArticle = (url: string): boolean => articles.some(({ pattern }) => new RegExp(`^${pattern}$`).test(url));
  const { url, canonical = url, anchors } = survey.start;
  const homes = anchors.filter(({ purpose }) => purpose === 'home').map((anchor) => anchor.url);
  const fronts = [...homes, ...(homes.length === 0 || !isArticle(url) ? [url, canonical] : [])];
  const lists = [
    ...proposeRules(
      shapes.filter((shape) => shape.role === 'list' && (isListLike(shape) || !shape.urls.some(isArticle))),
    ),
    ...survey.indexes.flatMap((index) => indexRules(index, survey, isArticle)),
  ];
  // A wiki marks its links to pages that nobody has written yet.
  const marksLinks =
    anchors.some(({ purpose }) => purpose === 'tool') && urlsOf(articles).some((each) => each.includes('?'));
  const careful = (rule: ProposedRule): ProposedRule => (marksLinks ? { ...rule, linksWithin: UNMARKED_LINKS } : rule);
  const frontRules = fronts.filter((front) => marksLinks || isArticle(front)).map((front) => listRule(front, ''));
  const rules = [...frontRules.map(careful), ...lists, ...articles.map(careful)];
  return [...new Map(rules.map((rule) => [rule.pattern, rule])).values()];
}

function isNamed({ role, parts }: ClassifiedShape): boolean {
  return role !== 'list' && parts.some(isWild) && !parts.some(({ kind }) => kind === 'numbered');
}

function urlsOf(shapes: { urls: string[] }[]): string[] {
  return shapes.flatMap(({ urls }) => urls);
}

/** What stays when the name is taken out: the script and its parameters, or else the host and the ending. */
function formOf(url: string): string {
  const { host, pathname, searchParams } = new URL(url);
  return searchParams.size > 0 ? `${host}${pathname}?${[...searchParams.keys()]}` : host + endingOf(pathname);
}

function endingOf(url: string): string {
  return /(?:\.(?:s?html?|php|aspx?|jsp|md)|\/)$/.exec(url)?.[0] ?? '';
}

/** Any name, at any depth below what the URLs share. */
function patternFor(urls: string[], survey: Survey): string {
  const guard = survey.reservesPrefixes ? UNPREFIXED : '';
  const [address, query] = urls[0].split('?');
  if (query !== undefined) return ruleFor(`${address}?`) + escapeForRule(query).replace(/=[^&]*/g, `=${guard}[^&]+`);
  let folder = address.replace(/[^/]+\/?$/, '');
  while (!urls.every((url) => url.startsWith(folder))) folder = folder.replace(/[^/]*\/$/, '');
  // The sections that were not sampled lie beside those that were.
  const start = new URL('.', survey.start.url).href;
  const ending = endingOf(address);
  if (ending.startsWith('.') && folder.startsWith(start)) folder = start;
  return `${ruleFor(folder)}${guard}[^?]+${escapeForRule(ending)}`;
}

/** The index, and its further pages: those that go on from its name, or differ from it in their last parameter. */
function indexRules(index: PageDigest, survey: Survey, isArticle: (url: string) => boolean): ProposedRule[] {
  const everywhere = new Set(survey.start.anchors.map(({ url }) => url));
  const own = index.anchors.filter(
    ({ url, purpose }) => !purpose && !everywhere.has(url) && !survey.isUtilityPage(new URL(url)),
  );
  const ending = endingOf(index.url);
  const stem = index.url.slice(0, index.url.length - ending.length);
  const hasLetters = ending.startsWith('.') && own.some(({ url }) => url.startsWith(`${stem}-`));
  const name = /[^/=]*(?=&|$)/.exec(index.url.replace(/.*?=/, ''))?.[0] ?? '';
  const further = own
    .filter(({ url }) => !isArticle(url) && url.includes(`=${name}&`))
    .map(({ url }) => ({ ...listRule(url.replace(/[^=]*$/, ''), '[^&]+'), urls: [url], paging: true }));
  return [{ ...listRule(hasLetters ? stem : index.url, hasLetters ? '[^/]*' : ''), urls: [index.url] }, ...further];
}

function listRule(start: string, rest: string): ProposedRule {
  return { role: 'list', paging: false, pattern: ruleFor(start) + rest, urls: [start] };
}

function ruleFor(url: string): string {
  return escapeForRule(url).replace(/^https?/, 'https?');
}

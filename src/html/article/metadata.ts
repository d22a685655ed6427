import { idsOf } from '../names.js';
import { linkedData } from '../script-data.js';
import type { Tree } from '../tree.js';
import { squeezeBlanks } from './blocks.js';

/** What a page states about itself for machines. Each list has the most trusted source first. */
export interface Metadata {
  titles: string[];
  siteNames: string[];
  descriptions: string[];
  authors: string[];
  dates: string[];
  /** When it was last changed. */
  changes: string[];
  /** Its canonical URL, or else the one that it was fetched from. */
  address: string | undefined;
  /** Its Open Graph type and its JSON-LD types. */
  types: string;
  /** The program that made it. */
  generator: string;
}

type Entity = Record<string, unknown>;
/** The content of each meta tag that is read, by its name. */
type Metas = Map<string, string | undefined>;

/** Without the marks that part their words, which differ from site to site. */
const META_NAMES = {
  titles: 'ogtitle twittertitle articletitle headline dctitle citationtitle',
  siteNames: 'ogsitename applicationname sitename',
  descriptions: 'description ogdescription',
  authors: `author articleauthor ogarticleauthor parselyauthor sailthruauthor dccreator dctermscreator citationauthor byl
    authors articleauthorname ogauthor`,
  dates: `articlepublishedtime ogarticlepublishedtime datepublished ogpublishedtime ogreleasedate publishedtime pubdate
    publishdate publisheddate publishtime publishedat publicationdate articlepublished articlepublisheddate ogpubdate
    originalpublicationdate citationpublicationdate citationdate parselypubdate sailthrudate cxenseparserecspublishtime
    firstpublishedtime dcdateissued dctermsissued dctermscreated dcdatecreated datecreated created dcdate dctermsdate date`,
  changes: 'articlemodifiedtime datemodified ogupdatedtime dctermsmodified lastmodified',
};
const META_LISTS = Object.entries(META_NAMES).flatMap(([list, names]) =>
  names.split(/\s+/).map((name) => ({ name, list: list as keyof typeof META_NAMES })),
);
const OTHER_METAS = ['ogurl', 'ogtype', 'generator', 'twitterlabel1', 'twitterdata1'];
const READ_METAS = new Set([...META_LISTS.map(({ name }) => name), ...OTHER_METAS]);
const META_KEYS = idsOf('name property itemprop');
const [REL] = idsOf('rel');
const WRITTEN_BY = /\b(?:by|von|por|par|door|da)$|作者/i;
const ARTICLE = /Article|Posting|Report|Recipe/i;

const IN_SCRIPT =
  /(?:date_?published|(?:first_?)?publi(?:sh|shed|cation)_?(?:date|time|at)|pub_?(?:date|time))\\?["']?\s*[:=]\s*\\?["']([^"'\\]{8,40})/gi;
const MAX_SCRIPT_LENGTH = 10_000;

export function readMetadata(tree: Tree, url?: string): Metadata {
  const metas = metaContents(tree);
  const entities = linkedEntities(tree);
  const metadata: Metadata = {
    titles: [],
    siteNames: [],
    descriptions: [],
    authors: [],
    dates: [],
    changes: [],
    address: canonicalOf(tree) || metas.get('ogurl') || url,
    types: metas.get('ogtype') ?? '',
    generator: metas.get('generator') ?? '',
  };
  if (entities.length === 0) addMetas(metadata, metas);
  else addWithLinkedData(metadata, metas, entities);
  add(metadata.titles, titleOf(tree));
  if (WRITTEN_BY.test(metas.get('twitterlabel1') ?? '')) add(metadata.authors, metas.get('twitterdata1'));
  return metadata;
}

function add(list: string[], value: unknown): void {
  const text = typeof value === 'string' ? squeezeBlanks(value) : '';
  if (text !== '') list.push(text);
}

function addMetas(metadata: Metadata, metas: Metas): void {
  for (const { name, list } of META_LISTS) if (metas.has(name)) add(metadata[list], metas.get(name));
}

/** An article's own writer and dates are trusted more than the meta tags, and the rest less. */
function addWithLinkedData(metadata: Metadata, metas: Metas, entities: Entity[]): void {
  const { titles, siteNames, descriptions, authors, dates, changes } = metadata;
  const [article, other] = [...typed(entities, ARTICLE), ...typed(entities, /Review$|Question$/)];
  add(authors, authorOf(article, entities));
  add(dates, article?.datePublished);
  add(changes, article?.dateCreated);
  add(changes, article?.dateModified);
  addMetas(metadata, metas);
  add(titles, article?.headline);
  for (const name of namesOf(article?.publisher, entities)) add(siteNames, name);
  add(siteNames, typed(entities, /^WebSite$/)[0]?.name);
  add(descriptions, article?.articleBody);
  add(descriptions, typed(entities, /^Product/)[0]?.description);
  for (const work of [article, other, ...typed(entities, /Page$|Blog$|CreativeWork|Episode|Video/)]) {
    add(authors, authorOf(work, entities));
    add(dates, work?.datePublished);
  }
  for (const entity of entities) metadata.types += ` ${entity['@type'] ?? ''}`;
}

function titleOf(tree: Tree): string | undefined {
  for (const title of tree.elementsNamed('title')) if (tree.name(tree.parent(title)) !== 'svg') return tree.text(title);
  return undefined;
}

function canonicalOf(tree: Tree): string | undefined {
  for (const link of tree.elementsNamed('link')) {
    const rel = tree.findAttribute(link, REL);
    if (rel >= 0 && tree.attributeEquals(rel, 'canonical')) return tree.attribute(link, 'href');
  }
  return undefined;
}

/** These take longer to find than the metadata, and are less sure to be about this page. */
export function datesInScripts(tree: Tree): string[] {
  const dates: string[] = [];
  const days = new Set<string>();
  for (const script of tree.elementsNamed('script')) {
    if (tree.firstChild(script) < 0 || tree.byteLength(script + 1) > MAX_SCRIPT_LENGTH) continue;
    const code = tree.text(script);
    for (let match = IN_SCRIPT.exec(code); match !== null; match = IN_SCRIPT.exec(code)) {
      dates.push(match[1]);
      days.add(match[1].slice(0, 10));
    }
  }
  // The data of a page that tells of several stories cannot be told apart.
  return days.size <= 2 ? dates : [];
}

function metaContents(tree: Tree): Metas {
  const contents: Metas = new Map();
  for (const meta of tree.elementsNamed('meta')) {
    for (const key of META_KEYS) {
      const index = tree.findAttribute(meta, key);
      if (index < 0) continue;
      const name = tree
        .attributeValue(index)
        .toLowerCase()
        .replace(/[-_.:]/g, '');
      if (READ_METAS.has(name) && !contents.get(name)) contents.set(name, tree.attribute(meta, 'content'));
    }
  }
  return contents;
}

function linkedEntities(tree: Tree): Entity[] {
  return entitiesIn(linkedData(tree)).filter(hasPlainType);
}

function hasPlainType(entity: Entity): boolean {
  return [entity['@type']].flat().every((type) => typeof type !== 'object');
}

function entitiesIn(value: unknown): Entity[] {
  return (Array.isArray(value) ? value : [value]).filter((each) => typeof each === 'object' && each !== null);
}

function typed(entities: Entity[], type: RegExp): Entity[] {
  return entities.filter((entity) => type.test(String(entity['@type'])));
}

function authorOf(work: Entity | undefined, entities: Entity[]): string {
  return [...new Set(namesOf(work?.author, entities))].join(', ');
}

/** A person or organisation is a name, an object with one, or a reference to such an object. */
function namesOf(value: unknown, entities: Entity[]): string[] {
  if (value === undefined) return [];
  if (typeof value === 'string') return [value];
  const byId = new Map(entities.map((entity) => [entity['@id'], entity]));
  const names: string[] = [];
  for (const each of [value].flat()) {
    const [entity] = entitiesIn(each);
    add(names, entity === undefined ? each : (entity.name ?? byId.get(entity['@id'] ?? '')?.name));
  }
  return names;
}

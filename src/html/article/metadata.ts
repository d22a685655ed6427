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
  /** These take longer to find, and are less sure to be about this page. */
  datesInScripts(): string[];
}

type Entity = Record<string, unknown>;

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
const META_LISTS = new Map(Object.entries(META_NAMES).map(([key, names]) => [key, names.split(/\s+/)]));
const READ_METAS = new Set(
  [...META_LISTS.values(), 'ogurl', 'ogtype', 'generator', 'twitterlabel1', 'twitterdata1'].flat(),
);
const META_KEYS = idsOf('name property itemprop');

const IN_SCRIPT =
  /(?:date_?published|(?:first_?)?publi(?:sh|shed|cation)_?(?:date|time|at)|pub_?(?:date|time))\\?["']?\s*[:=]\s*\\?["']([^"'\\]{8,40})/gi;
const MAX_SCRIPT_LENGTH = 10_000;

export function readMetadata(tree: Tree, url?: string): Metadata {
  const metas = metaContents(tree);
  const entities = linkedEntities(tree);
  const typed = (type: RegExp): Entity[] => entities.filter((entity) => type.test(String(entity['@type'])));
  const [article, other] = [...typed(/Article|Posting|Report|Recipe/i), ...typed(/Review$|Question$/)];
  const works = [article, other, ...typed(/Page$|Blog$|CreativeWork|Episode|Video/)];
  const stated = (key: keyof typeof META_NAMES): unknown[] => META_LISTS.get(key)?.map((name) => metas.get(name)) ?? [];
  const title = tree.elementsNamed('title').find((element) => tree.name(tree.parent(element)) !== 'svg');
  const canonical = tree.elementsNamed('link').find((link) => tree.attribute(link, 'rel') === 'canonical');
  const writtenBy =
    /\b(?:by|von|por|par|door|da)$|作者/i.test(metas.get('twitterlabel1') ?? '') && metas.get('twitterdata1');
  const authorOf = (work: Entity | undefined): string =>
    work === undefined ? '' : [...new Set(namesOf(work.author, entities))].join(', ');
  return {
    titles: texts([...stated('titles'), article?.headline, title && tree.text(title)]),
    siteNames: texts([...stated('siteNames'), ...namesOf(article?.publisher, entities), typed(/^WebSite$/)[0]?.name]),
    descriptions: texts([...stated('descriptions'), article?.articleBody, typed(/^Product/)[0]?.description]),
    authors: texts([authorOf(article), ...stated('authors'), ...works.map(authorOf), writtenBy]),
    dates: texts([article?.datePublished, ...stated('dates'), ...works.map((work) => work?.datePublished)]),
    changes: texts([article?.dateCreated, article?.dateModified, ...stated('changes')]),
    address: (canonical && tree.attribute(canonical, 'href')) || metas.get('ogurl') || url,
    types: [metas.get('ogtype'), ...entities.map((entity) => entity['@type'])].join(' '),
    generator: metas.get('generator') ?? '',
    datesInScripts: () => datesInScripts(tree),
  };
}

/** The data of a page that tells of several stories cannot be told apart. */
function datesInScripts(tree: Tree): string[] {
  const scripts = tree
    .elementsNamed('script')
    .filter((script) => tree.firstChild(script) > 0 && tree.byteLength(script + 1) <= MAX_SCRIPT_LENGTH)
    .map((script) => tree.text(script));
  const dates = scripts.flatMap((script) => [...script.matchAll(IN_SCRIPT)].map((match) => match[1]));
  return new Set(dates.map((date) => date.slice(0, 10))).size <= 2 ? dates : [];
}

function texts(values: unknown[]): string[] {
  const found: string[] = [];
  for (const value of values) {
    const text = typeof value === 'string' && value !== '' ? squeezeBlanks(value) : '';
    if (text !== '') found.push(text);
  }
  return found;
}

function metaContents(tree: Tree): Map<string, string | undefined> {
  const contents = new Map<string, string | undefined>();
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
  return entitiesIn(linkedData(tree)).filter((entity) =>
    [entity['@type']].flat().every((type) => typeof type !== 'object'),
  );
}

function entitiesIn(value: unknown): Entity[] {
  return [value].flat().filter((each): each is Entity => typeof each === 'object' && each !== null);
}

/** A person or organisation is a name, an object with one, or a reference to such an object. */
function namesOf(value: unknown, entities: Entity[]): string[] {
  if (value === undefined) return [];
  if (typeof value === 'string') return [value];
  const byId = new Map(entities.map((entity) => [entity['@id'], entity]));
  const nameOf = (entity: Entity): unknown => entity.name ?? byId.get(entity['@id'] ?? '')?.name;
  return texts([value].flat().map((each) => entitiesIn(each).map(nameOf)[0] ?? each));
}

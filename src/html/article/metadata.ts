import type { Tree } from '../tree.js';
import { squeezeBlanks } from './blocks.js';

/** What a page states about itself for machines. Each list has the most trusted source first. */
export interface Metadata {
  titles: string[];
  siteNames: string[];
  authors: string[];
  dates: string[];
}

type Entity = Record<string, unknown>;

const META_NAMES = {
  titles: ['og:title', 'twitter:title', 'articletitle', 'headline', 'dc.title', 'citation_title'],
  siteNames: ['og:site_name', 'application-name', 'sitename'],
  authors: ['author', 'article:author', 'og:article:author', 'dc.creator', 'dcterms.creator', 'citation_author', 'byl'],
  dates: [
    ...['article:published_time', 'og:article:published_time', 'datepublished', 'og:published_time', 'og:release_date'],
    ...['pubdate', 'publishdate', 'publish-date', 'publish_date', 'publication_date', 'citation_publication_date'],
    ...['dc.date.issued', 'dcterms.issued', 'dcterms.created', 'dc.date', 'date'],
  ],
} satisfies Record<keyof Metadata, string[]>;

export function readMetadata(tree: Tree): Metadata {
  const metas = metaContents(tree);
  const entities = linkedEntities(tree);
  const articles = entities.filter((entity) => /Article|Posting|Report|Recipe|Review$/.test(String(entity['@type'])));
  const pages = entities.filter((entity) => String(entity['@type']).endsWith('Page'));
  const stated = (key: keyof Metadata): unknown[] => META_NAMES[key].map((name) => metas.get(name));
  const title = tree.elementsNamed('title').find((element) => tree.name(tree.parent(element)) !== 'svg');
  return {
    titles: texts([...stated('titles'), articles[0]?.headline, title && tree.text(title)]),
    siteNames: texts([...stated('siteNames'), ...namesOf(articles[0]?.publisher, entities)]),
    authors: texts([namesOf(articles[0]?.author, entities).join(', '), ...stated('authors')]),
    dates: texts([articles[0]?.datePublished, ...stated('dates'), pages[0]?.datePublished]),
  };
}

function texts(values: unknown[]): string[] {
  return values.flatMap((value) => (typeof value === 'string' && squeezeBlanks(value)) || []);
}

function metaContents(tree: Tree): Map<string, string | undefined> {
  const contents = new Map<string, string | undefined>();
  for (const meta of tree.elementsNamed('meta')) {
    for (const attribute of ['name', 'property', 'itemprop']) {
      const name = tree.attribute(meta, attribute)?.toLowerCase();
      if (name !== undefined && !contents.get(name)) contents.set(name, tree.attribute(meta, 'content'));
    }
  }
  return contents;
}

function linkedEntities(tree: Tree): Entity[] {
  return tree
    .elementsNamed('script')
    .filter((script) => tree.attribute(script, 'type') === 'application/ld+json')
    .flatMap((script) => entitiesIn(parseLeniently(tree.text(script))))
    .flatMap((entity) => [entity, ...entitiesIn(entity['@graph'])])
    .filter((entity) => [entity['@type']].flat().every((type) => typeof type !== 'object'));
}

function parseLeniently(json: string): unknown {
  try {
    // Pages often leave line breaks inside strings.
    return JSON.parse(json.replace(/[\t\r\n]/g, ' '));
  } catch {
    // Broken JSON-LD is common, and the page has other sources.
    return undefined;
  }
}

function entitiesIn(value: unknown): Entity[] {
  return [value].flat().filter((each): each is Entity => typeof each === 'object' && each !== null);
}

/** A person or organisation is a name, an object with one, or a reference to such an object. */
function namesOf(value: unknown, entities: Entity[]): string[] {
  if (typeof value === 'string') return [value];
  const byId = new Map(entities.map((entity) => [entity['@id'], entity]));
  const nameOf = (entity: Entity): unknown => entity.name ?? byId.get(entity['@id'] ?? '')?.name;
  return texts([value].flat().map((each) => entitiesIn(each).map(nameOf)[0] ?? each));
}

import { compile, type JSONPathNode, type JSONPathQuery, type JSONValue } from 'json-p3';
import { compileJhql, type Jhql } from '../../extract/jhql/compile.js';
import { scanLinks } from '../../html/link-scan.js';
import { trimOldest } from '../../http/trim-oldest.js';
import { LinkResolver } from '../../http/url.js';
import type { Json } from '../../json.js';
import type { BuiltIn, BuiltInContext } from '../hooks/built-in.js';
import { compileForRules, warnOnce } from '../hooks/by-rule.js';
import type { HookedPage } from '../hooks/hooked-page.js';
import { carriedOf } from './carried-values.js';

const MAX_COMPILED = 1000;

/** Adds the links that a rule's `jsonLinks` find in a JSON response, with what they carry. */
export function jsonLinksPlugin({ task, logger, timeZone }: BuiltInContext): BuiltIn {
  const resolver = new LinkResolver();
  const searchOf = compileForRules(task, 'jsonLinks', (sources, { linkTemplate, carry }) => ({
    sources,
    linkTemplate,
    carriedAt: carry && carriedValuesOf(carry, timeZone),
    queries: sources.map((source) => compile(source)),
    warn: warnOnce(logger),
    hasFound: false,
  }));
  return {
    name: 'jsonLinks',
    onParsed(page) {
      const search = searchOf(page);
      if (search === undefined || page.download.parsed?.remarks.nofollow) return;
      const links = search.queries
        .flatMap((query) => matchesOf(query, page))
        .flatMap((node) => addressesAt(node, search.linkTemplate))
        .map(({ url, jsonPath }) => ({
          url: resolver.resolve(url, page.url) ?? url,
          ...(search.carriedAt && { carried: search.carriedAt(page, jsonPath) }),
        }));
      search.hasFound ||= links.length > 0;
      if (!search.hasFound) {
        const cause = page.json === undefined ? 'the response is not JSON' : 'it must lead to text or numbers';
        search.warn(page, `jsonLinks ${search.sources.join(', ')} finds nothing: ${cause}`);
      }
      // What looks like markup in a JSON response is only part of a string.
      const inHeader =
        page.download.parsed?.links.flatMap(({ url, extras }) => (extras?.inHeader ? { url } : [])) ?? [];
      page.links = page.json === undefined || page.jsonIsEmbedded ? page.links.concat(links) : [...links, ...inHeader];
    },
  };
}

export function matchesOf(query: JSONPathQuery, { json }: HookedPage): JSONPathNode[] {
  return json === undefined ? [] : Array.from(query.lazyQuery(json as JSONValue));
}

/** Gives the function that reads `fields` in the object at a JSONPath. The pages of one API repeat the same few paths. */
function carriedValuesOf(
  fields: Record<string, Json>,
  timeZone?: string,
): (page: HookedPage, path: string) => Record<string, string> {
  const compiled = new Map<string, Jhql>();
  return (page, path) => {
    const jhql =
      compiled.get(path) ?? compileJhql({ _type: 'single', from: `json:${path}`, select: fields }, { timeZone });
    trimOldest(compiled.set(path, jhql), MAX_COMPILED);
    return carriedOf([jhql.evaluate(page)]);
  };
}

/** A match that is a list stands for its members. */
function addressesAt(
  { value, location }: JSONPathNode,
  template: string | undefined,
): { url: string; jsonPath: string }[] {
  const holder = location.slice(0, location.findLastIndex((step) => typeof step === 'string') + 1).slice(0, -1);
  const jsonPath = `$${holder.map((step) => `[${JSON.stringify(step)}]`).join('')}`;
  return [value]
    .flat()
    .filter((member) => typeof member === 'string' || typeof member === 'number')
    .map((member) => String(member).trim())
    .flatMap((text) =>
      template === undefined && /<[a-z][^<>]*>/i.test(text) ? scanLinks(Buffer.from(text)).hrefs : text,
    )
    .filter((text) => text !== '')
    .map((text) => ({ url: template === undefined ? text : fill(template, text), jsonPath }));
}

/** A value is escaped so that it stays one value. In a path it may hold several segments. */
function fill(template: string, value: string): string {
  const escaped = encodeURIComponent(Buffer.from(value).toString());
  const inPath = value.startsWith('/') ? value : escaped.replaceAll('%2F', '/').replace(/%25(?=[\da-f]{2})/gi, '%');
  return template.replaceAll('{}', (_, at: number) => (template.lastIndexOf('?', at) < 0 ? inPath : escaped));
}

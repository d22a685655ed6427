import { encodeQuery } from './legacy-charsets.js';

const CACHE_ENTRIES = 10_000;
const LONGEST_CACHED = 1024;

/** A reference in which the URL parser would escape or strip nothing. */
const PLAIN = /^[\w\-.~!$&'()*+,;=:@%/]*(?:\?[\w\-.~!$&()*+,;=:@%/?[\]]*)?$/;
const HAS_SCHEME = /^[a-z][a-z\d+.-]*:/i;
const WEB_SCHEME = /^https?:/i;
const HAS_HOST = /^https?:\/\//i;
const DOT_SEGMENT = /\/(?:\.|%2e)/i;
const NON_ASCII = /[^\0-\x7f]/;

/** The start of an absolute http(s) URL. */
export const WEB_ADDRESS = /^https?:\/\//i;

/** The parts of a base URL that references are joined to. */
interface Base {
  page: string;
  withoutQuery: string;
  /** Its own, then those above it, as far as they have been asked for. */
  directories: string[];
  origin: string;
}

/**
 * Resolves links as a browser does. Plain links are joined to the base as text, and the rest go to the URL parser
 * through a bounded cache. No result or cache key is a slice of `href`, which would keep its page in memory.
 */
export class LinkResolver {
  private baseUrl = '';
  private base: Base | undefined;
  private readonly cache = new Map<string, string | null>();
  /** The origins that the parser has given, which it would leave as they are. Each leads to its own lasting copy. */
  private readonly origins = new Map<string, string>();

  /** An absolute http(s) URL without fragment or credentials; '' for another scheme; undefined if invalid. */
  resolve(href: string, baseUrl: string, charset = 'utf-8'): string | undefined {
    if (baseUrl !== this.baseUrl) {
      this.baseUrl = baseUrl;
      this.base = splitBase(this.isNormal(baseUrl) ? baseUrl : this.parse(baseUrl, undefined, 'utf-8'));
    }
    const { base } = this;
    if (base === undefined) return parseLink(href, baseUrl, charset);

    const hash = href.indexOf('#');
    if (hash === 0 || href === '') return base.page;
    const reference = hash < 0 ? href : href.slice(0, hash);
    if (PLAIN.test(reference)) {
      const url = join(reference, base) ?? this.onKnownOrigin(reference);
      // Matching also flattens the joined string, which frees the parts that it was made from.
      if (url === '' || (url !== undefined && !DOT_SEGMENT.test(url))) return url;
    }
    // The `#` stays, because blanks before it are part of the address while blanks at the very end are not.
    return this.parseCached(hash < 0 ? href : `${reference}#`, base, charset);
  }

  /** What a page's links are resolved against, given its `<base href>`. */
  baseOf(pageUrl: string, baseHref: string | undefined, charset?: string): string {
    return (baseHref !== undefined && this.resolve(baseHref, pageUrl, charset)) || pageUrl;
  }

  private isNormal(url: string): boolean {
    const origin = originOf(url);
    return origin !== url && this.origins.has(origin) && PLAIN.test(url) && !DOT_SEGMENT.test(url);
  }

  private onKnownOrigin(reference: string): string | undefined {
    const origin = this.origins.get(originOf(reference));
    return origin === undefined || origin === reference ? undefined : origin + reference.slice(origin.length);
  }

  private parse(reference: string, base: string | undefined, charset: string): string | undefined {
    const url = parseLink(reference, base, charset);
    if (url) {
      if (this.origins.size >= CACHE_ENTRIES) this.origins.clear();
      this.origins.set(originOf(url), originOf(url));
    }
    return url;
  }

  private parseCached(reference: string, base: Base, charset: string): string | undefined {
    const key = `${charset} ${scopeOf(reference, base)} ${reference}`;
    if (key.length > LONGEST_CACHED) return parseLink(reference, base.page, charset);
    let url = this.cache.get(key);
    if (url === undefined) {
      url = this.parse(reference, base.page, charset) ?? null;
      if (this.cache.size >= CACHE_ENTRIES) this.cache.clear();
      this.cache.set(Buffer.from(key, 'utf16le').toString('utf16le'), url);
    }
    return url ?? undefined;
  }
}

function splitBase(page: string | undefined): Base | undefined {
  if (!page) return undefined;
  const query = page.indexOf('?');
  const withoutQuery = query < 0 ? page : page.slice(0, query);
  return { page, withoutQuery, directories: [directoryOf(page)], origin: originOf(page) };
}

/** Joins a plain reference to its base. Undefined when it names another host, which needs the parser. */
function join(reference: string, { origin, directories, withoutQuery }: Base): string | undefined {
  if (reference[0] === '/') return reference[1] === '/' ? undefined : origin + reference;
  if (reference[0] === '?') return withoutQuery + reference;
  if (HAS_SCHEME.test(reference)) {
    if (reference.startsWith(origin) && reference[origin.length] === '/')
      return origin + reference.slice(origin.length);
    return WEB_SCHEME.test(reference) ? undefined : '';
  }
  let from = reference.startsWith('./') ? 2 : 0;
  let steps = 0;
  for (; reference.startsWith('../', from); from += 3) steps++;
  while (directories.length <= steps) directories.push(directoryOf(directories[0], directories.length));
  return directories[steps] + reference.slice(from);
}

/** As much of the base as the reference depends on, so that pages can share cache entries. */
function scopeOf(reference: string, base: Base): string {
  if (HAS_HOST.test(reference)) return '';
  if (reference[0] === '/') return base.origin;
  // A colon may end a scheme, and `http:?q` depends on the whole base.
  return /^[^\0- ?#][^:]*$/.test(reference) ? base.directories[0] : base.page;
}

function parseLink(href: string, base: string | undefined, charset: string): string | undefined {
  let url: URL;
  try {
    url = new URL(withEncodedQuery(href, charset), base);
  } catch {
    return undefined;
  }
  if (url.protocol !== 'http:' && url.protocol !== 'https:') return '';
  if (url.username !== '' || url.password !== '') {
    url.username = '';
    url.password = '';
  }
  const hash = url.href.indexOf('#');
  return hash < 0 ? url.href : url.href.slice(0, hash);
}

/** Browsers send a query in its page's charset, where `URL` knows only UTF-8. */
function withEncodedQuery(href: string, charset: string): string {
  if (charset === 'utf-8' || charset.startsWith('utf-16') || !NON_ASCII.test(href)) return href;
  return href.replace(/[^\0-\x7f]+/g, (text, offset: number) =>
    href.lastIndexOf('?', offset) < 0 ? text : encodeQuery(text, charset),
  );
}

/** An absolute http(s) URL as it is sent, or undefined for anything else. */
export function absoluteUrl(url: string): string | undefined {
  return parseLink(url, undefined, 'utf-8') || undefined;
}

/** The same, but anything else comes back as it is, for the client to refuse. */
export function normalizeUrl(url: string): string {
  return absoluteUrl(String(url)) ?? String(url);
}

/** The fragment of `href` if it names a page of a script's own, as `#/item/1` and `#!/item/1` do. Else empty. */
export function routeIn(href: string): string {
  const at = href.indexOf('#');
  return at >= 0 && /^#(?:!\/?|\/)[^/\s]/.test(href.slice(at)) ? new URL(href.slice(at), 'http://a').hash : '';
}

export function withoutFragment(url: string): string {
  const at = url.indexOf('#');
  return at < 0 ? url : url.slice(0, at);
}

export function escapeByte(character: string): string {
  return `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
}

/** Where a Location header leads. Its raw bytes are escaped as they came. Undefined unless that is an http(s) URL. */
export function resolveLocation(latin1Header: string, base: string): string | undefined {
  return parseLink(latin1Header.replace(/[\x80-\xff]/g, escapeByte), base, 'utf-8') || undefined;
}

/** The scheme, host and port of a normalised URL. */
export function originOf(url: string): string {
  const path = url.indexOf('/', 8);
  return path < 0 ? url : url.slice(0, path);
}

/** A normalised URL up to the last slash of its path, and then some directories up from there. */
export function directoryOf(url: string, stepsUp = 0): string {
  const query = url.indexOf('?');
  const root = url.indexOf('/', 8);
  let slash = url.lastIndexOf('/', query < 0 ? url.length : query);
  for (let step = 0; step < stepsUp && slash > root; step++) slash = url.lastIndexOf('/', slash - 1);
  return url.slice(0, slash + 1);
}

/** The host of a normalised URL, with its port unless that is the default. */
export function hostOf(url: string): string {
  const path = url.indexOf('/', 8);
  return url.slice(url[4] === 's' ? 8 : 7, path < 0 ? url.length : path);
}

/** Hides the password in a URL of any scheme, even one too malformed to parse. */
export function redactUrl(url: string): string {
  if (URL.canParse(url)) {
    const { host, password } = new URL(url);
    if (host !== '') return password === '' ? url : url.replace(/(\/\/[^:/]*:)[^/?#]*@/, '$1***@');
  }
  return url.replace(/^((?:[^/]*\/\/)?[^:/]*:).*@/s, '$1***@');
}

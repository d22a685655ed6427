// A page as data that can be drawn but can do nothing: listed elements and attributes, text and styles. Its elements
// have the numbers of the tree that rules are learned on.
import type { ArchivedPage } from '../../archive/page.js';
import { UsageError } from '../../errors.js';
import { parseHtml } from '../../html/parse.js';
import { ELEMENT, TEXT, type Tree } from '../../html/tree.js';
import { isHtml, mediaTypeOf } from '../../http/media-type.js';
import { LinkResolver } from '../../http/url.js';
import type { Task } from '../../task/task.js';
import { SamplePage } from '../learn/sample.js';
import { fetchEach } from '../obtain-page.js';

const words = (text: string): Set<string> => new Set(text.trim().split(/\s+/));

const KEPT =
  words(`a abbr address article aside b bdi bdo big blockquote body br button caption center cite code col colgroup dd
  del details dfn div dl dt em fieldset figcaption figure font footer h1 h2 h3 h4 h5 h6 header hgroup hr html i img ins kbd label
  legend li main mark menu nav nobr ol p picture pre q rp rt ruby s samp section small span strike strong sub summary sup table
  tbody td tfoot th thead time tr tt u ul var wbr`);
/** They go with all that is in them. Any other element becomes a `div` or a `span`. */
const DROPPED =
  words(`applet audio base canvas datalist embed frame frameset head iframe input link map meta noembed noframes
  object script select source style svg template textarea title track video`);
const BLOCKS = words('dialog form search');
const ATTRIBUTES =
  /^(?:align|alt|bgcolor|border|cell(?:padding|spacing)|class|color|(?:col|row)span|dir|height|hidden|id|lang|open|role|size|start|style|valign|width|(?:aria|data)-[\w-]+)$/;

const MAX_NODES = 100_000;
const MAX_SHEETS = 12;
const SHEET_LIMITS = { timeoutMs: 5000, maxTimeMs: 15_000, maxBodyBytes: 2 << 20, retries: 0 };

export type InertNode =
  { parent: number; text: string } | { parent: number; id: number; tag: string; attributes: Record<string, string> };

export interface InertPage {
  url: string;
  /** In document order. The `html` element has the parent 0. */
  nodes: InertNode[];
  /** The page's own and those that it links to, in order. */
  styles: { css: string; media?: string }[];
}

/** Throws UsageError for a page with nothing to point at. */
export async function inertPage(page: ArchivedPage, task: Task): Promise<InertPage> {
  const { url, headers, body } = page;
  const type = mediaTypeOf(headers['Content-Type'], body);
  if (!isHtml(type)) throw new UsageError(`${url} is not HTML but ${type}; write its fields in the task`);
  const { tree } = new SamplePage(page);
  if (tree.size > MAX_NODES)
    throw new UsageError(`${url} has over ${MAX_NODES} nodes, too many to show; use a smaller page of its kind`);
  const nodes = nodesOf(tree);
  if (!nodes.some((node) => ('text' in node ? node.text.trim() !== '' : node.tag === 'img')))
    throw new UsageError(`${url} has no text to point at; if scripts write it, set render: true on its rule`);
  return { url, nodes, styles: await stylesOf(page, task) };
}

function nodesOf(tree: Tree): InertNode[] {
  const nodes: InertNode[] = [];
  for (let id = 1; id < tree.size; id++) {
    const [parent, name] = [tree.parent(id), tree.name(id)];
    if (tree.kind(id) === TEXT) nodes.push({ parent, text: tree.text(id) });
    // A plea to turn scripts on is no value, though rules can reach it.
    else if (DROPPED.has(name) || (name === 'noscript' && tree.text(id).length < 200)) id = tree.end(id) - 1;
    else if (tree.kind(id) === ELEMENT) {
      const pairs = tree.attributes(id).filter(([key]) => ATTRIBUTES.test(key));
      const attributes = Object.fromEntries(
        pairs.map(([key, value]) => [key, key === 'style' ? withoutRequests(value) : value]),
      );
      const tag = KEPT.has(name) ? name : BLOCKS.has(name) || name.includes('-') ? 'div' : 'span';
      nodes.push({ parent, id, tag, attributes });
    }
  }
  return nodes;
}

/** The frame's content policy refuses every request. This only spares the browser the asking. */
function withoutRequests(css: string): string {
  return css
    .replace(
      /@import\s*(?:url\([^)]{0,2000}\)|"[^"]{0,2000}"|'[^']{0,2000}')[^;{}]{0,200};?|@font-face\s*\{[^{}]*\}/gi,
      '',
    )
    .replace(/url\((?!\s*["']?data:)[^()]*\)|(?:-webkit-)?image-set\([^()]*\)/gi, 'none');
}

async function stylesOf(page: ArchivedPage, task: Task): Promise<InertPage['styles']> {
  const tree = parseHtml(page.body);
  const resolver = new LinkResolver();
  const [base = ''] = tree.elementsNamed('base').flatMap((node) => tree.attribute(node, 'href') ?? []);
  const from = resolver.resolve(base, page.url) ?? page.url;
  const links = tree
    .elementsNamed('link')
    .filter((node) => /^\s*stylesheet\s*$/i.test(tree.attribute(node, 'rel') ?? ''));
  const sheets = [...links, ...tree.elementsNamed('style')]
    .sort((a, b) => a - b)
    .map((node) => ({
      url: tree.name(node) === 'link' ? resolver.resolve(tree.attribute(node, 'href') ?? '', from) : undefined,
      css: tree.text(node),
      media: tree.attribute(node, 'media'),
    }))
    .filter(({ media }) => media !== 'print');
  const linked = await fetchSheets(
    [...new Set(sheets.flatMap(({ url }) => url ?? []))].slice(0, MAX_SHEETS),
    page,
    task,
  );
  return sheets.map(({ url, css, media }) => ({ css: withoutRequests(linked.get(url ?? '') ?? css), media }));
}

/** One that cannot be had is done without. */
async function fetchSheets(urls: string[], page: ArchivedPage, { crawl, ...task }: Task): Promise<Map<string, string>> {
  if (!crawl) return new Map();
  const rules = [{ action: 'FOLLOW' as const, patterns: ['.*'], negative: false, priority: 0, types: ['text/css'] }];
  const settings = { ...crawl, ...SHEET_LIMITS, rules, login: undefined, plugins: [] };
  const found = await fetchEach(urls, { task: { ...task, crawl: settings } }, crawl.seeds.length > 0 ? [] : [page.url]);
  const isSheet = (sheet: ArchivedPage | Error): sheet is ArchivedPage =>
    !(sheet instanceof Error) && mediaTypeOf(sheet.headers['Content-Type'], sheet.body) === 'text/css';
  return new Map([...found].flatMap(([url, sheet]) => (isSheet(sheet) ? [[url, sheet.body.toString()]] : [])));
}

// Tells a site's lists from its detail pages. What most pages share is set aside; of the rest, a list is entries that
// lead to pages of another shape, and a detail page is mostly one run of text.
import { isPageNumberText } from '../../html/paging-words.js';
import type { Anchor, PageDigest } from './page-digest.js';
import { areSiblings, groupByShape, isWild, type Shape, varies } from './shapes.js';
import type { Survey } from './survey.js';
import { isHeadline, isPeriod, namesList, weightOf } from './vocabulary.js';

/** A text or link on this share of the pages belongs to the site's frame. */
const FRAME_SHARE = 0.6;
const LEAST_FRAME_PAGES = 3;
const LEAST_ENTRIES = 3;
const MOST_NAMED_LISTS = 30;
const LEAST_ENTRY_SHARE = 0.1;
/** A run of text this long is an article, whatever is listed around it. */
const PROSE_WEIGHT = 600;

/** `both` is a detail page whose links are needed too. */
export type Role = 'list' | 'detail' | 'both';

export interface ClassifiedShape extends Shape {
  role: Role;
  paging: boolean;
}

/** The shapes that a crawl needs. */
export function classifyShapes(survey: Survey): ClassifiedShape[] {
  const site = new SiteView(survey);
  const seen = new Map(site.shapes.map((shape) => [shape, site.roleBySample(shape)]));
  const classified = site.shapes.flatMap((shape) => {
    const role = site.isAlias(shape) ? undefined : (seen.get(shape) ?? site.roleUnseen(shape, seen));
    return role ? [{ ...shape, role, paging: site.isPaging(shape) }] : [];
  });
  const laterPages = site.laterPagesOf(classified.filter(({ role }) => role === 'both'));
  for (const shape of classified) {
    const isLaterPage = shape.paging && shape.urls.some((url) => laterPages.has(url));
    if (isLaterPage || (shape.role === 'list' && isTooManyForLists(shape))) shape.role = 'both';
  }
  const lists = classified.filter((shape) => shape.role === 'list' && site.isInside(shape));
  const details = site.wantedDetails(
    classified.filter(({ role }) => role !== 'list'),
    lists,
  );
  // Lists that have no further pages were seen whole, so what they leave out can be reached only through details.
  if (!lists.some(({ paging }) => paging)) {
    for (const shape of details) if (shape.parts.some(isWild) && site.hasUnlisted(shape, details)) shape.role = 'both';
  }
  return [...details, ...lists.filter((shape) => !site.isOnlySeed(shape))];
}

/** Whether the user gave one of the pages that they want, and not a list of them. */
export function startsAtDetail(survey: Survey): boolean {
  const [shape] = groupByShape([survey.start.url]);
  return shape.parts.some(varies) && !isListLike(shape) && new SiteView(survey).roleOfStart() === 'detail';
}

class SiteView {
  readonly shapes: Shape[];
  private readonly shapeAt = new Map<string, Shape>();
  private readonly frame = new Set<string>();

  constructor(private readonly survey: Survey) {
    this.shapes = survey.shapes();
    for (const shape of this.shapes) for (const url of shape.urls) this.shapeAt.set(url, shape);
    const uses = new Map<string, number>();
    for (const { pieces } of survey.pages.values()) {
      for (const key of new Set(pieces.map(keyOf))) uses.set(key, (uses.get(key) ?? 0) + 1);
    }
    const least = Math.max(LEAST_FRAME_PAGES, survey.pages.size * FRAME_SHARE);
    for (const [key, count] of uses) if (count >= least) this.frame.add(key);
  }

  isInside({ urls }: Shape): boolean {
    return urls.some((url) => this.survey.links.get(url)?.inside);
  }

  /** A seed is followed without a rule. */
  isOnlySeed({ urls, parts }: Shape): boolean {
    return urls.length === 1 && this.survey.pages.get(urls[0]) === this.survey.start && !parts.some(varies);
  }

  /** Most of its URLs are reached by a page number or a "next", and not by a headline. */
  isPaging({ urls, parts }: Shape): boolean {
    const paged = urls.filter((url) => {
      const anchors = this.survey.links.get(url)?.anchors ?? [];
      return anchors.some(({ paging }) => paging) && !anchors.some(isHeadline);
    });
    return parts.some(varies) && paged.length * 2 >= urls.length;
  }

  /** Its pages say that they are others, which the site links to by their headlines. */
  isAlias(shape: Shape): boolean {
    const pages = this.pagesOf(shape);
    const isAlias = ({ canonical = '' }: PageDigest): boolean =>
      this.shapeAt.get(canonical) !== shape && this.survey.links.get(canonical)?.anchors.some(isHeadline) === true;
    return (
      pages.length > 0 &&
      pages.every(isAlias) &&
      !this.isPaging(shape) &&
      !this.survey.anchorsTo(shape).some(isHeadline)
    );
  }

  roleOfStart(): Role | undefined {
    const { start } = this.survey;
    const shape = this.shapeAt.get(start.url);
    return shape && this.roleOfPage(start, shape);
  }

  roleBySample(shape: Shape): Role | undefined {
    const pages = this.pagesOf(shape);
    if (pages.length === 0) return undefined;
    if (pages[0] === this.survey.start && shape.urls.length === 1) return 'list';
    const roles = pages.map((page) => this.roleOfPage(page, shape));
    // A month with one story, which every sidebar shows too, does not look like a list.
    const isNamedList = isListLike(shape) && !this.survey.anchorsTo(shape).some(isHeadline);
    if (isNamedList ? roles.includes('list') : roles.every((role) => role === 'list')) return 'list';
    const needsLinks = roles.some((role) => role !== 'detail') || this.laterPagesOf([shape]).size > 0;
    return needsLinks ? 'both' : 'detail';
  }

  /** For a shape that there was no time for. One that was asked for and gave no page has no role. */
  roleUnseen(shape: Shape, seen: Map<Shape, Role | undefined>): Role | undefined {
    if (shape.urls.some((url) => this.survey.asked.has(url))) return undefined;
    const siblings = new Set([...seen].flatMap(([other, role]) => (role && areSiblings(shape, other) ? [role] : [])));
    const headlined = this.survey.anchorsTo(shape).some(isHeadline);
    if (siblings.size > 0 && !siblings.has('list')) return siblings.has('both') ? 'both' : 'detail';
    if (this.isPaging(shape) || (siblings.has('list') && (siblings.size === 1 || !headlined))) return 'list';
    return headlined && shape.urls.length >= LEAST_ENTRIES ? 'detail' : undefined;
  }

  /** Those that the lists are about, as against the odd page and what only the frame links to. */
  wantedDetails(details: ClassifiedShape[], lists: Shape[]): ClassifiedShape[] {
    const sources = [
      this.survey.start,
      ...[...lists, ...details.filter(({ role }) => role === 'both')].flatMap((shape) => this.pagesOf(shape)),
    ];
    const listed = new Set(sources.flatMap((page) => this.ownAnchors(page)).map(({ url }) => url));
    const kinds = details.filter(({ parts }) => parts.some(varies));
    const wanted = kinds.filter(({ urls }) => urls.some((url) => listed.has(url)));
    const main = wanted.filter(({ urls }) => urls.length > 1);
    if (main.length > 0)
      return wanted.filter((shape) => main.some((other) => other === shape || areSiblings(shape, other)));
    return [wanted, kinds, details].find(({ length }) => length > 0) ?? [];
  }

  /** The further pages of the shapes' threads or articles. */
  laterPagesOf(shapes: Shape[]): Set<string> {
    const isLaterPage = ({ paging, text, url }: Anchor, page: PageDigest): boolean =>
      paging && isPageNumberText(text) && this.shapeAt.has(url) && sharesNumber(url, page.url);
    const pages = shapes.flatMap((shape) => this.pagesOf(shape));
    return new Set(
      pages.flatMap((page) => page.anchors.filter((anchor) => isLaterPage(anchor, page))).map(({ url }) => url),
    );
  }

  /** Whether several of the shape's pages are linked from `details` alone. */
  hasUnlisted({ urls }: Shape, details: Shape[]): boolean {
    const detailPages = new Set(details.flatMap((shape) => this.pagesOf(shape)));
    const others = [...this.survey.pages.values()].filter((page) => !detailPages.has(page));
    const listed = new Set(others.flatMap(({ anchors }) => anchors.map(({ url }) => url)));
    return urls.filter((url) => !listed.has(url)).length >= LEAST_ENTRIES;
  }

  private roleOfPage(page: PageDigest, shape: Shape): Role {
    const entries = this.ownAnchors(page).filter(({ entry, paging, url }) => entry && !paging && this.shapeAt.has(url));
    const isForeign = (other: Shape): boolean => other !== shape && (!areSiblings(other, shape) || isListLike(shape));
    const foreign = entries.filter(({ url }) => isForeign(this.shapeAt.get(url) as Shape));
    const count = new Set(foreign.map(({ url }) => url)).size;
    const isListLikely = this.isPaging(shape) || isListLike(shape);
    if (isListLikely && count > 0 && !this.survey.anchorsTo(shape).some(isHeadline)) return 'list';
    // Some lists show each story whole.
    const teasers = foreign.filter(({ heading, url }) => heading && this.outnumbers(url, shape));
    if (teasers.length >= LEAST_ENTRIES && !this.survey.anchorsTo(shape).some(({ heading }) => heading)) return 'list';
    // A page with no others of its kind is worth more for its links than for its text.
    if (entries.length >= LEAST_ENTRIES && !shape.parts.some(varies)) return 'list';

    const { longest, total } = this.runsOf(page, new Set(entries));
    if (longest >= PROSE_WEIGHT || longest * 2 >= total) {
      return isListLikely && count >= LEAST_ENTRIES ? 'list' : 'detail';
    }
    const leadsToMore = foreign.some((anchor) => isHeadline(anchor) && this.outnumbers(anchor.url, shape));
    if (count * 2 < entries.length || (count < LEAST_ENTRIES && !leadsToMore)) return 'detail';
    // A page of reference has many entries too, but they are a small part of it.
    const entryWeight = foreign.reduce((sum, { text }) => sum + weightOf(text), 0);
    return isListLikely || entryWeight >= total * LEAST_ENTRY_SHARE ? 'list' : 'both';
  }

  private outnumbers(url: string, shape: Shape): boolean {
    return (this.shapeAt.get(url) as Shape).urls.length > shape.urls.length;
  }

  /** The weight of the page's own text, and of the longest stretch of it that no entry breaks. */
  private runsOf({ pieces }: PageDigest, entries: Set<Anchor>): { longest: number; total: number } {
    let [run, longest, total] = [0, 0, 0];
    for (const piece of pieces.filter((each) => !this.frame.has(keyOf(each)))) {
      const weight = weightOf(typeof piece === 'string' ? piece : piece.text);
      run = typeof piece !== 'string' && entries.has(piece) ? 0 : run + weight;
      longest = Math.max(longest, run);
      total += weight;
    }
    return { longest, total };
  }

  private ownAnchors({ anchors }: PageDigest): Anchor[] {
    return anchors.filter((anchor) => !this.frame.has(keyOf(anchor)));
  }

  private pagesOf({ urls }: Shape): PageDigest[] {
    return urls.flatMap((url) => this.survey.pages.get(url) ?? []);
  }
}

function keyOf(piece: string | Anchor): string {
  return typeof piece === 'string' ? piece : `${piece.url} ${piece.text}`;
}

/** To store a list by mistake costs less than to pass over so many pages. */
function isTooManyForLists(shape: ClassifiedShape): boolean {
  return shape.urls.length > MOST_NAMED_LISTS && shape.parts.some(isWild) && !shape.paging && !isListLike(shape);
}

export function isListLike({ parts, urls }: Shape): boolean {
  if (urls.every(isPeriod)) return true;
  return parts.slice(1).some(({ lead, source }) => namesList(lead) || namesList(source.replaceAll('\\d+', '0')));
}

/** The pages of one thread share everything up to its id, and the id too. */
function sharesNumber(url: string, other: string): boolean {
  const stemOf = (address: string): string | undefined => /^\w+:\/\/[^/]+(\D*\d+|[^.?]*)/.exec(address)?.[1];
  return url.startsWith(other) || stemOf(url) === stemOf(other);
}

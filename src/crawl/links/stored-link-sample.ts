// The Java program followed the links of STORE pages, and some tasks rely on it. A sample of those links shows
// whether this task is one of them.
import type { Frontier } from '../../frontier/frontier.js';
import type { Admission } from './admission.js';

const FIRST_PAGES = 50;
/** After the first pages, one in this many. */
const STRIDE = 50;
const MAX_URLS = 10_000;
const MAX_EXAMPLES = 3;

export class StoredLinkSample {
  private pages = 0;
  private readonly urls = new Set<string>();

  constructor(
    private readonly maxDepth: number,
    private readonly admission: Admission,
    private readonly frontier: Frontier,
  ) {}

  /** Whether to look at the links of the next STORE page, which lies at `depth`. */
  wants(depth: number): boolean {
    if (depth + 1 >= this.maxDepth || this.urls.size >= MAX_URLS) return false;
    return ++this.pages <= FIRST_PAGES || this.pages % STRIDE === 0;
  }

  add(urls: string[]): void {
    for (const url of urls) if (this.isMissed(url)) this.urls.add(url);
  }

  /** What to tell the user once the crawl has finished, if anything. */
  note(): string | undefined {
    const missed = [...this.urls].filter((url) => this.isMissed(url));
    if (missed.length === 0) return undefined;
    return (
      `STORE pages link to pages that the rules would store and the crawl never reached (at least ${missed.length}), ` +
      `such as ${missed.slice(0, MAX_EXAMPLES).join(' , ')} . To follow the links of stored pages, use FOLLOW_STORE or ` +
      'set followStoredLinks to true. Setting it to false silences this note.'
    );
  }

  private isMissed(url: string): boolean {
    const visit = { url };
    const plan = this.admission.plan(visit);
    if (!('store' in plan) || !plan.store) return false;
    return !this.frontier.has(this.admission.keyOf(visit), Infinity) && !this.admission.remembers(visit);
  }
}

// What is selected of a job's rows or changes, and the page of them that the server last gave.
import type { Listing } from '../../data-routes.js';
import { failureOf, LatestRequest, path, send } from '../api.js';
import { redraw } from '../live.js';

export const PAGE_SIZE = 50;

export class DataBrowser<Answer extends Listing = Listing> {
  /** As the API takes it. It is kept in the address, for reloads and links. */
  readonly query: URLSearchParams;
  listing?: Answer;
  failure?: string;
  /** The listing is of an earlier selection. */
  busy = false;
  isAsking = false;
  private readonly asking = new LatestRequest();

  constructor(
    readonly job: string,
    readonly kind: 'rows' | 'changes',
    query = '',
  ) {
    this.query = new URLSearchParams(query);
  }

  get offset(): number {
    return Number(this.query.get('offset')) || 0;
  }

  get isNarrowed(): boolean {
    return this.query.has('search') || this.query.has('where');
  }

  route(suffix: string, more: Record<string, string | number | boolean>): string {
    const query = new URLSearchParams(this.query);
    query.set('timeZone', Intl.DateTimeFormat().resolvedOptions().timeZone);
    for (const [name, value] of Object.entries(more)) query.set(name, String(value));
    return `${path`/jobs/${this.job}/${this.kind}`}${suffix}?${query}`;
  }

  /** It goes back to the first page, unless `changes` has an offset. */
  select(changes: Record<string, string | string[] | undefined>): Promise<void> {
    for (const [name, given] of Object.entries({ offset: undefined, ...changes })) {
      this.query.delete(name);
      for (const value of [given || []].flat()) this.query.append(name, value);
    }
    const home = path`#/jobs/${this.job}/${this.kind}`;
    history.replaceState(null, '', this.query.size > 0 ? home + path`/${String(this.query)}` : home);
    this.busy = true;
    redraw();
    return this.fetch({ wait: 0 });
  }

  async fetch(more: { wait: number; refresh?: boolean }): Promise<void> {
    const signal = this.asking.begin();
    this.isAsking = true;
    const route = this.route('', { ...more, limit: PAGE_SIZE });
    const answer = await send<Answer>('GET', route, undefined, signal).catch((error: Error) => error);
    if (signal.aborted) return;
    this.busy = this.isAsking = false;
    this.failure = answer instanceof Error ? failureOf(answer).failure : answer.failure;
    if (!(answer instanceof Error)) this.listing = answer;
    redraw();
    if (answer instanceof Error) return;
    if (this.offset > 0 && this.offset >= (answer.total ?? Number.POSITIVE_INFINITY)) void this.select({});
    else if (answer.reading) void this.fetch({ wait: 1 });
  }

  leave(): void {
    this.asking.abort();
  }
}

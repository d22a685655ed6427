// Shows what the task in the form would make of one page.
import type { Trial } from '../../../authoring/try-page.js';
import type { JobInput } from '../../../jobs/job-input.js';
import type { Answer, Result } from '../../authoring/orders.js';
import { failureOf, LatestRequest, path, send } from '../api.js';
import { type Child, h, update } from '../dom.js';
import { count } from '../format.js';
import { failureBanner } from '../parts/failure.js';
import { card, empty, note, urlText, waiting } from '../parts/layout.js';
import { fieldValue } from '../parts/rows.js';
import { badge } from '../parts/status.js';
import { type Phrase, t } from '../words.js';

const MOST_ROWS = 5;
const MOST_LINKS = 100;

type Verdict = Trial['links'][number];

const ACTIONS: Record<Verdict['action'], Phrase> = {
  STORE: 'Would be stored',
  FOLLOW_STORE: 'Would be stored and followed',
  FOLLOW: 'Would be followed',
  SEEN: 'Known already',
  AVOID: 'Would be left alone',
};

export class TrialCard {
  readonly element: Child;
  readonly url: HTMLInputElement;
  private readonly result = h('div', { 'aria-live': 'polite' });
  /** The task and values that the result, or the trial under way, is for. */
  private tried?: string;
  private readonly trial = new LatestRequest();

  constructor(
    private readonly draft: () => JobInput,
    value?: string,
  ) {
    const label = t('URL to try');
    this.url = h('input', { type: 'url', value, required: true, placeholder: 'https://', 'aria-label': label });
    update(
      this.result,
      empty(t('Nothing tried yet'), t('The page is fetched once with this task. Nothing is stored.')),
    );
    const form = h('form', { class: 'padded line', onsubmit: () => this.run() }, this.url, h('button', {}, t('Try')));
    this.element = card(t('Try a URL'), [form, this.result]);
  }

  /** A result for another task would mislead. */
  taskChanged(): void {
    if (this.tried === undefined || this.tried === this.subject()) return;
    this.tried = undefined;
    this.trial.abort();
    update(this.result, empty(t('The task has changed'), t('Try the URL again to see what it makes of the page now.')));
  }

  private subject(): string {
    const { task, define } = this.draft();
    return JSON.stringify([task, define]);
  }

  private async run(): Promise<void> {
    const signal = this.trial.begin();
    this.tried = this.subject();
    update(this.result, waiting(t('Fetching the page')));
    const route = path`/try?url=${this.url.value.trim()}`;
    const answer = await send<Answer<Result<'try'>>>('POST', route, this.draft(), signal).catch(failureOf);
    if (signal.aborted) return;
    update(
      this.result,
      h('div', { class: 'trial' }, 'trial' in answer ? drawTrial(answer.trial) : failureBanner(answer.failure)),
    );
  }
}

const problem = (text: string): Child => h('p', { class: 'banner bad' }, text);

function drawTrial({ url, verdict, followsLinks, links, extraction }: Trial): Child {
  return [
    h(
      'div',
      {},
      verdict && badge(verdict.action === 'AVOID' ? 'warn' : 'ok', t(ACTIONS[verdict.action])),
      note(urlText(url)),
      verdict && note(verdict.reason),
    ),
    extraction &&
      (verdict && !verdict.action.endsWith('STORE')
        ? h('p', { class: 'banner warn' }, t('The crawl does not store this page, so it gives no rows.'))
        : [extraction, ...(extraction.also ?? [])].map(drawExtraction)),
    links.length > 0 && drawLinks(links, followsLinks),
  ];
}

function drawExtraction({ rows, hints, passedOver, failure, rule }: NonNullable<Trial['extraction']>): Child {
  const record = (values: Record<string, unknown>): Child =>
    h(
      'dl',
      { class: 'record' },
      Object.entries(values).map(([name, value]) => [h('dt', {}, name), h('dd', {}, fieldValue(value))]),
    );
  const unsuited = rule === undefined && !failure && passedOver.length === 0;
  const advice = [
    ...(unsuited ? [t('No extraction rule suits the page')] : []),
    ...hints.map(({ field, message }) => (field ? `${field}: ${message}` : message)),
    ...passedOver.map(({ message }) => message),
  ];
  return [
    h('h3', {}, t('{count} {row|rows}', { count: rows.length })),
    failure && problem(failure),
    rows.slice(0, MOST_ROWS).map(record),
    rows.length > MOST_ROWS && note(t('{count} more', { count: rows.length - MOST_ROWS })),
    advice.map((text) => h('p', { class: 'banner warn' }, text)),
  ];
}

function drawLinks(links: Verdict[], followed: boolean): Child {
  const groups = Object.entries(ACTIONS).map(([action, label]) => {
    const group = links.filter((link) => link.action === action);
    const items = group.slice(0, MOST_LINKS).map(({ url, reason }) => h('li', {}, urlText(url), note(reason)));
    return (
      group.length > 0 &&
      h('details', {}, h('summary', {}, t(label), h('b', {}, count(group.length))), h('ul', {}, items))
    );
  });
  return [
    h('h3', {}, t('{count} {link|links}', { count: links.length })),
    !followed && note(t('The crawl would not follow the links of this page.')),
    h('div', { class: 'reasons' }, groups),
  ];
}

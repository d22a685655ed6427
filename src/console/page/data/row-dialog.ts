// One row, whole, beside the archived page that it came from.
import type { InertPage } from '../../../authoring/point/inert-page.js';
import type { PageAnswer } from '../../data-routes.js';
import { failureOf, LatestRequest, path, send } from '../api.js';
import { h, update } from '../dom.js';
import { exactMoment, readableUrl } from '../format.js';
import { TONES } from '../parts/chart.js';
import { checkbox, iconButton } from '../parts/inputs.js';
import { empty, note, urlText, waiting } from '../parts/layout.js';
import { fieldValue } from '../parts/rows.js';
import { PageFrame } from '../point/page-frame.js';
import { t } from '../words.js';
import { textOf } from './text.js';

/** A shorter text is a part of a value only by chance. */
const MIN_PART = 15;
const SHORT = 200;

export interface ShownRow {
  title: string;
  values: Record<string, unknown>;
  page?: string;
  /** Later copies of its page are passed over. */
  until?: number;
}

/** Whether the site is asked for its style sheets. It holds until the console is reloaded. */
let styled = false;

export class RowDialog {
  private readonly closed = new AbortController();
  private readonly frame = new PageFrame(undefined, this.closed.signal);
  private readonly slots = {
    top: h('header'),
    fields: h('dl', { tabindex: 0 }),
    about: h('header'),
    status: h('div', { class: 'frame-status' }),
  };
  private readonly dialog: HTMLDialogElement;
  private readonly asking = new LatestRequest();

  constructor(
    private readonly job: string,
    private readonly rows: ShownRow[],
    private at: number,
  ) {
    const { top, fields, about, status } = this.slots;
    const page = h(
      'section',
      { 'aria-label': t('Archived page') },
      about,
      h('div', { class: 'frame' }, this.frame.element, status),
    );
    const onclick = ({ target }: Event): unknown => target === this.dialog && this.close();
    this.dialog = h('dialog', { class: 'card row-dialog', onclick }, top, h('div', {}, fields, page));
    this.dialog.addEventListener('close', () => this.close());
    document.body.append(this.dialog);
    void this.show();
    this.dialog.showModal();
  }

  close(): void {
    this.asking.abort();
    this.closed.abort();
    this.dialog.close();
    this.dialog.remove();
  }

  private async show(): Promise<void> {
    const { rows, at, slots } = this;
    const { title, values, page, until } = rows[at];
    const step = (by: number) => (): void => {
      this.at += by;
      void this.show();
    };
    const close = iconButton('Close', 'close', () => this.close());
    this.dialog.ariaLabel = title;
    update(slots.top, [
      h('h2', {}, title),
      h(
        'div',
        { class: 'actions' },
        iconButton('Previous row', 'previous', step(-1), at > 0),
        iconButton('Next row', 'next', step(1), at < rows.length - 1),
        Object.assign(close, { autofocus: true }),
      ),
    ]);
    const signal = this.asking.begin();
    let answer: PageAnswer = page
      ? { searching: true }
      : { failure: t('Its sink does not note the page, and it holds no URL.') };
    this.draw(values, answer);
    while ('searching' in answer && !signal.aborted) {
      const route =
        path`/jobs/${this.job}/pages/${page ?? ''}?styles=${String(styled)}` + (until ? `&until=${until}` : '');
      answer = await send<PageAnswer>('GET', route, undefined, signal).catch(failureOf);
    }
    if (!signal.aborted) this.draw(values, answer);
  }

  private draw(values: ShownRow['values'], answer: PageAnswer): void {
    const { slots, frame } = this;
    const found = 'url' in answer ? answer : undefined;
    const held = Object.values(values).map((value) => (found?.page ? holdersOf(value, found.page) : []));
    // A title that the text repeats is still the title.
    const marks = held.map((own) =>
      own.filter((id) => !held.some((other) => other.length < own.length && other.includes(id))),
    );
    update(
      slots.fields,
      Object.entries(values).map(([name, value], at) =>
        h(
          'div',
          { 'data-key': name },
          h(
            'dt',
            {},
            name,
            marks[at].length > 0 && h('i', { class: TONES[at % TONES.length], title: t('Marked on the page') }),
          ),
          h('dd', {}, textOf(value).length > SHORT ? textOf(value) : fieldValue(value)),
        ),
      ),
    );
    const onchange = (): void => {
      styled = !styled;
      void this.show();
    };
    update(slots.about, [
      h(
        'div',
        { class: 'grow' },
        found ? urlText(readableUrl(found.url)) : t('Archived page'),
        found?.fetchedAt && note(t('As archived on {time}', { time: exactMoment(found.fetchedAt) })),
      ),
      checkbox(t("Fetch the site's styles"), styled, onchange),
    ]);
    update(slots.status, [
      'searching' in answer && waiting(t('Looking in the archives…')),
      'failure' in answer && empty(t('The page cannot be shown'), answer.failure),
      found?.text !== undefined && h('pre', { tabindex: 0 }, found.text),
    ]);
    frame.element.inert = !found?.page;
    if (!found?.page) return;
    frame.show(found.page, styled);
    frame.mark(marks);
  }
}

/** The elements whose text is the value, or a paragraph of it. */
function holdersOf(value: unknown, { nodes }: InertPage): number[] {
  const tidy = (text: string): string => text.replace(/\s+/g, ' ').trim();
  const wanted = [value].flat().map((item) => tidy(textOf(item)));
  return nodes.flatMap((node) => {
    const text = 'text' in node ? tidy(node.text) : '';
    const isHeld = (whole: string): boolean =>
      whole === text || (whole.length > SHORT / 2 && text.length >= MIN_PART && whole.includes(text));
    return text !== '' && wanted.some(isHeld) ? node.parent : [];
  });
}

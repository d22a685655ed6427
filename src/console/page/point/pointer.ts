// Pointing at fields: a fetched page, the fields that were picked on it, and the rows that they give on its siblings.
import type { InertPage } from '../../../authoring/point/inert-page.js';
import type { JobInput } from '../../../jobs/job-input.js';
import type { Answer, Result } from '../../authoring/orders.js';
import type { SampleView } from '../../draft-routes.js';
import { failureOf, path, send } from '../api.js';
import { type Child, h, typedIn, update } from '../dom.js';
import { readableUrl } from '../format.js';
import { toast } from '../live.js';
import { failureBanner } from '../parts/failure.js';
import { checkbox, type SelectOption, select } from '../parts/inputs.js';
import { button, card, empty, heading, note, waiting } from '../parts/layout.js';
import { pageRows, rowCount } from '../parts/page-rows.js';
import { t } from '../words.js';
import { fieldList, nameFault, type Picked } from './field-list.js';
import { PageFrame } from './page-frame.js';

const TYPING_PAUSE_MS = 500;

export type Learned = Result<'learn'>;

/** Shows itself in place of `behind`, and gives what was learned, or undefined if it was cancelled. */
export class Pointer {
  readonly closed: Promise<Learned | undefined>;
  private readonly life = new AbortController();
  private readonly frame = new PageFrame((element, part) => this.pick(element, part), this.life.signal);
  private readonly status = h('div', { class: 'frame-status' });
  private readonly fields = h('aside');
  private readonly rows = h('div', { class: 'checked' });
  private readonly element: HTMLElement;
  private readonly pages = new Map<number, Promise<Answer<InertPage>>>();
  private page = 0;
  private styled = true;
  private keep = true;
  private picks: Picked[] = [];
  private keys = 0;
  private learned?: Learned;
  private failure?: string;
  /** Set from a change until its answer. */
  private learning?: { abort: AbortController; answer: Promise<unknown> };
  private resolve: (learned?: Learned) => void = () => {};

  constructor(
    private readonly job: JobInput,
    private readonly sample: SampleView,
    private readonly behind: HTMLElement,
  ) {
    this.closed = new Promise((resolve) => {
      this.resolve = resolve;
    });
    const cancel = (): void => {
      if (!this.hasPicks() || confirm(t('Leave without saving your changes?'))) this.close();
    };
    this.element = h(
      'div',
      { class: 'pointer' },
      heading(
        t('Point at fields'),
        t('Click a value on the page, and name it. A repeated item gives the whole list.'),
        button(t('Cancel'), cancel),
        button(t('Use these fields'), () => this.use(), 'primary'),
      ),
      h(
        'section',
        { class: 'card stage', 'aria-label': t('The page') },
        this.toolbar(),
        h('div', { class: 'frame' }, this.frame.element, this.status, this.frame.spoken),
        h(
          'footer',
          {},
          t('Drag over a part of a text to take only that. By keyboard: ↑ ↓ move, ← → widen and narrow, Enter picks.'),
        ),
      ),
      this.fields,
      this.rows,
    );
    behind.hidden = true;
    behind.after(this.element);
    scrollTo(0, 0);
    this.element.querySelector('select')?.focus({ preventScroll: true });
    this.draw();
    this.open();
  }

  hasPicks(): boolean {
    return this.picks.length > 0 && !this.life.signal.aborted;
  }

  close(learned?: Learned): void {
    this.life.abort();
    this.learning?.abort.abort();
    this.element.remove();
    this.behind.hidden = false;
    this.resolve(learned);
  }

  private toolbar(): Child {
    const turn = (event: Event): void => {
      this.page = Number(typedIn(event));
      this.open();
    };
    const restyle = (): void => {
      this.styled = !this.styled;
      this.open();
    };
    const pages = this.sample.pages.map(({ url }, at): SelectOption => [at, readableUrl(url)]);
    const chooser = select({ class: 'grow', 'aria-label': t('Page'), onchange: turn }, pages);
    return h('header', {}, chooser, checkbox(t("The site's styles"), true, restyle));
  }

  private async open(): Promise<void> {
    const { page, sample, job, life } = this;
    update(this.status, waiting(t('Opening the page')));
    const loading =
      this.pages.get(page) ??
      send<Answer<InertPage>>('POST', path`/samples/${sample.id}/show`, { ...job, page }, life.signal).catch(failureOf);
    this.pages.set(page, loading);
    const found = await loading;
    if ('failure' in found) this.pages.delete(page);
    if (page !== this.page) return;
    update(this.status, 'failure' in found && failureBanner(found.failure));
    if (!('failure' in found)) this.frame.show(found, this.styled);
    this.draw();
  }

  private pick(element: number, text?: string): void {
    // One that has no name yet was a miss.
    const kept = this.picks.filter(({ name }) => name !== '');
    const quote = text ?? this.frame.textOf(element);
    this.picks = [...kept, { key: ++this.keys, name: '', page: this.page, element, text, quote }];
    this.draw();
    this.fields.querySelector<HTMLElement>('li:last-child input')?.focus();
  }

  private namedPicks(): Picked[] {
    return this.picks.filter((pick) => !nameFault(pick, this.picks));
  }

  private changed(pauseMs = 0): void {
    this.learning?.abort.abort();
    const abort = new AbortController();
    const picks = this.namedPicks().map(({ key: _, quote: __, ...pick }) => pick);
    const learn = async (): Promise<void> => {
      await new Promise((resolve) => setTimeout(resolve, pauseMs));
      const body = { ...this.job, picks, keep: this.keep };
      const route = path`/samples/${this.sample.id}/learn`;
      const learned =
        picks.length > 0 ? await send<Answer<Learned>>('POST', route, body, abort.signal).catch(failureOf) : undefined;
      if (abort.signal.aborted) return;
      this.failure = learned && 'failure' in learned ? learned.failure : undefined;
      this.learned = learned && 'failure' in learned ? undefined : learned;
      this.learning = undefined;
      this.draw();
    };
    this.learning = { abort, answer: learn() };
    this.draw();
  }

  private async use(): Promise<void> {
    if (this.failure) this.changed();
    while (this.learning && !this.life.signal.aborted) await this.learning.answer;
    const { learned } = this;
    const isFound = (pick: Picked): boolean =>
      !nameFault(pick, this.picks) && Boolean(learned?.places.some(({ name }) => name === pick.name));
    if (this.picks.length === 0) toast(t('Click a value on the page first.'));
    else if (!this.picks.every(isFound))
      toast(t('Each field needs a name and a value. Fix or remove those that lack one.'));
    else if (learned?.task === undefined) toast(t('Copy the fields below into the task.'));
    else this.close(learned);
  }

  private draw(): void {
    const { learned } = this;
    const placesOf = ({ name, page, element }: Picked): number[] =>
      page !== this.page ? [] : (learned?.places.find((places) => places.name === name)?.elements ?? [element]);
    this.frame.mark(this.picks.map(placesOf));
    update(this.fields, card(t('Fields to take'), [this.drawFields(learned), this.drawKeep(learned)]));
    this.rows.ariaBusy = this.learning ? 'true' : null;
    update(this.rows, [
      this.failure && failureBanner(this.failure),
      learned &&
        learned.task === undefined &&
        card(
          t('Copy the fields below into the task.'),
          h('pre', { class: 'source', tabindex: 0 }, JSON.stringify(learned.fields, null, 2)),
        ),
      learned?.fields && card(t('Checked on these pages'), pageRows(learned.pages), note(rowCount(learned.pages))),
    ]);
  }

  private drawFields(learned?: Learned): Child {
    if (this.picks.length === 0)
      return empty(t('No field yet'), t('Click the title, the date or whatever else you want in each row.'));
    const change = (pick: Picked, change: Partial<Picked>): void => {
      Object.assign(pick, change);
      this.changed('name' in change ? TYPING_PAUSE_MS : 0);
    };
    return fieldList({
      picks: this.picks,
      learned: this.learning ? undefined : learned,
      change,
      widener: (pick) => {
        const element =
          pick.page !== this.page ? undefined : pick.text ? pick.element : this.frame.parentOf(pick.element);
        return element
          ? () => change(pick, { element, text: undefined, quote: this.frame.textOf(element) })
          : undefined;
      },
      remove: (pick) => {
        this.picks = this.picks.filter((other) => other !== pick);
        this.changed();
      },
      named: () => this.frame.focus(),
    });
  }

  private drawKeep(learned?: Learned): Child {
    const onchange = (): void => {
      this.keep = !this.keep;
      this.changed();
    };
    if (!learned?.existing.length || learned.fields?._type)
      return learned && h('footer', {}, t('These take the place of the fields that the rows had.'));
    const label = t("Keep the task's fields: {names}", { names: learned.existing.join(', ') });
    return h('footer', {}, checkbox(label, this.keep, onchange));
  }
}

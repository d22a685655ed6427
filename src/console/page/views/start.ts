// From a URL to a job: sample the site, tick what to keep, see the rows, and only then save.

import type { ProcessorName } from '../../../authoring/point/sink-keys.js';
import type { JobView } from '../../../jobs/queries.js';
import type { Answer, Result } from '../../authoring/orders.js';
import type { PageGroup, SiteDraft } from '../../authoring/site-draft.js';
import type { SampleView } from '../../draft-routes.js';
import { failureOf, getJobs, LatestRequest, path, send } from '../api.js';
import { type Child, h, update } from '../dom.js';
import { toast, type View } from '../live.js';
import { failureBanner } from '../parts/failure.js';
import { button, card, empty, heading, linkButton, note, waiting } from '../parts/layout.js';
import { pageRows, rowCount } from '../parts/page-rows.js';
import { Pointer } from '../point/pointer.js';
import { groupList, previewUrls } from '../start/groups.js';
import { Saving } from '../start/saving.js';
import { urlsIn } from '../start/typed-urls.js';
import { type Phrase, t } from '../words.js';

/** Time to tick another group before the site is asked for more pages. */
const TICKING_PAUSE_MS = 600;

const READERS: [ProcessorName, Phrase][] = [
  ['article', 'Each article'],
  ['thread', 'Each post of a thread'],
  ['items', 'Each entry of a list'],
];

export function startView(): View {
  let start: Start | undefined;
  return {
    title: t('Add a job'),
    still: true,
    hasUnsavedWork: () => start?.hasDraft() ?? false,
    leave: () => start?.leave(),
    async load() {
      start = new Start(await getJobs());
      const { element, address } = start;
      setTimeout(() => address.focus());
      return () => element;
    },
  };
}

class Start {
  readonly element: HTMLElement;
  readonly address = h('textarea', {
    rows: 1,
    required: true,
    placeholder: 'https://',
    'aria-label': t('Address of the site'),
    inputmode: 'url',
    spellcheck: 'false',
    autocapitalize: 'off',
  });
  private readonly status = h('div', { class: 'notice', 'aria-live': 'polite' });
  private readonly steps = h('div', { class: 'steps' });
  private readonly saving: Saving;
  private site?: SiteDraft;
  /** Undefined while its pages are being fetched. */
  private sample?: Answer<SampleView>;
  private pointer?: Pointer;
  private readonly request = new LatestRequest();
  /** Edits of the task's text take turns. */
  private edits: Promise<unknown> = Promise.resolve();
  private sites = 0;
  private isEdited = false;
  /** Undefined once fields have been pointed at. */
  private processor?: ProcessorName;

  constructor(jobs: JobView[]) {
    const form = h(
      'form',
      { class: 'padded address', onsubmit: () => this.look() },
      this.address,
      h('button', { class: 'primary' }, t('Look at the site')),
      note(t('A front page, a section or a list. For several sites, paste one address on each line.')),
    );
    this.address.onkeydown = (event): void => {
      if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      form.requestSubmit();
    };
    this.address.oninput = (): void => {
      this.address.rows = Math.min(8, this.address.value.split('\n').length);
    };
    this.saving = new Saving(jobs, async () => {
      await this.edits;
      if (this.site && keepsNothing(this.site)) return void toast(t('Tick the pages that hold what you want.'));
      return this.site;
    });
    this.element = h(
      'div',
      { class: 'start' },
      heading(
        t('Add a job'),
        t('Start from a URL. You see the rows before anything is saved.'),
        linkButton(t('Write the task yourself'), '#/add/task'),
      ),
      card(t('Where to start'), [form, this.status]),
      this.steps,
      this.saving.element,
    );
  }

  hasDraft(): boolean {
    return this.site !== undefined && !this.saving.isDone;
  }

  leave(): void {
    this.request.abort();
    this.pointer?.close();
  }

  private async look(): Promise<void> {
    const urls = urlsIn(this.address.value);
    if (urls.length === 0)
      return update(
        this.status,
        failureBanner(t('That is not a web address. Copy one from your browser, such as https://example.org/news/.')),
      );
    if (this.isEdited && !confirm(t('Start again, and lose the pages and fields that you chose?'))) return;
    const signal = this.request.begin();
    this.site = undefined;
    this.isEdited = false;
    this.draw();
    const stop = (): void => {
      this.request.abort();
      update(this.status, '');
      this.address.focus();
    };
    update(
      this.status,
      waiting(t('Sampling the site, a page at a time. This takes up to a minute.'), button(t('Cancel'), stop, 'quiet')),
    );
    const site = await send<Answer<SiteDraft>>('POST', '/init', { urls }, signal).catch(failureOf);
    if (signal.aborted) return;
    update(
      this.status,
      'failure' in site ? failureBanner(site.failure) : site.notes.map((text) => failureBanner(text, 'warn')),
    );
    if ('failure' in site) return;
    this.site = site;
    this.sites = urls.length;
    this.processor = 'article';
    this.saving.propose(site.name);
    await this.preview(site);
  }

  private async preview(site: SiteDraft, pauseMs = 0): Promise<void> {
    const signal = this.request.begin();
    const urls = previewUrls(site.groups);
    this.sample = undefined;
    this.draw();
    await new Promise((resolve) => setTimeout(resolve, pauseMs));
    await this.edits;
    if (keepsNothing(site)) return;
    const body = { task: site.task, define: site.define, urls };
    const sample = await send<Answer<SampleView>>('POST', '/samples', body, signal).catch(failureOf);
    if (signal.aborted) return;
    this.sample = sample;
    this.draw();
  }

  private tick(site: SiteDraft, group: PageGroup): void {
    group.kept = !group.kept;
    this.isEdited = true;
    const action = group.actions[group.kept ? 'kept' : 'left'];
    const edit = async (): Promise<void> => {
      const { task, define } = site;
      site.task = (
        await send<{ task: string }>('POST', '/rule', { task, define, pattern: group.pattern, action })
      ).task;
    };
    // A tick that the task did not take is taken back.
    const undo = (error: Error): void => {
      group.kept = action !== group.actions.kept;
      this.steps.replaceChildren();
      this.draw();
      toast(failureOf(error).failure);
    };
    this.edits = this.edits.then(edit).catch(undo);
    this.preview(site, TICKING_PAUSE_MS);
  }

  private async point(site: SiteDraft, sample: SampleView): Promise<void> {
    await this.edits;
    if (this.element.hidden) return;
    this.pointer = new Pointer({ task: site.task, define: site.define }, sample, this.element);
    const learned = await this.pointer.closed;
    if (learned?.task) {
      site.task = learned.task;
      this.processor = undefined;
      this.sample = { ...sample, pages: learned.pages };
      this.isEdited = true;
      this.draw();
    }
    this.steps.querySelector<HTMLElement>('.readers > :last-child')?.focus();
  }

  private read(site: SiteDraft, sample: SampleView, processor: ProcessorName): void {
    const edit = async (): Promise<void> => {
      if (!this.processor && !confirm(t('Replace the fields that you pointed at?'))) return;
      const body = { task: site.task, define: site.define, processor };
      const route = path`/samples/${sample.id}/processor`;
      const found = await send<Answer<Result<'processor'>>>('POST', route, body).catch(failureOf);
      if ('failure' in found) return toast(found.failure);
      site.task = found.task ?? site.task;
      this.processor = processor;
      if (this.sample && 'id' in this.sample && this.sample.id === sample.id)
        this.sample = { ...sample, pages: found.pages };
      this.draw();
    };
    this.edits = this.edits.then(edit);
  }

  private draw(): void {
    const { site, sample } = this;
    this.saving.element.hidden = !site;
    update(this.steps, site && this.drawSteps(site, sample));
  }

  private drawSteps(site: SiteDraft, sample?: Answer<SampleView>): Child {
    const found = sample && !('failure' in sample) ? sample : undefined;
    const again = button(t('Fetch them again'), () => this.preview(site), 'quiet');
    return [
      this.drawGroups(site),
      card(
        t('Rows'),
        keepsNothing(site)
          ? empty(t('No pages are kept'), t('Tick the pages that hold what you want.'))
          : [found && this.drawReaders(site, found), drawSample(sample)],
        found && note(rowCount(found.pages)),
        sample && again,
      ),
    ];
  }

  private drawGroups(site: SiteDraft): Child {
    if (site.groups.length > 0) {
      const list = groupList(site.groups, (group) => this.tick(site, group));
      return card(
        t('Pages to keep'),
        list,
        note(t('From a sample of {count} {page|pages}', { count: site.pagesSampled })),
      );
    }
    const text = t(
      "{count} sites. Each one's articles are found when the job runs, and found again when they move. The rows below are from the first three.",
      { count: this.sites },
    );
    return card(t('Pages to keep'), h('p', { class: 'padded muted' }, text));
  }

  private drawReaders(site: SiteDraft, sample: SampleView): Child {
    const choice = (label: Phrase, processor: ProcessorName | undefined, onclick: () => void): Child =>
      h('button', { type: 'button', 'aria-pressed': String(processor === this.processor), onclick }, t(label));
    return h(
      'div',
      { class: 'padded line readers', role: 'group', 'aria-label': t('A row for') },
      h('span', { class: 'muted' }, t('A row for')),
      READERS.map(([processor, label]) => choice(label, processor, () => this.read(site, sample, processor))),
      choice('Point at fields', undefined, () => this.point(site, sample)),
    );
  }
}

const keepsNothing = ({ groups }: SiteDraft): boolean => groups.length > 0 && !groups.some(({ kept }) => kept);

function drawSample(sample: Answer<SampleView> | undefined): Child {
  if (!sample) return waiting(t('Fetching a few pages'));
  const failures =
    'failure' in sample
      ? failureBanner(sample.failure)
      : sample.failures.map((failure) => failureBanner(failure, 'warn'));
  return [h('div', { class: 'notice' }, failures), 'pages' in sample && pageRows(sample.pages)];
}

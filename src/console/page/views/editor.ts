// Adds or changes a job. The form is drawn once, and only what is said about it is drawn again.
import type { JobInput } from '../../../jobs/job-input.js';
import type { JobDetail, JobView, RunDetail } from '../../../jobs/queries.js';
import type { Finding } from '../../../monitors/reading.js';
import type { Answer } from '../../authoring/orders.js';
import type { SampleView } from '../../draft-routes.js';
import type { Validation } from '../../validate.js';
import { ApiError, failureOf, get, getJobs, LatestRequest, path, send } from '../api.js';
import { type Child, h, update } from '../dom.js';
import type { CodeBox } from '../editor/code-box.js';
import type { SchemaNode } from '../editor/schema.js';
import { refusalOf, Verdict } from '../editor/verdict.js';
import { act, toast, type View } from '../live.js';
import { failureBanner } from '../parts/failure.js';
import { button, card, heading, linkButton, waiting } from '../parts/layout.js';
import { lineDiff } from '../parts/line-diff.js';
import { Pointer } from '../point/pointer.js';
import { t } from '../words.js';
import { findingsCard, findingsOf } from './drift.js';
import { advancedFields, draftOf, nameField, scheduleFields, upstreamFields } from './editor-fields.js';
import { TrialCard } from './trial.js';

const TYPING_PAUSE_MS = 300;

const EXAMPLE = `crawl:
  seeds:
    - https://example.org/news/
  rules:
    - store: .*/news/\\d+\\.html
  savers:
    - pages: pages
extract:
  rules:
    - table: news
      fields:
        title: text://h1
`;

/** `draft` is unsaved work that another view hands over. */
export function editorView(name?: string, draft?: JobInput): View {
  let editor: Editor | undefined;
  return {
    title: name === undefined ? t('Add a job') : t('Edit {name}', { name }),
    still: true,
    hasUnsavedWork: () => editor?.isChanged() ?? draft !== undefined,
    leave: () => editor?.leave(),
    async load() {
      const [{ CodeBox }, schema, jobs, job] = await Promise.all([
        import('../editor/code-box.js'),
        get<SchemaNode>('/schema'),
        getJobs(),
        name ? get<JobDetail>(path`/jobs/${name}`) : undefined,
      ]);
      const run = job?.lastRun && (await get<RunDetail>(`/runs/${job.lastRun.id}`));
      const codeBox = (text: string, changed: () => void): CodeBox => new CodeBox(text, schema, changed);
      editor = new Editor({ title: this.title, findings: findingsOf(run), jobs, job, draft, codeBox });
      const { element } = editor;
      return () => element;
    },
  };
}

interface EditorParts {
  title: string;
  findings: Finding[];
  jobs: JobView[];
  job?: JobDetail;
  draft?: JobInput;
  codeBox(text: string, changed: () => void): CodeBox;
}

class Editor {
  readonly element: HTMLElement;
  private readonly form: HTMLFormElement;
  private readonly code: CodeBox;
  private readonly trial: TrialCard;
  private readonly verdict = new Verdict((line) => this.code.goTo(line));
  private readonly conflict = h('div', { class: 'conflict', role: 'alert' });
  private readonly notice = h('div', { class: 'notice' });
  private readonly jobs: JobView[];
  private pointer?: Pointer;
  private readonly fetching = new LatestRequest();
  /** As it was last read or saved. */
  private job?: JobDetail;
  private saved?: string;
  private saving = false;
  private checks = 0;
  private timer?: number;

  constructor({ title, findings, jobs, job, draft, codeBox }: EditorParts) {
    this.jobs = jobs;
    this.job = job;
    const changed = (): void => {
      clearTimeout(this.timer);
      this.timer = window.setTimeout(() => this.check(), TYPING_PAUSE_MS);
      this.trial.taskChanged();
    };
    const start = job ?? draft ?? {};
    const { areas } = this.verdict;
    this.code = codeBox(start.task ?? EXAMPLE, changed);
    this.trial = new TrialCard(() => this.draft(), findings[0]?.samples[0]);
    const others = jobs.filter(({ name }) => name !== job?.name);
    const name = !job && [h('div', { class: 'padded' }, nameField(start.name)), areas.name];
    this.form = h(
      'form',
      { id: 'job', oninput: changed, onsubmit: () => act(() => this.save()) },
      card(
        t('Task'),
        [name, this.notice, this.code.element, areas.task],
        this.openButton(),
        button(t('Point at fields'), () => this.point()),
      ),
      card(t('Schedule'), [h('div', { class: 'padded fields' }, scheduleFields(start.schedule)), areas.schedule]),
      card(t('Start after other jobs'), [upstreamFields(start.after ?? [], others, changed), areas.after]),
      advancedFields(start, changed, areas.nodes),
    );
    const save = h('button', { class: 'primary', form: 'job' }, t(job ? 'Save' : 'Add the job'));
    const cancel = linkButton(t('Cancel'), job ? path`#/jobs/${job.name}` : '#/jobs');
    this.element = h(
      'div',
      { class: 'editor' },
      heading(title, t('A task may be YAML, JSON or Spring XML. It is checked as you type.'), cancel, save),
      this.conflict,
      this.form,
      h('aside', {}, findingsCard(findings), this.trial.element),
    );
    if (!draft) this.saved = JSON.stringify(this.draft());
    this.check();
  }

  isChanged(): boolean {
    return JSON.stringify(this.draft()) !== this.saved || Boolean(this.pointer?.hasPicks());
  }

  leave(): void {
    this.fetching.abort();
    this.pointer?.close();
  }

  /** On the URL that is to be tried, if there is one, and on the first pages that the task stores. */
  private async point(): Promise<void> {
    const signal = this.fetching.begin();
    const { name, task, define, after } = this.draft();
    const job = { name, task, define, after };
    const urls = [this.trial.url.value.trim()].filter(Boolean);
    update(this.notice, waiting(t('Fetching a few pages')));
    const sample = await send<Answer<SampleView>>('POST', '/samples', { ...job, urls }, signal).catch(failureOf);
    if (signal.aborted) return;
    // The fields are written into the text that was sent.
    if (task !== this.code.text) return this.point();
    update(
      this.notice,
      ('failure' in sample ? [sample.failure] : sample.failures).map((failure) => failureBanner(failure)),
    );
    if ('failure' in sample) return;
    this.pointer = new Pointer(job, sample, this.element);
    const learned = await this.pointer.closed;
    if (learned?.task) this.code.replace(learned.task);
    this.code.focus();
  }

  private draft(): JobInput {
    const draft = draftOf(this.form, this.code.text);
    return { ...draft, name: this.job?.name ?? draft.name };
  }

  /** Fills the box from a file on the reader's machine. The server decodes it, as it does any task file. */
  private openButton(): Child {
    const open = async (file: File): Promise<void> => {
      const { text } = await send<{ text: string }>('POST', path`/decode?file=${file.name}`, file);
      const isEdited = this.code.text !== (this.saved && JSON.parse(this.saved).task);
      if (!isEdited || confirm(t('Replace your unsaved task with {name}?', { name: file.name })))
        this.code.replace(text);
    };
    const onchange = async (): Promise<void> => {
      for (const file of picker.files ?? []) await open(file).catch((error) => this.tell(refusalOf(error)));
      picker.value = '';
    };
    const picker = h('input', { type: 'file', hidden: true, onchange });
    return [picker, button(t('Open a file'), () => picker.click(), 'quiet')];
  }

  private async check(): Promise<void> {
    const mine = ++this.checks;
    const draft = this.draft();
    const validation = await send<Validation>('POST', '/validate', draft).catch(refusalOf);
    if (mine !== this.checks) return;
    const taken = !this.job && this.jobs.some(({ name }) => name.toLowerCase() === draft.name?.toLowerCase());
    if (taken) validation.problems.unshift({ property: 'name', message: t('There is a job of that name already.') });
    this.verdict.tell(validation);
    this.code.mark(validation.problems, validation.warnings);
  }

  /** No check that is under way will replace it. */
  private tell(validation: Validation): void {
    clearTimeout(this.timer);
    this.checks++;
    this.verdict.tell(validation);
  }

  private async save(): Promise<void> {
    if (this.saving) return;
    const { job } = this;
    const draft = this.draft();
    this.saving = true;
    try {
      this.job = await (job
        ? send<JobDetail>('PATCH', path`/jobs/${job.name}`, { ...draft, ifUpdatedAt: job.updatedAt })
        : send<JobDetail>('POST', '/jobs', draft));
    } catch (error) {
      if (!(error instanceof ApiError) || error.status === 401) throw error;
      toast(t('Not saved'));
      return await this.explain(error, draft);
    } finally {
      this.saving = false;
    }
    const { name } = this.job;
    this.saved = JSON.stringify(draft);
    update(this.conflict, '');
    this.form.querySelector('[name=name]')?.setAttribute('readonly', '');
    if (this.isChanged()) return toast(t('Saved {name}. What you have typed since is not saved yet.', { name }));
    if (this.element.isConnected) location.hash = path`#/jobs/${name}`;
    toast(t('Saved {name}', { name }));
  }

  private async explain(error: ApiError, draft: JobInput): Promise<void> {
    if (error.code === 'changed') return this.showConflict(await get<JobDetail>(path`/jobs/${draft.name ?? ''}`));
    const validation = await send<Validation>('POST', '/validate', draft);
    this.tell(validation.valid ? refusalOf(error) : validation);
    this.verdict.revealFirst();
  }

  private showConflict(theirs: JobDetail): void {
    const textOf = ({ task, define, schedule, after, nodes }: JobDetail): string =>
      [
        task.trimEnd(),
        ...Object.entries({ define, schedule, after, nodes }).map(
          ([name, value]) => `${name}: ${JSON.stringify(value ?? null)}`,
        ),
      ].join('\n');
    const overwrite = (): Promise<void> => {
      this.job = theirs;
      return act(() => this.save());
    };
    const discard = (): void => {
      this.saved = JSON.stringify(this.draft());
      location.reload();
    };
    update(
      this.conflict,
      card(
        t('Someone saved this job after you opened it'),
        [
          lineDiff(textOf(this.job ?? theirs), textOf(theirs)),
          h('footer', {}, t('This is what they changed. If you save yours, their task is kept as an earlier version.')),
        ],
        button(t('Discard mine'), discard),
        button(t('Save mine instead'), overwrite),
      ),
    );
    this.conflict.scrollIntoView({ block: 'center' });
  }
}

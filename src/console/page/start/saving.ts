// The last step of starting from a URL: the job's name and schedule.
import type { JobInput } from '../../../jobs/job-input.js';
import type { JobDetail, JobView } from '../../../jobs/queries.js';
import type { Validation } from '../../validate.js';
import { ApiError, path, send } from '../api.js';
import { h } from '../dom.js';
import { refusalOf, Verdict } from '../editor/verdict.js';
import { act, show, toast } from '../live.js';
import { control } from '../parts/controls.js';
import { button, card } from '../parts/layout.js';
import { editorView } from '../views/editor.js';
import { draftOf, nameField, scheduleFields } from '../views/editor-fields.js';
import { t } from '../words.js';

/** Leaves room for a number. */
const MAX_NAME = 60;

export class Saving {
  readonly element = h('form', { hidden: true });
  isDone = false;
  private readonly verdict = new Verdict();
  private isSaving = false;

  /** `drafted` gives undefined when there is nothing to save. */
  constructor(
    private readonly jobs: JobView[],
    private readonly drafted: () => Promise<Pick<JobDetail, 'task' | 'define'> | undefined>,
  ) {
    this.element.onsubmit = async (event): Promise<void> => {
      if (this.isSaving) return;
      this.isSaving = true;
      await act(() => this.save((event.submitter as HTMLButtonElement | null)?.value !== 'save'));
      this.isSaving = false;
    };
  }

  propose(wanted: string): void {
    const isTaken = (name: string): boolean => this.jobs.some((job) => job.name.toLowerCase() === name);
    let name = wanted.slice(0, MAX_NAME);
    for (let number = 2; isTaken(name); number++) name = `${wanted.slice(0, MAX_NAME)}-${number}`;
    const content = card(t('Name and schedule'), [
      h('div', { class: 'padded fields' }, nameField(name), scheduleFields()),
      Object.values(this.verdict.areas),
      h(
        'footer',
        { class: 'actions' },
        h('button', { class: 'primary' }, t('Add the job and run it')),
        h('button', { value: 'save' }, t('Add the job')),
        button(t('Edit the task as text'), () => this.edit(), 'quiet'),
      ),
    ]);
    this.element.replaceChildren(content as Node);
  }

  private async job(): Promise<JobInput | undefined> {
    const site = await this.drafted();
    return site && { ...draftOf(this.element, site.task), define: site.define };
  }

  private async edit(): Promise<void> {
    const job = await this.job();
    if (!job) return;
    await show(editorView(undefined, job));
    scrollTo(0, 0);
  }

  private async save(run: boolean): Promise<void> {
    const job = await this.job();
    if (!job) return;
    try {
      const { name } = await send<JobDetail>('POST', '/jobs', job);
      this.isDone = true;
      location.hash = path`#/jobs/${name}`;
      toast(t('Saved {name}', { name }));
      if (run) await control(name, 'run');
    } catch (error) {
      if (!(error instanceof ApiError) || error.status === 401 || this.isDone) throw error;
      const validation = await send<Validation>('POST', '/validate', job);
      this.verdict.tell(validation.valid ? refusalOf(error) : validation);
      this.verdict.revealFirst();
    }
  }
}

import type { LogLine } from '../../../jobs/job.js';
import { get, path } from '../api.js';
import { type Child, h } from '../dom.js';
import { exactMoment, second } from '../format.js';
import { redraw } from '../live.js';
import { checkbox } from '../parts/inputs.js';
import { button, card, empty } from '../parts/layout.js';
import { t } from '../words.js';

const KEPT_LINES = 2000;
const LINES_PER_STEP = 200;
const LEVELS = { info: 'info', warn: 'warning', error: 'error' } as const;

type Line = LogLine & { id: number };

/** A run's log, newest first. It asks only for the lines that it lacks. */
export class RunLog {
  private lines: Line[] = [];
  private troubleOnly = false;
  private shown = LINES_PER_STEP;

  constructor(private readonly run: string) {}

  async catchUp(): Promise<void> {
    const newest = (): number => this.lines[0]?.id ?? 0;
    const { log } = await get<{ log: Line[] }>(path`/runs/${this.run}/log?after=${newest()}`);
    // Two requests may have been on their way at once.
    this.lines = [...log.filter(({ id }) => id > newest()).reverse(), ...this.lines].slice(0, KEPT_LINES);
  }

  draw(): Child {
    const lines = this.lines.filter(({ level }) => !this.troubleOnly || level !== 'info');
    const onchange = (): void => {
      this.troubleOnly = !this.troubleOnly;
      redraw();
    };
    const showMore = (): void => {
      this.shown += LINES_PER_STEP;
      redraw();
    };
    const list = h(
      'ol',
      { class: 'log', tabindex: 0, 'aria-label': t('Log') },
      lines.slice(0, this.shown).map(drawLine),
      lines.length > this.shown && h('li', {}, button(t('Older'), showMore)),
    );
    const filter = checkbox(t('Only warnings and errors'), this.troubleOnly, onchange);
    return card(t('Log'), lines.length > 0 ? list : empty(t('Nothing was logged')), filter);
  }
}

function drawLine({ id, at, level, message, fields = {} }: Line): Child {
  const facts = Object.entries(fields).map(
    ([name, value]) => ` ${name}=${typeof value === 'string' ? value : JSON.stringify(value)}`,
  );
  return h(
    'li',
    { 'data-key': id },
    h('time', { class: 'muted', title: exactMoment(at) }, second(at)),
    h('span', { class: { info: 'muted', warn: 'warn', error: 'bad' }[level] }, t(LEVELS[level])),
    h('span', {}, message, h('span', { class: 'muted' }, facts.join(''))),
  );
}

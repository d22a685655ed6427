// The words that a job watches for, and whom it tells.
import type { JobDetail } from '../../../jobs/queries.js';
import type { AlertsView, QueryTrial } from '../../alert-routes.js';
import { ApiError, failureOf, get, path, send } from '../api.js';
import { type Child, h } from '../dom.js';
import { act, redraw, refresh, toast, type View } from '../live.js';
import { actionsColumn, button, card, empty, joined, note, table } from '../parts/layout.js';
import { rowTables } from '../parts/rows.js';
import { badge } from '../parts/status.js';
import { t } from '../words.js';
import { channelFields, channelOf, queryFields, typed } from './alert-forms.js';
import { jobTop } from './job-top.js';

type Part = 'queries' | 'channels';

export function jobAlertsView(name: string): View {
  const home = path`/jobs/${name}`;
  /** What came of the last thing that was asked of each card. */
  const outcomes: Partial<Record<Part, () => Child>> = {};
  const tests = new Map<string, { failure?: string } | 'sending'>();
  const busy = new Set<Part>();
  let isMail = false;

  async function ask(part: Part, work: () => Promise<(() => Child) | undefined>): Promise<void> {
    if (busy.has(part)) return;
    busy.add(part);
    outcomes[part] = await work().catch((error: Error) => {
      const said =
        error instanceof ApiError ? error.problems.map(({ message }) => message) : [failureOf(error).failure];
      return () => said.map((message) => h('p', { class: 'banner bad', role: 'alert' }, message));
    });
    busy.delete(part);
    await refresh();
  }

  const tryQuery = (query: string): Promise<void> =>
    ask('queries', async () => {
      const { tried, matched, rows } = await send<QueryTrial>('POST', `${home}/try-query`, { query });
      const verdict = t('{query} matches {part} of the latest {count} {row|rows}', {
        query,
        part: matched,
        count: tried,
      });
      return () => [
        h('p', { class: 'padded' }, tried > 0 ? verdict : t('There are no rows to try it on yet.')),
        rowTables(rows),
      ];
    });

  async function test(channel: string): Promise<void> {
    if (tests.get(channel) === 'sending') return;
    tests.set(channel, 'sending');
    redraw();
    tests.set(
      channel,
      await send<{ failure?: string }>('POST', home + path`/channels/${channel}/test`).catch(failureOf),
    );
    redraw();
  }

  function removal(part: Part, own: string): Child {
    const remove = async (): Promise<void> => {
      await send('DELETE', home + path`/${part}/${own}`);
      tests.delete(own);
      toast(t('Removed {name}', { name: own }));
    };
    return button(t('Remove'), () => confirm(t('Remove {name} from the task?', { name: own })) && act(remove), 'quiet');
  }

  function adder(part: Part, bodyOf: (form: HTMLFormElement) => object, fields: Child, ...buttons: Child[]): Child {
    const onsubmit = (event: Event): void => {
      const form = event.target as HTMLFormElement;
      void ask(part, async () => {
        await send('POST', `${home}/${part}`, bodyOf(form));
        form.reset();
        toast(t('The task is saved.'));
        return undefined;
      });
    };
    return [
      h('form', { class: 'padded adder', onsubmit }, fields, h('div', { class: 'actions' }, buttons)),
      h('div', { class: 'outcome', role: 'status' }, outcomes[part]?.()),
    ];
  }

  function queriesCard({ queries }: AlertsView): Child {
    const list = table(queries, (query) => query.name, [
      { head: t('Name'), cell: (query) => h('b', {}, query.name) },
      {
        head: t('Words'),
        kind: 'wide',
        cell: ({ query = '' }) =>
          h('code', { class: 'url' }, typeof query === 'string' ? query : JSON.stringify(query)),
      },
      actionsColumn(({ name: own, query }) => [
        typeof query === 'string' && button(t('Show matches'), () => tryQuery(query)),
        removal('queries', own),
      ]),
    ]);
    const onclick = ({ target }: Event): void => {
      const form = (target as HTMLButtonElement).form as HTMLFormElement;
      if (form.reportValidity()) void tryQuery(typed(form, 'query'));
    };
    const bodyOf = (form: HTMLFormElement): object => {
      const query = typed(form, 'query');
      const words = query.replace(/[^\p{L}\p{N}]+/gu, ' ').trim();
      return { name: typed(form, 'label') || words.slice(0, 40).trim(), query };
    };
    return card(t('Keywords'), [
      queries.length > 0 ? list : empty(t('No keywords'), t('Without any, the channels hear of every change.')),
      adder(
        'queries',
        bodyOf,
        queryFields(),
        h('button', { class: 'primary' }, t('Add the keywords')),
        h('button', { type: 'button', onclick }, t('Try on the latest rows')),
      ),
    ]);
  }

  function testResult(channel: string): Child {
    const result = tests.get(channel);
    if (result === 'sending') return badge('busy', t('Sending…'));
    return (
      result &&
      (result.failure ? [badge('bad', t('Not delivered')), note(result.failure)] : badge('ok', t('Delivered')))
    );
  }

  function channelsCard({ queries, channels }: AlertsView): Child {
    const wanted = (channel: AlertsView['channels'][number]): Child =>
      joined([
        queries.length === 0 || channel.unmatched ? t('Every change') : channel.queries.join(', ') || t('All keywords'),
        channel.digest !== false && t('As a digest'),
      ]);
    const list = table(channels, (channel) => channel.name, [
      { head: t('Name'), cell: (channel) => [h('b', {}, channel.name), note(channel.to.join(', '))] },
      { head: t('Hears of'), cell: wanted },
      {
        head: t('Test message'),
        kind: 'wide',
        cell: (channel) => h('div', { role: 'status' }, testResult(channel.name)),
      },
      actionsColumn(({ name: own }) => [button(t('Send a test'), () => test(own)), removal('channels', own)]),
    ]);
    const onKind = (mail: boolean): void => {
      isMail = mail;
      redraw();
    };
    const names = queries.map((query) => query.name);
    const fields = channelFields(isMail, names, onKind);
    return card(t('Channels'), [
      channels.length > 0 ? list : empty(t('No channels'), t('Add one to be told what the job finds.')),
      adder('channels', channelOf, fields, h('button', { class: 'primary' }, t('Add the channel'))),
    ]);
  }

  return {
    title: name,
    hasUnsavedWork: () =>
      [...document.querySelectorAll<HTMLInputElement>('.adder input[required]')].some(({ value }) => value),
    async load() {
      const [job, alerts] = await Promise.all([get<JobDetail>(home), get<AlertsView>(`${home}/alerts`)]);
      return () => [
        jobTop(job, 'alerts'),
        !alerts.watched &&
          h(
            'p',
            { class: 'banner warn' },
            t(
              'This job is not watched. Keywords or a channel make it so: its runs then fetch only what is new or due.',
            ),
          ),
        queriesCard(alerts),
        channelsCard(alerts),
      ];
    },
  };
}

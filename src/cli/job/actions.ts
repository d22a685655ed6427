// The subcommands of `crawlerengine job`. Each takes the API, its one argument and its options.

import { TaskError, UsageError } from '../../errors.js';
import type { Failure } from '../../frontier/frontier.js';
import type { ForgetResult } from '../../history/forget.js';
import type { Control } from '../../jobs/controls.js';
import type { LogLine, SampleRecord } from '../../jobs/job.js';
import type { JobDetail, JobView, RunDetail, RunView } from '../../jobs/queries.js';
import { forgetLines } from '../lines/forget.js';
import type { ForgetFlags } from '../options/forget.js';
import { printResult } from '../results.js';
import { counted, EXIT, printError } from '../terminal.js';
import { type Api, pathOf, Refused } from './client.js';
import { type AddOptions, jobBody } from './job-body.js';
import { jobLines, jobTable, logLine, runLines, runTable } from './views.js';
import { followRun } from './wait.js';

interface Options extends AddOptions, ForgetFlags {
  urls?: string[];
  json?: boolean;
  wait?: boolean;
  fresh?: boolean;
  limit?: number;

  log?: boolean;
  records?: boolean;
  failed?: boolean;
  task?: boolean;
}

type Action = (api: Api, argument: string, options: Options) => Promise<void>;

function output(answer: object, ...lines: string[]): void {
  printResult(answer, lines.join('\n'));
}

export const add: Action = async (api, file, options) => {
  const [{ readTaskFile }, { defaultName }] = await Promise.all([
    import('../../task/decode.js'),
    import('../../task/load.js'),
  ]);
  const name = options.name ?? defaultName(file).replace(/[^\p{L}\p{N}_.-]+/gu, '-');
  const body = { name, ...jobBody(readTaskFile(file), options) };
  const replaces =
    options.replace && (await api<{ jobs: JobView[] }>('GET', '/jobs')).jobs.some((job) => job.name === name);
  const saving = replaces ? api<JobDetail>('PATCH', pathOf(name), body) : api<JobDetail>('POST', '/jobs', body);
  const job = await saving.catch((error) => {
    const { code, problems } = error instanceof Refused ? error.fault : ({} as Refused['fault']);
    if (problems)
      throw new TaskError(problems.map((problem) => (problem.file === name ? { ...problem, file } : problem)));
    throw code === 'exists'
      ? new UsageError(`${error.message}; add --replace to change it, or give another --name`)
      : error;
  });
  output(job, `${replaces ? 'Changed' : 'Added'} job ${name}.`, ...jobLines(job).slice(1));
};

export const list: Action = async (api, _, options) => {
  const answer = await api<{ jobs: JobView[] }>('GET', '/jobs');
  if (answer.jobs.length > 0 || options.json) output(answer, jobTable(answer.jobs));
  else printError('There are no jobs yet. Add one with "crawlerengine job add TASK".');
};

export const history: Action = async (api, job, options) => {
  const query = new URLSearchParams({ limit: String(options.limit), ...(job && { job }) });
  const answer = await api<{ runs: RunView[] }>('GET', `/runs?${query}`);
  if (answer.runs.length > 0 || options.json) output(answer, runTable(answer.runs));
  else printError('There are no runs yet.');
};

export const show: Action = async (api, name, options) => {
  const job = await api<JobDetail>('GET', pathOf(name));
  if (options.task) return output(job, job.task.trimEnd());
  if (options.failed) return showFailed(api, name, options);
  const id = options.run ?? job.lastRun?.id;
  if (id === undefined) {
    if (options.log || options.records) throw new UsageError(`job ${name} has not run yet`);
    return output(job, ...jobLines(job));
  }
  const run = await api<RunDetail>('GET', `/runs/${id}`);
  if (run.job !== name) throw new UsageError(`run ${id} belongs to job ${run.job}, not to ${name}`);
  if (options.log) {
    const answer = await api<{ log: LogLine[] }>('GET', `/runs/${id}/log`);
    output(answer, ...answer.log.map(logLine));
  } else if (options.records) {
    const answer = await api<{ records: SampleRecord[] }>('GET', `/runs/${id}/records`);
    output(answer, ...answer.records.map(({ values }) => JSON.stringify(values)));
  } else if (options.run) output(run, ...runLines(run));
  else output({ ...job, lastRun: run }, ...jobLines(job), ...runLines(run));
};

const showFailed: Action = async (api, name, options) => {
  const failed: Failure[] = [];
  for (let more = true; more; ) {
    const page = await api<{ total: number; failed: Failure[] }>(
      'GET',
      `${pathOf(name)}/failed?limit=10000&offset=${failed.length}`,
    );
    failed.push(...page.failed);
    more = page.failed.length > 0 && failed.length < page.total;
  }
  const lines = failed.map(({ url, reason, detail = '' }) => [url, reason, detail].join('\t'));
  if (lines.length > 0 || options.json) output({ total: failed.length, failed }, lines.join('\n'));
  else printError(`Job ${name} has no failed URLs.`);
};

function starter(control: Control): Action {
  return async (api, name, options) => {
    const queued = await api<RunView>('POST', `${pathOf(name)}/${control}${options.fresh ? '?fresh=true' : ''}`);
    const news = `Run ${queued.id} of ${name} is queued${queued.sitting > 0 ? ', to resume where it left off' : ''}.`;
    if (!options.wait) return output(queued, news);
    printError(`${news} Ctrl-C ends only the waiting.`);
    const run = await followRun(api, queued.id);
    output(run, ...runLines(run));
    if (run.state !== 'FINISHED') process.exitCode = EXIT.failed;
  };
}

function halter(control: Control): Action {
  return async (api, name) => {
    const run = await followRun(api, (await api<RunView>('POST', `${pathOf(name)}/${control}`)).id);
    const advice = run.state === 'FINISHED' ? '' : ` Resume it with "crawlerengine job resume ${name}".`;
    output(run, `Run ${run.id} of ${name} is ${run.state}.${advice}`);
  };
}

export const run = starter('run');
export const resume = starter('resume');
export const retry = starter('retry');
export const suspend = halter('suspend');
export const stop = halter('stop');

export const remove: Action = async (api, name) => {
  const answer = await api<{ workspace: string }>('DELETE', pathOf(name));
  output(answer, `Removed job ${name}. Whatever it saved stays in ${answer.workspace}`);
};

export const clearFailed: Action = async (api, name) => {
  const answer = await api<{ cleared: number }>('DELETE', `${pathOf(name)}/failed`);
  output(answer, `Cleared ${counted(answer.cleared, 'failed URL')} of ${name}.`);
};

export const forget: Action = async (api, name, { urls, pattern: patterns, run }) => {
  const result = await api<ForgetResult>('POST', `${pathOf(name)}/forget`, { urls, patterns, run });
  output(result, ...forgetLines(result));
};

export const acceptDrift: Action = async (api, name) => {
  const job = await api<JobDetail>('POST', `${pathOf(name)}/accept-drift`);
  output(job, `The next run of ${name} takes the site as it is, and later runs are compared with that.`);
};

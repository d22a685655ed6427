import { withAction } from '../authoring/point/write-task.js';
import type { PageRows, SampledPage } from '../authoring/sample-pages.js';
import { checkOwnDriver } from '../crawl/browser/installed.js';
import { withFoundRules } from '../crawl/discovery/site-files.js';
import { checkTask } from '../jobs/definitions.js';
import { secretHider } from '../jobs/hide-secrets.js';
import { type JobInput, parseJobInput } from '../jobs/job-input.js';
import type { Master } from '../jobs/master.js';
import { Refusal } from '../jobs/refusal.js';
import { maskSecrets } from '../jobs/secrets.js';
import { findJob } from '../jobs/store/jobs.js';
import { decodeTask } from '../task/decode.js';
import type { Task } from '../task/task.js';
import { INPUTS, parseInput } from './authoring/inputs.js';
import type { Answer, Order, OrderKind, Result } from './authoring/orders.js';
import { OrderRunner } from './authoring/run-order.js';
import { Samples } from './authoring/samples.js';
import { readBody, readJson } from './request.js';
import { type ApiRoute, api, type Call } from './route.js';
import { UNNAMED, validate } from './validate.js';

export interface SampleView {
  id: string;
  pages: PageRows[];
  failures: string[];
}

/** A job that has passed the sandbox. */
interface Draft {
  task: Task;
  /** As it was sent, or else as the API shows it. */
  text: string;
  run<Kind extends OrderKind>(kind: Kind, order: Order<Kind>): Promise<Answer<Result<Kind>>>;
  hide<Value>(value: Value): Value;
}

export function draftRoutes(master: Master): ApiRoute[] {
  const runner = new OrderRunner();
  const samples = new Samples();
  const post = (path: string, answer: (body: unknown, call: Call) => Promise<unknown>): ApiRoute =>
    api('POST', `/${path}`, async (call) => answer(await readJson(call.request), call));

  async function open(input: JobInput, { request }: Call): Promise<Draft> {
    const { name = UNNAMED } = input;
    const { loaded, stored } = await checkTask(master, name, input);
    const { folder, allowed } = master.sandbox;
    const workspace = { path: folder.workspace(name), saved: (await findJob(master.store.sql, name)) !== undefined };
    if (loaded.crawl && !allowed.code) checkOwnDriver(loaded.crawl);
    return {
      task: loaded,
      text: input.task ?? maskSecrets(stored.task, stored.salt).text,
      run: (kind, order) => runner.run(kind, order, request, workspace),
      hide: secretHider(stored.task, allowed),
    };
  }

  return [
    post('validate', (body) => validate(master, body)),
    api('POST', '/decode', async ({ request, query }) => ({
      text: decodeTask(await readBody(request), query.get('file') ?? UNNAMED),
    })),
    post('try', async (body, call) => {
      const url = call.query.get('url') ?? '';
      if (!/^https?:\/\//i.test(url))
        throw new Refusal('invalid', 'url: give an address that starts with http:// or https://');
      const job = parseJobInput(body);
      const { task, run, hide } = await open(job, call);
      task.crawl &&= withFoundRules(task.crawl, master.sandbox.folder.state(job.name ?? UNNAMED));
      return hide(await run('try', { task, url }));
    }),
    post('init', async (body, { request }) => {
      const [{ urls }, { name }] = parseInput(INPUTS.init, body);
      return runner.run('init', { urls, name }, request);
    }),
    post('rule', async (body, call) => {
      const [{ pattern, action }, job] = parseInput(INPUTS.rule, body);
      const { text } = await open(job, call);
      return { task: withAction(text, pattern, action) };
    }),
    post('learn', async (body, call) => {
      const [{ urls, fields }, job] = parseInput(INPUTS.examples, body);
      const { task, run, hide } = await open(job, call);
      return hide(await run('examples', { task, urls, fields }));
    }),
    post('samples', async (body, call): Promise<Answer<SampleView>> => {
      const [{ urls }, job] = parseInput(INPUTS.sample, body);
      const { task, run, hide } = await open(job, call);
      const found = await run('sample', { task, urls });
      return hide(
        'failure' in found ? found : { id: samples.add(found.pages), pages: found.rows, failures: found.failures },
      );
    }),
    post('samples/:id/show', async (body, call) => {
      const [{ page }, job] = parseInput(INPUTS.show, body);
      const { task, run, hide } = await open(job, call);
      return hide(await run('show', { task, page: pageOf(samples.get(call.params.id), page) }));
    }),
    post('samples/:id/processor', async (body, call) => {
      const [{ processor }, job] = parseInput(INPUTS.processor, body);
      const { task, text, run, hide } = await open(job, call);
      const found = await run('processor', { task, text, pages: samples.get(call.params.id), processor });
      return 'failure' in found ? hide(found) : { ...found, pages: hide(found.pages) };
    }),
    post('samples/:id/learn', async (body, call) => {
      const [{ picks, keep }, job] = parseInput(INPUTS.learn, body);
      const pages = samples.get(call.params.id);
      for (const { page } of picks) pageOf(pages, page);
      const { task, text, run, hide } = await open(job, call);
      const found = await run('learn', { task, text, pages, picks, keep });
      return 'failure' in found ? hide(found) : { ...found, pages: hide(found.pages) };
    }),
  ];
}

function pageOf(pages: SampledPage[], page: number): SampledPage {
  if (page >= pages.length) throw new Refusal('invalid', `page: the sample has ${pages.length}, counted from 0`);
  return pages[page];
}

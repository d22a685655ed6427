import { join } from 'node:path';
import { type Problem, TaskError } from '../errors.js';
import { parseTask } from '../task/load.js';
import type { Task } from '../task/task.js';
import { timeZoneFault } from '../time.js';
import { secretHider } from './hide-secrets.js';
import type { WorkOrder } from './runner.js';
import { environmentOf, type SandboxPolicy, sandboxProblems } from './sandbox.js';

/**
 * Loads a job's task, confined. The master does so when the task is saved, and the worker before each sitting,
 * because dates, links on the disk and the operator's allowances change meanwhile.
 */
export async function loadJobTask(
  { job, task, fed, startedAt, timeZone }: Pick<WorkOrder, 'job' | 'task' | 'fed' | 'startedAt' | 'timeZone'>,
  sandbox: SandboxPolicy,
): Promise<Task> {
  // The loader takes the task's default name from this, and looks for plugins and imports beside it.
  const file = join(sandbox.folder.workspace(job), `${job}.task`);
  const asTaskError = (problems: Problem[]): TaskError => {
    const shown = secretHider(task, sandbox.allowed)(problems).map(withRemedy);
    return new TaskError(
      shown.map((problem) => ((problem.file ?? file) === file ? { ...problem, file: job } : problem)),
    );
  };
  const loaded = await parseTask(task.text, {
    file,
    define: task.define,
    env: environmentOf(sandbox.allowed.env),
    now: new Date(startedAt),
    timeZone: timeZone && !timeZoneFault(timeZone) ? timeZone : undefined,
    allowPlugins: sandbox.allowed.code,
    allowImports: sandbox.allowed.code,
    seedsOptional: fed,
  }).catch((error) => Promise.reject(error instanceof TaskError ? asTaskError(error.problems) : error));
  const problems = sandboxProblems(loaded, job, sandbox);
  if (!loaded.crawl && !loaded.extract) problems.push({ message: 'a job needs a task that crawls or extracts' });
  if (problems.length > 0) throw asTaskError(problems);
  return loaded;
}

/** The loader does not know what would permit the code that it refuses, nor that it sees only part of the environment. */
function withRemedy(problem: Problem): Problem {
  const message = /may not load code|<import> is not allowed/.test(problem.message)
    ? `${problem.message}, or start the server with --allow-code`
    : problem.message.replace('set it in the environment', "set it in the server's environment and give --allow-env");
  return { ...problem, message };
}

// Starts one worker as a child process on this machine, and passes its messages on.
import { type ChildProcess, fork } from 'node:child_process';
import type { Load } from '../cluster/node-status.js';
import type { ClusterSettings } from '../cluster/settings.js';
import { distFile } from '../entries.js';
import { messageOf } from '../errors.js';
import { makeFolder } from './data-folder.js';
import { secretHider } from './hide-secrets.js';
import type { Reply, RunHandle, WorkerMessage, WorkOrder } from './runner.js';
import { type Allowances, environmentOf, type SandboxPolicy } from './sandbox.js';

/** How long a worker may take over what is in flight. Killing it loses nothing, and repeats a few requests. */
const HALT_PATIENCE_MS = 45_000;
const MAX_LAST_WORDS = 2000;

export interface Assignment {
  order: WorkOrder;
  dataDir: string;
  allowed: Allowances;
  /** The node that it works on, in a cluster. */
  node?: { name: string; cluster: ClusterSettings };
}

export type ToWorker =
  { type: 'assignment'; assignment: Assignment } | { type: 'halt' } | { type: 'reply'; id: number; reply: Reply };

export interface FromWorker {
  id: number;
  message: WorkerMessage;
  /** Comes with each heartbeat. */
  load?: Load;
}

export interface WorkerProcess extends RunHandle {
  job: string;
  load?: Load;
}

type Tell = (message: WorkerMessage) => Promise<Reply>;

export function startWorker(
  order: WorkOrder,
  { folder, allowed }: SandboxPolicy,
  tell: Tell,
  node?: Assignment['node'],
): WorkerProcess {
  let child: ChildProcess | undefined;
  let deadline: NodeJS.Timeout | undefined;

  async function work(): Promise<void> {
    const hide = secretHider(order.task, allowed);
    // Seeds are to be fetched, and all else to be shown.
    const tellDiscreetly: Tell = (message) => tell(message.type === 'carry' ? message : hide(message));
    child = spawnIn(folder.workspace(order.job));
    send(child, { type: 'assignment', assignment: { order, dataDir: folder.root, allowed, node } });
    child.on('message', ({ load }: FromWorker) => {
      worker.load = load ?? worker.load;
    });
    await relay(child, tellDiscreetly).finally(() => clearTimeout(deadline));
  }

  const worker: WorkerProcess = {
    job: order.job,
    ended: work(),
    halt(): void {
      if (!child || deadline) return;
      send(child, { type: 'halt' });
      deadline = setTimeout(() => child?.kill('SIGKILL'), HALT_PATIENCE_MS).unref();
    },
  };
  return worker;
}

function spawnIn(workspace: string): ChildProcess {
  return fork(distFile('cli/launch.cjs'), {
    cwd: makeFolder(workspace),
    env: environmentOf(['*']),
    execArgv: [],
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
}

function send(child: ChildProcess, message: ToWorker): void {
  // A child that has gone is noticed by its exit.
  if (child.connected) child.send(message, () => {});
}

/** Passes messages on in order until the child is gone, and speaks for it if it left without a word. */
async function relay(child: ChildProcess, tell: Tell): Promise<void> {
  let lastWords = '';
  let saidGoodbye = false;
  let fault: unknown;
  let told: Promise<void> = Promise.resolve();

  const passOn = (message: WorkerMessage, id?: number): void => {
    told = told.then(async () => {
      try {
        const reply = await tell(message);
        if (id !== undefined) send(child, { type: 'reply', id, reply });
      } catch (error) {
        fault ??= error;
        child.kill('SIGKILL');
      }
    });
  };

  passOn({ type: 'ready', pid: child.pid });
  child.stderr?.setEncoding('utf8').on('data', (text) => {
    lastWords = (lastWords + text).slice(-MAX_LAST_WORDS);
  });
  child.on('message', ({ id, message }: FromWorker) => {
    saidGoodbye ||= message.type === 'ended';
    passOn(message, id);
  });
  const cause = await new Promise<string>((resolve) => {
    child.on('error', (error) => resolve(messageOf(error)));
    child.on('exit', (status, signal) => resolve(signal ?? `exit status ${status}`));
  });
  if (!saidGoodbye) passOn({ type: 'lost', reason: `the worker died (${cause}) ${lastWords}`.trim() });
  await told;
  if (fault) throw fault;
}

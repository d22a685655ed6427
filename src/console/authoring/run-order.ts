// Fetches and parses as a worker would: in a process of its own, in the job's workspace, without the server's secrets.
// A page that is slow to parse then holds up nobody.
import { type ChildProcess, fork } from 'node:child_process';
import { mkdtempSync, rmdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { messageOf } from '../../errors.js';
import { makeFolder } from '../../jobs/data-folder.js';
import { environmentOf } from '../../jobs/sandbox.js';
import type { Answer, Order, OrderKind, Result } from './orders.js';

const PATIENCE_MS = 90_000;
const AT_ONCE = 3;

export interface Workspace {
  path: string;
  /** That of a job that is not saved yet is removed again. */
  saved: boolean;
}

export class OrderRunner {
  private readonly inTurn = pLimit(AT_ONCE);
  /** The workspace of each order that is under way. */
  private readonly inUse: string[] = [];

  /** It is given up when the client goes away. */
  async run<Kind extends OrderKind>(
    kind: Kind,
    order: Order<Kind>,
    { socket }: IncomingMessage,
    workspace?: Workspace,
  ): Promise<Answer<Result<Kind>>> {
    return this.inTurn(async () => {
      if (socket.destroyed) return { failure: 'nobody waits for the answer' };
      const leave = workspace && this.enter(workspace);
      // So that a process that is killed leaves nothing behind.
      const temp = mkdtempSync(join(tmpdir(), 'crawlerengine-order-'));
      const child = fork(createRequire(import.meta.url).resolve('#dist/console/authoring/process.js'), {
        cwd: workspace?.path ?? temp,
        env: { ...environmentOf(['*']), TMPDIR: temp },
        execArgv: [],
        stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
        serialization: 'advanced',
        timeout: PATIENCE_MS,
        killSignal: 'SIGKILL',
      });
      const giveUp = (): void => void child.kill('SIGKILL');
      socket.once('close', giveUp);
      child.send({ kind, order }, () => {});
      const answer = await answerOf<Result<Kind>>(child);
      socket.off('close', giveUp);
      leave?.();
      await rm(temp, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
      return answer;
    });
  }

  private enter({ path, saved }: Workspace): () => void {
    this.inUse.push(makeFolder(path));
    return () => {
      this.inUse.splice(this.inUse.indexOf(path), 1);
      try {
        if (!saved && !this.inUse.includes(path)) rmdirSync(path);
      } catch {
        // It holds something, and so stays.
      }
    };
  }
}

function answerOf<Value>(child: ChildProcess): Promise<Answer<Value>> {
  return new Promise((resolve) => {
    let answer: Answer<Value> | undefined;
    child.on('message', (message) => {
      answer = message as Answer<Value>;
    });
    child.on('error', (error) => resolve({ failure: messageOf(error) }));
    child.on('close', (status, signal) => {
      const cause = child.killed
        ? `took over ${PATIENCE_MS / 1000} seconds`
        : `died (${signal ?? `exit status ${status}`})`;
      resolve(answer ?? { failure: `the trial ${cause}` });
    });
  });
}

// The Model Context Protocol over stdio. It is a client of the job server's API, and so can do no more than that allows.
import { once } from 'node:events';
import { resolve } from 'node:path';
import type * as Sdk from '@modelcontextprotocol/server';
import type * as Stdio from '@modelcontextprotocol/server/stdio';
import { findAddress } from '../../console/access.js';
import { type Serving, serve } from '../../console/serve.js';
import { messageOf } from '../../errors.js';
import { dataFolderAt } from '../../jobs/data-folder.js';
import type { Logger } from '../../logger.js';
import { loadPeer } from '../../optional-peer.js';
import { VERSION } from '../../version.js';
import { interruptSignal } from '../interrupt.js';
import { type Api, connect, Unreachable } from '../job/client.js';
import { type AllowOptions, allowancesOf } from '../options/allow.js';
import type { LogOptions } from '../options/common.js';
import { DEFAULT_MAX_RUNS } from '../options/server.js';
import { openReporter } from '../reporter.js';
import { INSTRUCTIONS, TOOLS } from './tools.js';

interface Options extends AllowOptions, LogOptions {
  dataDir: string;
}

export async function serveMcp(options: Options): Promise<void> {
  const { McpServer } = loadPeer<typeof Sdk>('@modelcontextprotocol/server', 'crawlerengine mcp');
  const { serveStdio } = loadPeer<typeof Stdio>('@modelcontextprotocol/server/stdio', 'crawlerengine mcp');
  const reporter = openReporter(options);
  const jobServer = new JobServer(options, reporter.logger);
  await jobServer.api();
  const left = Promise.race([once(process.stdin, 'close'), once(interruptSignal(), 'abort')]);
  const connection = serveStdio(() => {
    const server = new McpServer({ name: 'crawlerengine', version: VERSION }, { instructions: INSTRUCTIONS });
    for (const [name, { call, ...config }] of Object.entries(TOOLS)) {
      server.registerTool(name, config, async (input: unknown) => {
        try {
          const answer = await call(await jobServer.api(), input as never);
          return { content: [{ type: 'text', text: typeof answer === 'string' ? answer : JSON.stringify(answer) }] };
        } catch (error) {
          return { content: [{ type: 'text', text: messageOf(error) }], isError: true };
        }
      });
    }
    return server;
  });
  await left;
  await connection.close();
  await jobServer.close().finally(reporter.close);
}

/** The server of the data folder. It is looked for at each call, since another agent's may have left with that agent. */
class JobServer {
  private own?: Promise<Serving>;

  constructor(
    private readonly options: Options,
    private readonly logger: Logger,
  ) {}

  async api(): Promise<Api> {
    const { dataDir } = this.options;
    if (this.own === undefined && (await isServed(dataDir))) return connect({ dataDir });
    const settings = { host: '127.0.0.1', port: 0, maxRuns: DEFAULT_MAX_RUNS, allowedHosts: [] };
    this.own ??= serve({ ...settings, dataDir, allowed: allowancesOf(this.options), logger: this.logger });
    await this.own.catch((error) => {
      this.own = undefined;
      throw error;
    });
    return connect({ dataDir });
  }

  async close(): Promise<void> {
    await (await this.own)?.close();
  }
}

/** A server that was killed has left its address behind. */
async function isServed(dataDir: string): Promise<boolean> {
  if (findAddress(dataFolderAt(resolve(dataDir))) === undefined) return false;
  return connect({ dataDir })('GET', '/version').then(
    () => true,
    (error) => (error instanceof Unreachable ? false : Promise.reject(error)),
  );
}

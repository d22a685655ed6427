import { Agent, request } from 'undici';
import { backOff } from '../backoff.js';
import { codeOf, messageOf, RunError } from '../errors.js';
import { retryAfterMs } from '../http/retry-after.js';
import { type Batch, Outbox } from '../state/outbox.js';
import type { Mark } from '../state/output.js';
import type { SinkSpec } from '../task/extract-task.js';
import { VERSION } from '../version.js';
import { Rejects } from './rejects.js';
import type { Row, Sink, SinkContext } from './sink.js';

type HttpSpec = Extract<SinkSpec, { type: 'http' }>;

const TIMEOUT_MS = 30_000;
const LONGEST_RETRY_AFTER_MS = 300_000;
/** The receiver objects to the rows themselves, so sending them again is useless. */
const REFUSED = [400, 413, 422];
/** 409 is the answer to a key whose first request is still being worked on. */
const BUSY = [408, 409, 425, 429];

interface Answer {
  /** 0 when there was none. */
  status: number;
  description: string;
  waitMs?: number;
}

export async function openHttpSink(spec: HttpSpec, context: SinkContext): Promise<Sink> {
  const { journal, key } = context;
  const receiver = new Receiver(spec, context);
  const rejects = await new Rejects(context).load();
  const deliver = async (batch: Batch<Row>): Promise<void> => {
    const reason = await receiver.post(batch);
    rejects.record(batch.id, reason === undefined ? [] : batch.items.map((row) => ({ reason, ...row })));
  };
  const outboxKey = `${key} outbox`;
  const outbox = journal.attach(outboxKey, new Outbox(journal, outboxKey, { batchSize: spec.batchSize, deliver }));
  let offered = Number(journal.markOf(key)?.state ?? 0);
  return {
    write({ table, url, values }): void {
      outbox.push({ table, url, values });
      offered++;
    },
    checkpoint: async (): Promise<Mark> => ({ state: offered }),
    sync: async () => {},
    close: () => receiver.close(),
    report: () => rejects.report(receiver.location, offered),
  };
}

class Receiver {
  /** Without the user, the password and the query, which may hold a token. */
  readonly location: string;
  readonly #url: string;
  readonly #headers: Record<string, string>;
  readonly #retries: number;
  readonly #context: SinkContext;
  readonly #dispatcher = new Agent();

  constructor({ url, headers, retries }: HttpSpec, context: SinkContext) {
    const { origin, pathname, search, username, password } = new URL(url);
    this.location = origin + pathname;
    this.#url = this.location + search;
    this.#retries = retries;
    this.#context = context;
    this.#headers = { 'content-type': 'application/json', 'user-agent': `CrawlerEngine/${VERSION}` };
    if (username || password) this.#headers.authorization = `Basic ${btoa(unescaped(`${username}:${password}`))}`;
    for (const [name, value] of Object.entries(headers)) this.#headers[name.toLowerCase()] = value;
  }

  /** Gives the reason if the receiver refuses the rows. */
  async post({ id, items }: Batch<Row>): Promise<string | undefined> {
    const { logger, signal } = this.#context;
    const body = JSON.stringify(items);
    for (let failures = 1; ; failures++) {
      const { status, description, waitMs } = await this.#send(id, body);
      if (status >= 200 && status < 300) return undefined;
      if (REFUSED.includes(status)) return status === 413 ? `${description}; lower batchSize` : description;
      const mayPass = status === 0 || status >= 500 || BUSY.includes(status);
      if (mayPass && failures <= this.#retries) {
        logger.warn({ url: this.location }, `${description}; trying again`);
        if (await backOff(failures + 1, signal, waitMs)) continue;
      }
      const remedy = mayPass ? 'once it is back' : 'with the right URL and headers';
      throw new RunError(
        `cannot post rows to ${this.location}: ${description}. Nothing is lost: run the same command again ${remedy}.`,
      );
    }
  }

  close(): Promise<void> {
    return this.#dispatcher.destroy();
  }

  async #send(id: string, body: string): Promise<Answer> {
    try {
      const response = await request(this.#url, {
        method: 'POST',
        headers: { ...this.#headers, 'idempotency-key': id },
        body,
        dispatcher: this.#dispatcher,
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      const waitMs = retryAfterMs(response.headers['retry-after']?.toString(), Date.now()) ?? 0;
      const description = `the receiver answered ${response.statusCode} ${await startOf(response.body)}`.trim();
      return { status: response.statusCode, description, waitMs: Math.min(waitMs, LONGEST_RETRY_AFTER_MS) };
    } catch (error) {
      return { status: 0, description: messageOf(error) || (codeOf(error) ?? 'no answer') };
    }
  }
}

/** Each escaped byte as one character, which is what Base64 wants. */
function unescaped(text: string): string {
  return text.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
}

async function startOf(body: AsyncIterable<Buffer>): Promise<string> {
  let text = '';
  for await (const chunk of body) {
    text += chunk;
    if (text.length > 4096) break;
  }
  return text.slice(0, 200).replace(/\s+/g, ' ');
}

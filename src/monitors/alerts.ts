// Posts the queued alerts to the webhook, oldest first. One leaves the queue only when the receiver has answered.
import { request as requestHttp } from 'node:http';
import { request as requestHttps } from 'node:https';
import { codeOf, messageOf, UsageError } from '../errors.js';
import { bodies } from '../jobs/store/store.js';
import type { Logger } from '../logger.js';
import type { Session } from '../sql/driver.js';
import { VERSION } from '../version.js';
import type { Alert } from './incidents.js';

const TIMEOUT_MS = 10_000;
const OVERDUE_AFTER_MS = 60_000;
const GIVE_UP_AFTER_MS = 24 * 3600_000;
/** The receiver objects to the alert itself, which must not hold up those behind it. */
const REFUSED = [400, 413, 422];

export function parseWebhook(text: string): URL {
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) return new URL(text);
  throw new UsageError('the alert webhook must be an http or https URL');
}

/** Rejects at the first alert that should be tried again. An abort lets the one on its way arrive. */
export async function deliverAlerts(sql: Session, webhook: URL, logger: Logger, signal: AbortSignal): Promise<void> {
  for (const row of await sql.all<{ id: number; body: string }>('SELECT id, body FROM ce_alerts ORDER BY id')) {
    if (signal.aborted) return;
    const { id, at, text }: Alert = JSON.parse(row.body);
    const { status, fault = `the receiver answered ${status}` } = await post(webhook, id, row.body);
    if (status < 200 || status >= 300) {
      if (!REFUSED.includes(status) && Date.now() - at < GIVE_UP_AFTER_MS) throw new Error(fault);
      logger.error({ alert: text }, `gave up an alert: ${fault}`);
    }
    await sql.run('DELETE FROM ce_alerts WHERE id = ?', [row.id]);
  }
}

export async function dropAlerts(sql: Session): Promise<void> {
  await sql.run('DELETE FROM ce_alerts');
}

export async function countOverdueAlerts(sql: Session): Promise<number> {
  const alerts = await bodies<Alert>(sql, 'SELECT body FROM ce_alerts');
  return alerts.filter(({ at }) => at < Date.now() - OVERDUE_AFTER_MS).length;
}

function post(webhook: URL, id: string, body: string): Promise<{ status: number; fault?: string }> {
  const request = webhook.protocol === 'https:' ? requestHttps : requestHttp;
  const headers = {
    'content-type': 'application/json',
    'user-agent': `CrawlerEngine/${VERSION}`,
    'idempotency-key': id,
  };
  return new Promise((resolve) => {
    request(webhook, { method: 'POST', headers, agent: false, signal: AbortSignal.timeout(TIMEOUT_MS) })
      .on('response', (response) => {
        resolve({ status: response.statusCode ?? 0 });
        response.destroy();
      })
      .on('error', (error) =>
        resolve({
          status: 0,
          fault: codeOf(error) === 'ABORT_ERR' ? 'the receiver did not answer' : messageOf(error) || codeOf(error),
        }),
      )
      .end(body);
  });
}

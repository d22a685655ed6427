// Posts the queued alerts to the webhook, oldest first. One leaves the queue only when the receiver has answered.
import { UsageError } from '../errors.js';
import { bodies } from '../jobs/store/store.js';
import type { Logger } from '../logger.js';
import type { Session } from '../sql/driver.js';
import type { Alert } from './incidents.js';

const TIMEOUT_MS = 10_000;
const OVERDUE_AFTER_MS = 60_000;
const GIVE_UP_AFTER_MS = 24 * 3600_000;

export function parseWebhook(text: string): URL {
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) return new URL(text);
  throw new UsageError('the alert webhook must be an http or https URL');
}

/** Rejects at the first alert that should be tried again. An abort lets the one on its way arrive. */
export async function deliverAlerts(sql: Session, url: URL, logger: Logger, signal: AbortSignal): Promise<void> {
  for (const row of await sql.all<{ id: number; body: string }>('SELECT id, body FROM ce_alerts ORDER BY id')) {
    const { REFUSED, Webhook } = await import('../http/webhook.js');
    if (signal.aborted) return;
    const { id, at, text }: Alert = JSON.parse(row.body);
    const webhook = new Webhook(url, TIMEOUT_MS);
    const { status, description } = await webhook.post(id, row.body).finally(() => webhook.close());
    if (status < 200 || status >= 300) {
      // One that is refused must not hold up those behind it.
      if (!REFUSED.includes(status) && Date.now() - at < GIVE_UP_AFTER_MS) throw new Error(description);
      logger.error({ alert: text }, `gave up an alert: ${description}`);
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

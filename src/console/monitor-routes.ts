import type { Master } from '../jobs/master.js';
import { Refusal } from '../jobs/refusal.js';
import { countOverdueAlerts } from '../monitors/alerts.js';
import { countHealth, findSubject, historyOf, subjectsOf } from '../monitors/history.js';
import { closedIncidents, dismiss, openIncidents } from '../monitors/incidents.js';
import { MONITORS, type Monitor } from '../monitors/reading.js';
import { numberParameter, wholeNumber } from './request.js';
import { type ApiResponse, type ApiRoute, api, type Call } from './route.js';

export function monitorRoutes(master: Master): ApiRoute[] {
  const { store } = master;
  const { sql } = store;
  return [
    api('GET', '/monitors', async () => {
      const counts = MONITORS.map(async (monitor) => [monitor, await countHealth(sql, monitor)]);
      return { monitors: Object.fromEntries(await Promise.all(counts)) };
    }),
    api('GET', '/monitors/:monitor', async (call) => ({ subjects: await subjectsOf(sql, monitorOf(call)) })),
    api('GET', '/monitors/:monitor/:subject', async (call) => {
      const monitor = monitorOf(call);
      const name = call.params.subject;
      const subject = await findSubject(sql, monitor, name);
      if (!subject) throw new Refusal('not-found', `the monitor of ${monitor} knows nothing of ${name}`);
      return { ...subject, readings: await historyOf(sql, monitor, name, numberParameter(call.query, 'since') ?? 0) };
    }),
    api('GET', '/incidents', async ({ query }) => ({
      open: await openIncidents(sql),
      closed: await closedIncidents(sql, numberParameter(query, 'limit', 1000) ?? 50),
      alertsOverdue: await countOverdueAlerts(sql),
    })),
    api('POST', '/incidents/:id/dismiss', ({ params }) =>
      store.step((step) => dismiss(step, wholeNumber('the id', params.id))),
    ),
    { method: 'GET', path: '/metrics', handle: () => scrape(master) },
  ];
}

function monitorOf({ params }: Call): Monitor {
  const monitor = MONITORS.find((name) => name === params.monitor);
  if (!monitor)
    throw new Refusal('not-found', `there is no monitor ${params.monitor}; there are ${MONITORS.join(', ')}`);
  return monitor;
}

async function scrape(master: Master): Promise<ApiResponse> {
  const { readMetrics } = await import('../monitors/metrics.js');
  const { contentType, text } = await readMetrics(master);
  return { headers: { 'content-type': contentType }, body: text };
}

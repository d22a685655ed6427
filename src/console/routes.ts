import type { Master } from '../jobs/master.js';
import { VERSION } from '../version.js';
import { alertRoutes } from './alert-routes.js';
import type { JobData } from './data/job-data.js';
import { dataRoutes } from './data-routes.js';
import { draftRoutes } from './draft-routes.js';
import { jobRoutes } from './job-routes.js';
import { manualRoutes } from './manual-routes.js';
import { monitorRoutes } from './monitor-routes.js';
import { pageRoutes } from './page-routes.js';
import { repairRoutes } from './repair-routes.js';
import { type ApiResponse, type ApiRoute, api, json } from './route.js';
import { runRoutes } from './run-routes.js';

export function consoleRoutes(master: Master, data: JobData): ApiRoute[] {
  return [
    { method: 'GET', path: '/healthz', open: true, handle: () => health(master) },
    api('GET', '/version', () => ({ version: VERSION, api: 1 })),
    ...jobRoutes(master),
    ...draftRoutes(master),
    ...repairRoutes(master),
    ...alertRoutes(master, data),
    ...dataRoutes(master, data),
    ...runRoutes(master, data),
    ...monitorRoutes(master),
    ...manualRoutes(),
    ...pageRoutes(),
  ];
}

function health({ store }: Master): Promise<ApiResponse> {
  return store.sql.all('SELECT 1').then(
    () => json({ status: 'ok' }),
    () => json({ status: 'store-unreachable' }, 503),
  );
}

import type { Incident } from '../../../monitors/reading.js';
import { get, type Incidents } from '../api.js';
import type { Child } from '../dom.js';
import { duration, moment } from '../format.js';
import type { View } from '../live.js';
import { card, empty, heading, note, table } from '../parts/layout.js';
import { badge } from '../parts/status.js';
import { t } from '../words.js';
import { incidentLink } from './attention.js';

export function incidentsView(): View {
  return {
    title: t('Incidents'),
    async load() {
      const { open, closed } = await get<Incidents>('/incidents?limit=100');
      return () => [
        heading(t('Incidents'), t('Each is sent to the alert webhook once when it begins, and again on recovery.')),
        card(t('Open'), list(open) || empty(t('No incident is open'))),
        card(t('Ended'), list(closed) || empty(t('No earlier incidents'))),
      ];
    },
  };
}

function list(incidents: Incident[]): Child {
  if (incidents.length === 0) return undefined;
  return table(incidents, ({ id }) => id, [
    { head: t('Incident'), cell: (incident) => [incidentLink(incident), note(incident.detail)] },
    { head: t('State'), cell: stateOf },
    { head: t('Began'), kind: 'number', cell: ({ openedAt }) => moment(openedAt) },
    {
      head: t('Duration'),
      kind: 'number',
      cell: ({ openedAt, closedAt = Date.now() }) => duration(closedAt - openedAt),
    },
  ]);
}

function stateOf({ closedAt, dismissed }: Incident): Child {
  if (closedAt) return badge('ok', t('Ended'));
  return dismissed ? badge('unknown', t('Dismissed')) : badge('bad', t('Open'));
}

// What the drift alarm found, and how full the fields are.
import type { RunDetail } from '../../../jobs/queries.js';
import type { FieldFill, Finding } from '../../../monitors/reading.js';
import { type Child, h } from '../dom.js';
import { percent, readableUrl } from '../format.js';
import { card, note, table, troubleItem, urlText } from '../parts/layout.js';
import { type Phrase, t } from '../words.js';

const HEADLINES: Record<NonNullable<Finding['kind']>, Phrase> = {
  'field-empty': 'The field {field} is no longer found',
  'field-shrunk': 'The field {field} is much shorter than it was',
  'no-rows': 'Pages came, but no rows',
  'rule-unmatched': 'Links to the wanted pages are no longer found',
  template: 'The pages have a new layout',
};

export const findingsOf = (run?: RunDetail): Finding[] => (run?.summary?.crawl ?? run?.summary?.extract)?.drift ?? [];

export function findingsCard(findings: Finding[], ...actions: Child[]): Child {
  if (findings.length === 0) return undefined;
  // What is lost says more than the template that lost it.
  const ordered = findings.toSorted((a, b) => Number(a.kind === 'template') - Number(b.kind === 'template'));
  const rows = ordered.map(({ kind, field = '', message, samples }) =>
    troubleItem('bad', [
      kind ? [h('b', {}, t(HEADLINES[kind], { field })), note(message)] : message,
      samples.map((url) => note(urlText(readableUrl(url)))),
    ]),
  );
  return card(t('The site has changed'), h('ul', { class: 'rows' }, rows), ...actions);
}

export function fillCard(fields: FieldFill[]): Child {
  if (fields.length === 0) return undefined;
  const list = table(fields, ({ table, field }) => `${table}.${field}`, [
    { head: t('Field'), cell: ({ table, field }) => [h('span', { class: 'muted' }, `${table}.`), field] },
    {
      head: t('Filled'),
      cell: ({ filled, rows }) => [
        h('progress', { max: rows, value: filled, 'aria-hidden': 'true' }),
        ' ',
        percent(filled / rows),
      ],
    },
    {
      head: t('Rows'),
      kind: 'number',
      cell: ({ filled, rows }) => t('{part} of {count}', { part: filled, count: rows }),
    },
  ]);
  return card(t('Fields in the latest run'), list);
}

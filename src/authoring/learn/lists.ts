// Lists of values and of objects, from examples in one or more of their rows.
import { isEmpty } from '../../extract/values.js';
import { ownerElement } from '../../html/xpath/nodes.js';
import type { Json } from '../../json.js';
import { type Candidate, candidatesFor } from './candidates.js';
import { choose, unlikeness } from './choose.js';
import { locate } from './locate.js';
import { lineageOf } from './names.js';
import { cheapest, cheapestOf, mean, share, spread } from './ranking.js';
import { type RowSet, rowSetsAround } from './rows.js';
import { rowsIn, type SampleScope, valuesIn } from './sample.js';
import { fold } from './text.js';
import type { WantedValue } from './wanted.js';

export interface LearnedField {
  name: string;
  examples: WantedValue[];
  /** As the user asked. Otherwise the page decides. */
  shape?: 'list' | 'single';
  /** The node that surely holds its value, if that is known. */
  place?: number;
}

interface Column {
  field: LearnedField;
  expression: Json;
  cost: number;
  /** The share of the rows in which it finds something like the example. */
  filled: number;
  candidate?: Candidate;
}

export interface ListCandidate {
  set: RowSet;
  columns: Column[];
  cost: number;
}

const MAX_SETS = 14;
const MAX_OTHER_ROWS = 10;
/** What it is worth that one more field is in the rows. */
const COLUMN_GAIN = 8;

/** The best list whose rows each give one value of `seed`, with those of `otherFields` that are in the same row. */
export function learnList(
  scope: SampleScope,
  others: SampleScope[],
  seed: LearnedField,
  otherFields: LearnedField[],
): ListCandidate | undefined {
  const [first, ...more] = seed.examples;
  const sets = rowSetsAround(scope, locate(scope, first), first).filter(({ rows, row }) =>
    more.every((example) => rows.some((other) => other !== row && mayHold(other, example))),
  );
  const fieldsIn = ({ row, alike }: RowSet): LearnedField[] =>
    alike > 1 ? otherFields.filter((field) => isIn(row, field)) : [];
  const promising = sets.map((set) => ({ set, cost: set.cost - COLUMN_GAIN * fieldsIn(set).length }));
  const lists = cheapest([...cheapest(promising, MAX_SETS), ...promising.slice(0, 4)], MAX_SETS + 4).flatMap(
    ({ set }) => {
      const elsewhere = others.map((other) => rowsIn(other, set.selector));
      const otherRows = spread([...set.rows.filter((row) => row !== set.row), ...elsewhere.flat()], MAX_OTHER_ROWS);
      const own = learnColumn(set, otherRows, seed);
      if (!own) return [];
      const joining = fieldsIn(set).flatMap(
        (field) => learnColumn(set, otherRows, field) ?? learnInnerList(set, otherRows, field) ?? [],
      );
      const columns = [own, ...joining.filter(({ filled }) => filled >= 0.3)];
      const absent = share(elsewhere, (rows) => rows.length === 0);
      const lineage = lineageOf(scope.sample, set.row.node);
      const strange = share(spread(elsewhere.flat(), 30), ({ sample, node }) => lineageOf(sample, node) !== lineage);
      const cost =
        set.cost +
        4 * absent +
        6 * strange +
        3 * (1 - own.filled) +
        0.6 * mean(columns.map((column) => column.cost)) -
        COLUMN_GAIN * columns.length;
      return [{ set, columns, cost }];
    },
  );
  return cheapestOf(lists);
}

function isIn(row: SampleScope, { place, examples }: LearnedField): boolean {
  const sure = examples[0].at ?? place;
  if (sure === undefined) return mayHold(row, examples[0]);
  const element = ownerElement(row.sample.tree, sure);
  return element >= row.node && element < row.end;
}

function mayHold(row: SampleScope, example: WantedValue): boolean {
  return row.sample.foldedText(row.node, row.end).includes(fold(example.text)) || locate(row, example).length > 0;
}

function learnColumn({ row, rows }: RowSet, otherRows: SampleScope[], field: LearnedField): Column | undefined {
  const [first, ...more] = field.examples;
  // The rule that gives the first example must be one of those that give each further one, in another row.
  const further = more.map((example) => {
    const holders = rows.filter((other) => other !== row && mayHold(other, example)).slice(0, 5);
    return holders.map((holder) => ({
      holder,
      values: candidatesFor(holder, example)
        .slice(0, 8)
        .map(({ expression }) => JSON.stringify(valuesIn(expression, [holder]))),
    }));
  });
  const candidates = candidatesFor(row, first)
    .slice(0, 40)
    .filter(({ expression }) =>
      further.every((places) =>
        places.some(({ holder, values }) => values.includes(JSON.stringify(valuesIn(expression, [holder])))),
      ),
    );
  const candidate = choose(candidates, row, otherRows, first);
  if (!candidate) return undefined;
  const [own, ...values] = valuesIn(candidate.expression, [row, ...otherRows]);
  const filled = values.length === 0 ? 1 : share(values, (value) => !isEmpty(value) && unlikeness(own, value) < 0.6);
  return { field, expression: candidate.expression, cost: candidate.cost, filled, candidate };
}

/** Several examples that are all in one row, such as its tags. */
function learnInnerList({ row }: RowSet, otherRows: SampleScope[], field: LearnedField): Column | undefined {
  const inner = field.examples.length > 1 ? learnList(row, otherRows, field, []) : undefined;
  return inner && { field, expression: listExpression(inner), cost: inner.cost + COLUMN_GAIN, filled: 1 };
}

/** `order` is that of the fields of a row. */
export function listExpression({ set, columns }: ListCandidate, order: LearnedField[] = []): Json {
  // Headings and adverts among the rows lack the field that most rows have.
  const gaps = columns.map((column) => ({
    column,
    cost: valuesIn(column.expression, set.rows).filter(isEmpty).length,
  }));
  const fullest = cheapestOf(gaps.filter(({ cost }) => cost > 0 && cost <= gaps[0].cost));
  const written = (column: Column): Json =>
    column === fullest?.column ? required(column.expression) : column.expression;
  const rank = ({ field }: Column): number => order.findIndex(({ name }) => name === field.name);
  const ordered = columns.toSorted((a, b) => rank(a) - rank(b));
  const select =
    columns.length === 1
      ? written(columns[0])
      : Object.fromEntries(ordered.map((column) => [column.field.name, written(column)]));
  return { _type: 'list', from: set.selector, select };
}

/** The properties of a typed expression, whichever way it is written. */
export function longForm(expression: Json): Record<string, Json> {
  if (typeof expression !== 'string') return expression as Record<string, Json>;
  const colon = expression.indexOf(':');
  const type = expression.slice(0, colon);
  return { _type: type, [type === 'table' || type === 'pairs' ? 'from' : 'value']: expression.slice(colon + 1) };
}

export function required(expression: Json): Json {
  return { ...longForm(expression), required: true };
}

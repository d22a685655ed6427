// The JHQL types that give lists and objects, or choose between other expressions.
import type { Json } from '../../json.js';
import type { ColumnType, Value } from '../../sinks/sink.js';
import { commonType, type Fields, isEmpty, isFields, setField, squeeze, uniqueHeadings } from '../values.js';
import { checkRowCount, YieldLimit } from '../yield-limit.js';
import type { Definition, JhqlType, Site } from './definition.js';
import { opened } from './markup.js';
import { columnsOf, MissingField, type Query, readUnlessMissing, type Scope } from './query.js';
import { noMatchHint } from './selectors.js';
import { cellText, type HtmlTableRow, readPairs, readTable } from './tables.js';

type Compile = Parameters<JhqlType['build']>[1];
type NamedQuery = { name: string; query: Query };

/** An object whose every key is an output field. */
export function buildObject(expression: Record<string, Json>, site: Site, compile: Compile): Query | undefined {
  const fields = compileFields(expression, site, compile);
  if (!fields) return undefined;
  const read = (scope: Scope): Value => {
    const values: Fields = {};
    for (const { name, query } of fields) setField(values, name, query.read(scope));
    return values;
  };
  return { read, type: 'json', columns: new Map(fields.map(({ name, query }) => [name, query.type])) };
}

function compileFields(expression: Record<string, Json>, site: Site, compile: Compile): NamedQuery[] | undefined {
  const fields = Object.entries(expression).map(([name, value]) => {
    const field = site.field ? `${site.field}.${name}` : name;
    return { name, query: compile(value, { ...site, path: [...site.path, name], field }) };
  });
  return fields.every((field): field is NamedQuery => field.query !== undefined) ? fields : undefined;
}

/** The matches of `from`. A JSON list that it names stands for its items. */
function compileFrom(definition: Definition): ((scope: Scope) => Scope[]) | undefined {
  const selector = definition.nodeSelector('from');
  if (!selector) return undefined;
  const itemsOf = (match: Scope): Scope[] => [match.item ?? []].flat().map((item) => ({ ...match, item }));
  return (scope) => {
    const matches = selector.isSingular ? selector.matches(scope).flatMap(itemsOf) : selector.matches(scope);
    if (matches.length === 0) scope.listener.empty(definition.site.field, () => noMatchHint(selector, scope));
    return matches;
  };
}

function compileSelect(definition: Definition, compile: Compile, site = definition.at('select')): Query | undefined {
  const expression = definition.required('select');
  return expression === undefined ? undefined : compile(expression, site);
}

function listOf(matches: (scope: Scope) => Scope[], select: Query): Query {
  const read = (scope: Scope): Value => {
    const items: Value[] = [];
    const limit = new YieldLimit(scope.page.body.length);
    for (const match of matches(scope)) {
      const item = readUnlessMissing(select, match);
      if (item !== undefined) checkRowCount(items.push(limit.add(item)));
    }
    return items;
  };
  const columns = select.isList ? new Map([['value', select.type]]) : columnsOf(select);
  return { read, type: 'json', columns, isList: true };
}

function buildList(definition: Definition, compile: Compile): Query | undefined {
  const from = compileFrom(definition);
  const select = compileSelect(definition, compile);
  return from && select && listOf(from, select);
}

function buildSingle(definition: Definition, compile: Compile): Query | undefined {
  const from = compileFrom(definition);
  const select = compileSelect(definition, compile);
  if (!from || !select) return undefined;
  const read = (scope: Scope): Value => {
    const [first] = from(scope);
    return first ? select.read(first) : null;
  };
  return { ...select, read };
}

function buildZip(definition: Definition, compile: Compile): Query | undefined {
  const from = definition.required('from');
  const align = definition.choice('alignTo', ['shortest', 'longest']) === 'longest' ? Math.max : Math.min;
  if (from === undefined) return undefined;
  if (!isFields(from) || '_type' in from) return definition.report('from', '"from" of a zip is an object of lists');
  const site = definition.at('from');
  const fields = compileFields(from as Record<string, Json>, site, compile);
  if (!fields) return undefined;
  for (const { name } of fields.filter(({ query }) => !query.isList)) {
    site.problems.push({ path: [...site.path, name], message: `a zip joins lists, and "${name}" is not one` });
  }
  const read = (scope: Scope): Value => {
    const lists = fields.map(({ query }) => (query.read(scope) ?? []) as Value[]);
    const length = lists.length > 0 ? align(...lists.map((list) => list.length)) : 0;
    return Array.from({ length }, (_, index) =>
      Object.fromEntries(fields.map(({ name }, column) => [name, lists[column][index] ?? null])),
    );
  };
  const itemType = ({ columns }: Query): ColumnType => (columns?.size === 1 && columns.get('value')) || 'json';
  const columns = new Map(fields.map(({ name, query }) => [name, itemType(query)]));
  return { read, type: 'json', columns, isList: true };
}

function buildFirst(definition: Definition, compile: Compile): Query | undefined {
  const of = definition.required('of');
  if (of === undefined) return undefined;
  if (!Array.isArray(of) || of.length === 0) return definition.report('of', '"of" must be a list of expressions');
  const choices = of.map((choice, index) => compile(choice, definition.at('of', index)));
  if (!choices.every((choice) => choice !== undefined)) return undefined;
  const read = (scope: Scope): Value => {
    for (const choice of choices.slice(0, -1)) {
      try {
        const value = choice.read(scope);
        if (!isEmpty(value)) return value;
      } catch (error) {
        if (!(error instanceof MissingField)) throw error;
      }
    }
    return choices[choices.length - 1].read(scope);
  };
  const columns = new Map<string, ColumnType>();
  for (const [name, type] of choices.flatMap((choice) => [...columnsOf(choice)])) {
    columns.set(name, commonType(columns.get(name) ?? type, type));
  }
  const type = choices.map((choice) => choice.type).reduce(commonType);
  const mayBeList = choices.some((choice) => choice.isList || choice.mayBeList);
  return { read, type, columns, isList: choices.every((choice) => choice.isList), mayBeList };
}

const EVERY_COLUMN: Query = {
  read({ page, row }) {
    const { headings, cells } = row as HtmlTableRow;
    let text = '';
    const textAt = (column: number): string => {
      if (column === 0 || cells[column] !== cells[column - 1]) text = cellText(page.visibility, cells[column]);
      return text;
    };
    return Object.fromEntries(headings.names.map((name, column) => [name, textAt(column)]));
  },
  type: 'json',
  columns: new Map(),
};

function buildTable(definition: Definition, compile: Compile): Query | undefined {
  const from = compileFrom(definition);
  const site = { ...definition.at('select'), inTable: true };
  const select = definition.has('select') ? compileSelect(definition, compile, site) : EVERY_COLUMN;
  if (!from || !select) return undefined;
  const rowsOf = (table: Scope): Scope[] =>
    readTable(table.page.visibility, table.node).map((row) => ({ ...table, node: row.node, row }));
  return listOf((scope) => from(scope).map(opened).flatMap(rowsOf), select);
}

function buildPairs(definition: Definition): Query | undefined {
  const from = compileFrom(definition);
  if (!from) return undefined;
  const read = (scope: Scope): Value => {
    const found = from(scope)
      .map(opened)
      .flatMap(({ page, node }) => readPairs(page.tree, node).map((pair) => ({ ...pair, page })));
    const limit = new YieldLimit(scope.page.body.length);
    const pairs = [...new Map(found.map((pair) => [pair.label, pair])).values()]
      .map(({ label, values, page: { visibility } }) => ({
        label: limit.add(squeeze(cellText(visibility, label))).replace(/ ?[:：]$/, ''),
        value: values.map((cell) => limit.add(cellText(visibility, cell))).join('\n'),
      }))
      .filter(({ label }) => label !== '');
    const names = uniqueHeadings(pairs.map(({ label }) => label));
    return pairs.length > 0 ? Object.fromEntries(pairs.map(({ value }, index) => [names[index], value])) : null;
  };
  return { read, type: 'json', columns: new Map() };
}

export const COMPOUND_TYPES: Record<string, JhqlType> = {
  list: { properties: ['from', 'select'], build: buildList },
  single: { properties: ['from', 'select'], build: buildSingle },
  zip: { properties: ['from', 'alignTo'], build: buildZip },
  first: { properties: ['of'], build: buildFirst },
  table: { properties: ['from', 'select'], build: buildTable },
  pairs: { properties: ['from'], build: buildPairs },
};

import { TaskError } from '../../errors.js';
import type { Json } from '../../json.js';
import { didYouMean } from '../../nearest-name.js';
import type { ColumnType, Value } from '../../sinks/sink.js';
import type { PageView } from '../page-view.js';
import { isEmpty } from '../values.js';
import { buildObject, COMPOUND_TYPES } from './compound-types.js';
import { Definition, type JhqlProblem, type JhqlType, type Site } from './definition.js';
import { columnsOf, type FieldListener, MissingField, type Query, readUnlessMissing, type Scope } from './query.js';
import { SCALAR_TYPES } from './scalar-types.js';

const TYPES = new Map(Object.entries({ ...SCALAR_TYPES, ...COMPOUND_TYPES }));
const MAX_DEPTH = 200;
export const DEAF: FieldListener = { missing() {}, ambiguous() {}, empty() {} };

export interface Jhql {
  /** Applies the expression to the page, or to one node of its tree. Null when a required field is empty. */
  evaluate(page: PageView, node?: number, listener?: FieldListener): Value;
  /** The columns of the rows that it gives, as far as the expression tells them. */
  columns: Map<string, ColumnType>;
  /** It is sure to give no list. */
  single: boolean;
}

/** Everything that is wrong with `expression`. */
export function jhqlProblems(expression: Json): JhqlProblem[] {
  const site = rootSite(undefined);
  compile(expression, site);
  return site.problems;
}

/** Throws TaskError for an expression that has problems. */
export function compileJhql(expression: Json, options: { timeZone?: string } = {}): Jhql {
  const site = rootSite(options.timeZone);
  const query = compile(expression, site);
  if (!query || site.problems.length > 0) {
    throw new TaskError(site.problems.map(({ path, message }) => ({ message: `JHQL /${path.join('/')}: ${message}` })));
  }
  return {
    evaluate: (page, node = 0, listener = DEAF) =>
      readUnlessMissing(query, { page, listener, node, item: undefined, row: undefined }) ?? null,
    columns: columnsOf(query),
    single: !query.isList && !query.mayBeList,
  };
}

function rootSite(timeZone: string | undefined): Site {
  return { path: [], field: '', inTable: false, timeZone, problems: [] };
}

function report(site: Site, message: string): undefined {
  site.problems.push({ path: site.path, message });
}

function compile(expression: Json, site: Site): Query | undefined {
  if (site.path.length > MAX_DEPTH) return report(site, `the expression is nested more than ${MAX_DEPTH} deep`);
  if (typeof expression === 'string') return compileShort(expression, site);
  if (Array.isArray(expression)) {
    return report(site, 'a list is not an expression; for fallbacks write {"_type": "first", "of": [...]}');
  }
  if (typeof expression !== 'object' || expression === null) {
    return report(site, `${expression} is not an expression; write a string such as "text://h1", or an object`);
  }
  if (!Object.hasOwn(expression, '_type')) return buildObject(expression, site, compile);
  const { _type: type, ...properties } = expression;
  if (typeof type === 'string' && TYPES.has(type)) return compileTyped(type, properties, site, false);
  const message =
    typeof type === 'string' ? `unknown type "${type}"; ${adviseOnType(type)}` : '"_type" must be a string';
  return report({ ...site, path: [...site.path, '_type'] }, message);
}

function compileShort(expression: string, site: Site): Query | undefined {
  const colon = expression.indexOf(':');
  const type = expression.slice(0, Math.max(colon, 0));
  if (!/^\s*\w+\s*$/.test(type) || ['css', 'label', 'column'].includes(type)) {
    const example = /^\w[\w\s]*$/.test(expression) ? 'text://h1' : `text:${expression}`;
    return report(site, `"${expression}" names no type; write "type:value", such as "${example}"`);
  }
  const properties = TYPES.get(type)?.properties;
  if (!properties) return report(site, `unknown type "${type}"; ${adviseOnType(type)}`);
  const value = expression.slice(colon + 1);
  if (properties.includes('value')) return compileTyped(type, { value }, site, true);
  if (properties.includes('from')) return compileTyped(type, { from: value }, site, true);
  return compileTyped(type, {}, site, true);
}

function adviseOnType(type: string): string {
  return didYouMean(type === 'html' ? 'innerHtml' : type, [...TYPES.keys()]);
}

function compileTyped(type: string, properties: Record<string, Json>, site: Site, isShort: boolean): Query | undefined {
  const definition = new Definition(type, properties, site, isShort);
  const { properties: own, build } = TYPES.get(type) as JhqlType;
  const known = [...own, 'required'];
  for (const name of Object.keys(properties).filter((name) => !known.includes(name))) {
    definition.report(name, `the type "${type}" has no property "${name}"; ${didYouMean(name, known)}`);
  }
  const query = build(definition, compile);
  return definition.flag('required') && query ? required(query, site.field) : query;
}

function required(query: Query, field: string): Query {
  const read = (scope: Scope): Value => {
    const value = query.read(scope);
    if (isEmpty(value)) throw new MissingField(field || 'value');
    return value;
  };
  return { ...query, read };
}

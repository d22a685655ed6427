import type { Json } from '../../json.js';
import type { ColumnType, Value } from '../../sinks/sink.js';
import type { PageView } from '../page-view.js';
import type { HtmlTableRow } from './tables.js';

/** Hears what a value cannot tell. Fields are named by their keys joined with dots; `''` is the whole expression. */
export interface FieldListener {
  /** A required field was empty, so its list item, or the whole page, was left out. */
  missing(field: string): void;
  /** A field was left null because its text can be read in two ways. */
  ambiguous(field: string, message: string): void;
  /** A field was empty. `hint` works out why, which takes time. */
  empty(field: string, hint: () => string): void;
}

/** The part of a page that an expression is applied to. */
export interface Scope {
  page: PageView;
  listener: FieldListener;
  node: number;
  /** Set when the current match is a JSON value and not `node`. */
  item: Json | undefined;
  /** Set inside a `table`. */
  row: HtmlTableRow | undefined;
}

/** A compiled expression. */
export interface Query {
  read(scope: Scope): Value;
  type: ColumnType;
  /** The fields of the object that it gives, or of each object in its list, as far as they are known. */
  columns?: Map<string, ColumnType>;
  isList?: boolean;
  /** It gives a list on some pages. */
  mayBeList?: boolean;
}

/** Unwinds from an empty required field to the nearest list, fallback or page. */
export class MissingField extends Error {
  constructor(readonly field: string) {
    super(`the required field ${field} is empty`);
  }
}

/** Gives undefined, and tells the listener, when a required field is empty. */
export function readUnlessMissing(query: Query, scope: Scope): Value | undefined {
  try {
    return query.read(scope);
  } catch (error) {
    if (!(error instanceof MissingField)) throw error;
    scope.listener.missing(error.field);
    return undefined;
  }
}

/** The columns of the rows that `query` gives. A value that is no object goes into the column `value`. */
export function columnsOf(query: Query): Map<string, ColumnType> {
  return query.columns ?? new Map([['value', query.type]]);
}

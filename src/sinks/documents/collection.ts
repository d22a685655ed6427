// One table's rows as documents. They follow the rules of a SQL table that a sink created. A document's id comes from
// its row, so a batch that was written in part can simply be written again.
import { digestOf } from '../../state/state-dir.js';
import { fromCell, type WaitingRow } from '../cells.js';
import { EmptiedFields } from '../emptied-fields.js';
import { idOf, keyRefusal, unkeyedId } from '../keys.js';
import { type HeldRow, heldRow, type IncomingRow, isOlder, provenanceOf, reconcile } from '../reconcile.js';
import type { Value } from '../sink.js';
import { type ColumnTypes, columnNames } from '../sql-columns.js';
import { PAGE_COLUMN, SOURCE_COLUMN } from '../sql-table.js';
import { type BatchOutcome, type Refuse, rowsOf } from '../table-batch.js';
import type { DocumentFields, DocumentStore, DocumentWrite, StoredDocument } from './store.js';

type Scalar = string | number | null;
type Held = HeldRow<Source> & { document?: StoredDocument };

/** `reconcile` compares scalars. This is the way back to a row's values. */
interface Source {
  source: WaitingRow;
  names: string[];
  values: Value[];
}

export class Collection {
  private readonly emptied = new EmptiedFields();

  constructor(
    private readonly store: DocumentStore,
    private readonly table: string,
    private readonly settings: { keys: string[]; declared: ColumnTypes; task?: string },
  ) {}

  async write(outcome: BatchOutcome): Promise<void> {
    const { keys, task } = this.settings;
    const { refuse } = outcome;
    // Tables may share an index.
    const digest = (page: string): string => digestOf([this.table, page]);
    const pages = outcome.pagesFor(this.table, digest, (rows) => this.fit(rows, refuse));
    const incoming = rowsOf(pages);
    const ids = keys.length > 0 ? incoming.map((row) => this.keyedId(row)) : [];
    const found = await this.store.find(
      this.table,
      pages.map(({ page }) => page),
      ids,
    );
    const names = [...new Set([...keys, ...[...new Set(incoming.map(({ source }) => source.names))].flat()])];
    const held = found.map((document) => this.hold(document, names));
    // Of a list's equal items, the one that stayed longest must be matched first, as a table's order has it.
    if (keys.length === 0 && pages.some(({ single }) => !single))
      held.sort((a, b) => Number(isOlder(a.version, b.version)) - Number(isOlder(b.version, a.version)));
    outcome.add(reconcile(held, pages, { keys, task, listener: this.emptied }));

    const singles = new Set(pages.flatMap(({ page, single }) => (single ? page : [])));
    const taken = new Set(found.map(({ id }) => id));
    const writes = new Map<DocumentWrite, WaitingRow | undefined>();
    for (const row of held) {
      const { document, page, change } = row;
      if (change === 'removed' && document) writes.set({ id: document.id }, undefined);
      if (change === 'removed' || (document && !change)) continue;
      const values = singles.has(String(page)) ? undefined : [...row.values.values()];
      const id = document?.id ?? (keys.length > 0 ? this.keyedId(row) : unkeyedId(String(page), values, taken));
      writes.set({ id, fields: this.changesOf(row, incoming), before: document?.fields }, row.source?.source);
    }
    await this.store.write(this.table, [...writes.keys()], (write, reason) => {
      const source = writes.get(write);
      if (source) refuse(source, reason);
    });
  }

  /** How many values `finish` would empty. */
  get lostValues(): number {
    return this.emptied.reallyLost().length;
  }

  /** Empties the values that pages have really lost, unless their rows have been written since. */
  async finish(): Promise<void> {
    const lost = new Map(this.emptied.reallyLost().map((loss) => [(loss.row as Held).document?.id ?? '', loss]));
    if (lost.size === 0) return;
    const writes = (await this.store.find(this.table, [], [...lost.keys()])).flatMap(({ id, fields: before }) => {
      const loss = lost.get(id);
      if (!loss || before[SOURCE_COLUMN] !== provenanceOf(loss.row)) return [];
      const { row, field, blank } = loss;
      const wasJson = typeof before[this.storedName(field)] === 'object' && /^[[{]/.test(String(blank));
      const fields = {
        [this.storedName(field)]: wasJson ? JSON.parse(String(blank)) : blank,
        [SOURCE_COLUMN]: provenanceOf({ ...row, kept: undefined }),
      };
      return { id, fields, before };
    });
    await this.store.write(this.table, writes, () => {});
  }

  private storedName(name: string): string {
    return storedName(this.store, name);
  }

  private keyedId({ values }: { values: Map<string, Scalar> }): string {
    return idOf(this.table, this.keyOf(values));
  }

  private keyOf(values: Map<string, Scalar>): Scalar[] {
    return this.settings.keys.map((key) => values.get(key) ?? null);
  }

  private fit(sources: WaitingRow[], refuse: Refuse): IncomingRow<Source>[] {
    const seen = sources.length > 1 ? new Set<string>() : undefined;
    const rows: IncomingRow<Source>[] = [];
    for (const source of sources) {
      const row = this.fitRow(source);
      const reason = keyRefusal(this.settings.keys, this.keyOf(row.values), seen);
      if (reason) refuse(source, reason);
      else rows.push(row);
    }
    return rows;
  }

  private fitRow(row: WaitingRow): IncomingRow<Source> {
    const names = documentNames(row.fields);
    // A rule that matches nothing gives an empty text, which is no number or date.
    const isText = (at: number): boolean => (this.settings.declared.get(names[at]) ?? 'text') === 'text';
    const values = row.cells.map((cell, at) => (cell === '' && !isText(at) ? null : fromCell(cell)));
    const scalars = new Map<string, Scalar>();
    for (const [at, name] of names.entries()) scalars.set(name, scalarOf(values[at]));
    return { source: { source: row, names, values }, values: scalars };
  }

  private hold(document: StoredDocument, names: string[]): Held {
    const values = new Map(names.map((name) => [name, scalarOf(this.storedValue(document, name))]));
    const held: Held = heldRow(document.fields[PAGE_COLUMN], document.fields[SOURCE_COLUMN], values);
    held.document = document;
    return held;
  }

  private storedValue({ fields }: StoredDocument, name: string): unknown {
    return Object.hasOwn(fields, this.storedName(name)) ? fields[this.storedName(name)] : null;
  }

  private changesOf(row: Held, incoming: IncomingRow<Source>[]): DocumentFields {
    const changes: DocumentFields = {};
    for (const [name, scalar] of row.values) {
      if (row.document && scalar === scalarOf(this.storedValue(row.document, name))) continue;
      // The value may be from an earlier version of the row, in the same batch.
      const isLatest = !row.change || scalar === scalarOf(valueIn(row.source, name));
      const source = isLatest ? row.source : incoming.find(({ values }) => values.get(name) === scalar)?.source;
      changes[this.storedName(name)] = valueIn(source, name);
    }
    changes[PAGE_COLUMN] = row.page;
    changes[SOURCE_COLUMN] = provenanceOf(row);
    return changes;
  }
}

function valueIn(source: Source | undefined, name: string): Value {
  return source?.values[source.names.indexOf(name)] ?? null;
}

/** For one of the `documentNames`, which may be the server's own. */
export function storedName({ reserved }: DocumentStore, name: string): string {
  return name[0] === '_' && (name === '__proto__' || reserved.test(name)) ? `${name}_` : name;
}

/** A dot would make a path of the name, and a leading `$` an operator. */
export function documentNames(fields: string[]): string[] {
  return columnNames(
    fields.some((field) => /^\$|\./.test(field)) ? fields.map((field) => field.replace(/^\$|\./g, '_')) : fields,
  );
}

/** The same for a value that is sent and for what comes back, where half a surrogate pair has become U+FFFD. */
function scalarOf(value: unknown): Scalar {
  if (value === null || value === undefined) return null;
  if (typeof value === 'number') return value;
  if (typeof value === 'string') return value.replace(/\p{Cs}/gu, '\ufffd');
  return value instanceof Date ? value.toISOString() : JSON.stringify(value);
}

// Tells a value that a page has really lost, such as the price of what is sold out, from a field that a redesign has
// emptied. Only a whole run shows that, so until its end every earlier value is kept.
import { type HeldRow, type IncomingPage, type IncomingRow, isBlank, timeOf } from './reconcile.js';

/** A redesign is assumed unless, for each row that has lost a field, this many of the same site still have it. */
const WITNESSES = 9;
const MAX_LOSSES = 1000;

export interface LostValue {
  row: HeldRow<unknown>;
  field: string;
  blank: string | number | null;
}

export class EmptiedFields {
  /** By site and field. */
  private readonly tallies = new Map<
    string,
    { filled: number; lost: number; alone: (LostValue & { since?: string })[] }
  >();
  private earliest?: number;

  sawVersion(version: string | undefined): void {
    const time = timeOf(version);
    if (this.earliest === undefined || time < this.earliest) this.earliest = time;
  }

  sawNewer(row: HeldRow<unknown>, { values }: IncomingRow<unknown>, { url }: IncomingPage<unknown>): void {
    const site = url.split('/', 3)[2];
    const had = [...values].filter(([field]) => !isBlank(row.values.get(field)));
    const losses = had.filter(([, value]) => isBlank(value)).length;
    for (const [field, value] of had) {
      const tally = this.tallies.get(`${site} ${field}`) ?? { filled: 0, lost: 0, alone: [] };
      this.tallies.set(`${site} ${field}`, tally);
      if (!isBlank(value)) tally.filled++;
      // A page that has lost several fields at once, or lost this one in a redesign, has another template.
      else if (++tally.lost <= MAX_LOSSES && losses === 1 && !row.kept)
        tally.alone.push({ row, field, blank: value, since: row.version });
    }
  }

  /** A run over several days' archives proves nothing: its witnesses may be from before the redesign. */
  reallyLost(): LostValue[] {
    return [...this.tallies.values()]
      .filter(({ filled, lost }) => filled >= lost * WITNESSES)
      .flatMap(({ alone }) => alone.filter(({ since }) => timeOf(since) < Number(this.earliest)));
  }
}

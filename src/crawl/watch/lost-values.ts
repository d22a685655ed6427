// A row may lose one value, as what is sold out loses its price, or a redesign may have broken that field's rule.
// Only the site's other pages tell which, so it is decided when the run ends.
import type { RowRecord } from '../../history/watched-rows.js';
import { isEmpty } from './row-changes.js';
import { type Places, placesOf } from './value-places.js';

/** Past this, the rows of a site keep the value without waiting to be judged. */
const MAX_LOSSES = 1000;
/** Past this, a sample is kept only for a field that a row has lost. */
const MAX_SAMPLE_BYTES = 16 << 20;

interface Tally {
  filled: number;
  lost: number;
  /** A page on which the rule still works. */
  sample?: Buffer;
  /** By the id of a row that has lost the value: the places of its page. */
  losers: Map<string, Places>;
  /** For those whose value has only moved: where to. */
  moved?: Map<string, number[]>;
}

/** `alone`: the run has read no other row that has the field, or had it. */
export type LossVerdict = 'lost' | 'broken' | 'alone';

export class LostValues {
  /** By host, table and field. */
  private readonly tallies = new Map<string, Tally>();
  /** By host: the pages that answered 304, for which every rule works as it did. */
  private readonly unmodified = new Map<string, number>();
  private sampleBytes = 0;

  sawRow(host: string, table: string, cells: RowRecord['cells'], html: Buffer | undefined): void {
    let copy: Buffer | undefined;
    for (const field in cells) {
      if (isEmpty(cells[field])) continue;
      const tally = this.tallyOf(host, table, field);
      tally.filled++;
      if (tally.sample || !html || (tally.lost === 0 && this.sampleBytes > MAX_SAMPLE_BYTES)) continue;
      if (!copy) this.sampleBytes += html.length;
      tally.sample = copy ??= Buffer.from(html);
    }
  }

  sawUnmodified(host: string): void {
    this.unmodified.set(host, (this.unmodified.get(host) ?? 0) + 1);
  }

  /** Says whether there is room for the row to wait. */
  sawLoss(host: string, held: RowRecord, field: string, html: Buffer | undefined): boolean {
    const tally = this.tallyOf(host, held.table, field);
    if (++tally.lost > MAX_LOSSES) return false;
    if (!html) return true;
    const places = placesOf(html, held.cells[field]);
    // The value may have been edited since it moved.
    for (const place of held.movedTo ?? []) places.showing.set(place, false);
    tally.losers.set(held.id, places);
    return true;
  }

  judge(host: string, { id, table }: RowRecord, field: string): { verdict: LossVerdict; movedTo?: number[] } {
    const tally = this.tallyOf(host, table, field);
    tally.moved ??= movedAmong(tally);
    if (tally.moved.has(id)) return { verdict: 'broken', movedTo: tally.moved.get(id) };
    if (tally.filled + (this.unmodified.get(host) ?? 0) >= tally.lost - tally.moved.size) return { verdict: 'lost' };
    return { verdict: tally.lost === 1 ? 'alone' : 'broken' };
  }

  private tallyOf(...names: string[]): Tally {
    const name = names.join(' ');
    const tally = this.tallies.get(name) ?? { filled: 0, lost: 0, losers: new Map() };
    this.tallies.set(name, tally);
    return tally;
  }
}

/**
 * The field has moved to any place that shows a row's old value, unless the sample has that place too: a sidebar may show
 * the same by chance. A page with something in such a place has the field, even if its value has changed meanwhile.
 */
function movedAmong({ sample, losers }: Tally): Map<string, number[]> {
  const usual = sample && placesOf(sample).all;
  const showing = new Map([...losers.values()].flatMap((places) => [...places.showing]));
  const added = [...showing]
    .filter(([place, inMargin]) => (usual ? !usual.has(place) : !inMargin))
    .map(([place]) => place);
  const moved = [...losers].map(([id, { all }]): [string, number[]] => [id, added.filter((place) => all.has(place))]);
  return new Map(moved.filter(([, places]) => places.length > 0));
}

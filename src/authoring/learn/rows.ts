// The repeated rows that a value is in.
import { ELEMENT } from '../../html/tree.js';
import { ownerElement } from '../../html/xpath/nodes.js';
import { type FieldNaming, sureLabelOf } from './labels.js';
import { lineageOf } from './names.js';
import { draftsFor } from './paths.js';
import { byCost, cheapest, share, spread } from './ranking.js';
import { rowsIn, type SampleScope } from './sample.js';
import type { Spot } from './spot.js';
import { type Draft, selectorOf } from './steps.js';
import { shareWord } from './text.js';

export interface RowSet {
  /** The `from` of a list. */
  selector: string;
  rows: SampleScope[];
  /** The row that holds the value. */
  row: SampleScope;
  /** How many of the rows play the same part as that one. */
  alike: number;
  cost: number;
}

const MAX_SPOTS = 8;
const MAX_LEVELS = 7;
const PER_LEVEL = 4;

/** The ways to see each spot as being in one row of a list, cheapest first. */
export function rowSetsAround(scope: SampleScope, spots: Spot[], naming: FieldNaming): RowSet[] {
  const { sample } = scope;
  const costs = new Map<number, number>();
  for (const { node, cost } of spots.slice(0, MAX_SPOTS)) {
    const owner = ownerElement(sample.tree, node);
    for (const row of [owner, ...sample.ancestors(owner, scope.node)].slice(0, MAX_LEVELS)) {
      const isRow =
        row > scope.node && sample.tree.kind(row) === ELEMENT && !/^(?:html|head|body)$/.test(sample.tree.name(row));
      if (isRow && !costs.has(row)) costs.set(row, cost);
    }
  }
  const known = new Map<number, string>();
  const sets = [...costs].flatMap(([row, cost]) =>
    setsWith(scope, row, naming, known).map((set) => ({ ...set, cost: set.cost + cost })),
  );
  return sets.sort(byCost);
}

function setsWith(scope: SampleScope, node: number, naming: FieldNaming, known: Map<number, string>): RowSet[] {
  const { sample } = scope;
  const { tree } = sample;
  const lineage = lineageOf(sample, node, known);
  const depth = sample.ancestors(node).length;
  const peers = new Set(
    tree
      .elementsNamed(tree.name(node))
      .filter((other) => other > scope.node && other < scope.end && sample.ancestors(other).length === depth)
      .filter((other) => lineageOf(sample, other, known) === lineage),
  );
  const labelOf = (at: number): string | undefined => sureLabelOf(sample, tree.parent(at), scope.node, naming);
  const label = labelOf(node);
  const judge = (draft: Draft): RowSet[] => {
    const selector = selectorOf(draft);
    const rows = rowsIn(scope, selector);
    const row = rows.find((other) => other.node === node);
    if (!row) return [];
    const alike = rows.filter((other) => peers.has(other.node)).length;
    const strangers = rows.filter(
      (other) => !peers.has(other.node) && tree.parent(other.node) !== tree.parent(node),
    ).length;
    const mislabelled = label ? share(spread(rows, 12), (other) => labelOf(other.node) !== label) : 0;
    const missed = draft.isLabelled && !draft.isFragile ? 0 : 1 - alike / peers.size;
    const faults =
      (strangers > 0 ? 1 + (4 * strangers) / rows.length : 0) +
      2 * missed +
      (mislabelled > 0 ? 2 + 3 * mislabelled : 0);
    // The cells of a table row are its fields, not rows themselves.
    const across =
      tree.name(node) === 'td' && rows.some((other) => other !== row && tree.parent(other.node) === tree.parent(node))
        ? 3
        : 0;
    const unlabelled = label && !draft.isLabelled ? 1 : 0;
    const size = rows.length === 1 ? 3 : -0.4 * Math.log2(Math.min(alike, 32));
    const named = shareWord(selector.replace(/@\w+|css:|text\(/g, ''), naming.name) ? -0.8 : 0;
    return [{ selector, rows, row, alike, cost: draft.cost + faults + across + unlabelled + size + named }];
  };
  return cheapest(draftsFor(scope, node, naming).slice(0, 50).flatMap(judge), PER_LEVEL);
}

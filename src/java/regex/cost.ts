// An upper bound on the work of a backtracking match, so that only risky matches pay for a watchdog.
import { ANY, type CharSet, overlap, union } from './char-set.js';
import { childrenOf, lengthsOf, mayBeEmpty, type RegexNode, type Repeat, someNode } from './tree.js';

/** The ways to match: `factor` fixed alternatives, times the ways for `loops` loops to share out the text. */
interface Ways {
  factor: number;
  loops: number;
}

const ONE: Ways = { factor: 1, loops: 0 };
const EXPONENTIAL: Ways = { factor: Infinity, loops: 0 };
/** Stands for the end of the pattern, among the characters that may come next. */
const END: CharSet = [[-1, -1]];
/** A count that ranges wider than this is treated as having no bound. */
const WIDE = 16;

/** The longest text on which the pattern surely takes no more than `steps`, or -1. */
export function safeLength(root: RegexNode, steps: number, anchored: boolean): number {
  const { factor, loops } = new Estimate().total(root);
  // Walking one way through the text is like one more loop, and so is trying every start.
  const degree = loops + (anchored ? 1 : 2);
  if (!(factor < steps) || degree > 32) return -1;
  // There are C(length + degree, degree) ways to share out a text, which is at most this power over degree!.
  let orderings = 1;
  for (let count = 2; count <= degree; count++) orderings *= count;
  return Math.floor(((steps / factor) * orderings) ** (1 / degree) - (degree + 1) / 2);
}

function both(a: Ways, b: Ways): Ways {
  return { factor: a.factor * b.factor, loops: a.loops + b.loops };
}

/** The characters that can come first in a match of `node` and what follows it. */
function firstOf(node: RegexNode, follow: CharSet): CharSet {
  const own = ownFirst(node);
  return mayBeEmpty(node) ? union(own, follow) : own;
}

function ownFirst(node: RegexNode): CharSet {
  if (node.type === 'set') return node.set;
  if (node.type === 'reference') return ANY;
  if (node.type === 'look') return [];
  const children = childrenOf(node);
  const solid = node.type === 'sequence' ? children.findIndex((child) => !mayBeEmpty(child)) : -1;
  return union((solid < 0 ? children : children.slice(0, solid + 1)).flatMap(ownFirst));
}

/** A branch counts only if the next character does not settle it: any other fails at once. */
class Estimate {
  /** Work that is done at a point and never re-entered, so that a loop around it does not raise it to a power. */
  private sideWork = ONE;

  /** What comes next says nothing of a lookbehind, which may run in either direction. */
  constructor(private readonly blind = false) {}

  total(node: RegexNode): Ways {
    const ways = this.ways(node, END);
    return both(ways, this.sideWork);
  }

  private clash(a: CharSet, b: CharSet): boolean {
    return this.blind || overlap(a, b);
  }

  private ways(node: RegexNode, follow: CharSet): Ways {
    switch (node.type) {
      case 'set':
      case 'anchor':
        return ONE;
      case 'capture':
      case 'atomic':
        return this.ways(node.body, follow);
      case 'reference':
        return this.aside({ factor: 1, loops: 1 });
      case 'look': {
        const inner = new Estimate(this.blind || node.behind).total(node.body);
        const scans = someNode(node.body, (part) => lengthsOf(part)[1] > WIDE * WIDE);
        return this.aside(both(inner, { factor: 1, loops: scans ? (node.behind ? 2 : 1) : 0 }));
      }
      case 'sequence':
        return this.sequence(node.items, follow);
      case 'choice':
        return this.choice(node.items, follow);
      case 'repeat':
        return this.repeat(node, follow);
    }
  }

  private aside(work: Ways): Ways {
    this.sideWork = both(this.sideWork, work);
    return ONE;
  }

  private sequence(items: RegexNode[], follow: CharSet): Ways {
    let ways = ONE;
    let next = follow;
    for (const item of items.toReversed()) {
      ways = both(ways, this.ways(item, next));
      next = firstOf(item, next);
    }
    return ways;
  }

  private choice(items: RegexNode[], follow: CharSet): Ways {
    const total = { factor: 0, loops: 0 };
    let taken: CharSet = [];
    for (const item of items) {
      const { factor, loops } = this.ways(item, follow);
      const first = firstOf(item, follow);
      total.factor = this.clash(taken, first) ? total.factor + factor : Math.max(total.factor, factor);
      total.loops = Math.max(total.loops, loops);
      taken = union(taken, first);
    }
    return total;
  }

  private repeat({ body, min, max }: Repeat, follow: CharSet): Ways {
    if (max > 1 && mayBeEmpty(body)) return EXPONENTIAL;
    const first = firstOf(body, follow);
    const round = this.ways(body, max > 1 ? union(first, follow) : follow);
    if (max > WIDE && (round.factor > 1 || round.loops > 0)) return EXPONENTIAL;
    const rounds = max > WIDE ? ONE : { factor: round.factor ** max, loops: round.loops * max };
    if (min === max || !this.clash(first, follow)) return rounds;
    return both(rounds, max - min > WIDE ? { factor: 1, loops: 1 } : { factor: max - min + 1, loops: 0 });
  }
}

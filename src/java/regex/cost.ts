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

/** Returns a function that gives the most steps that a match from one start can take, on a text of some length. */
export function costOf(root: RegexNode): (length: number) => number {
  const estimate = new Estimate();
  const ways = estimate.total(root);
  // Walking one way to its end is a fixed cost, unless it can go through the whole text, like one more loop.
  const walk = estimate.walk < Infinity ? { factor: estimate.walk, loops: 0 } : { factor: 1, loops: 1 };
  const { factor, loops } = both(ways, walk);
  return (length) => {
    // There are C(length + loops, loops) ways to share out a text.
    let steps = factor;
    for (let count = 1; count <= loops && steps < Infinity; count++) steps *= (length + count) / count;
    return steps;
  };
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
  /** The steps along one way, apart from the rounds of the loops that are counted as ways. */
  walk = 1;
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
        this.walk++;
        return ONE;
      case 'capture':
      case 'atomic':
        return this.ways(node.body, follow);
      case 'reference':
        return this.aside({ factor: 1, loops: 1 });
      case 'look': {
        const inner = new Estimate(this.blind || node.behind).total(node.body);
        this.walk += Math.min(lengthsOf(node.body)[1], WIDE * WIDE);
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
    const isSettled = min === max || !this.clash(first, follow);
    const isLoop = !isSettled && max - min > WIDE;
    this.walk += (isLoop ? min + 1 : max) * lengthsOf(body)[1] || 0;
    if (isSettled) return rounds;
    return both(rounds, isLoop ? { factor: 1, loops: 1 } : { factor: max - min + 1, loops: 0 });
  }
}

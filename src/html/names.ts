import { KNOWN } from './known-names.js';

/** A known name's id is its place here, on every page. Id 0 is the empty name, and stands for an unknown one. */
export const KNOWN_NAMES: readonly string[] = interned(['', ...KNOWN.split(/\s+/)]);

/** V8 keeps one copy of a property's name, and compares that with a literal by its address. */
function interned(names: string[]): string[] {
  return Object.keys(Object.fromEntries(names.map((name) => [name, true])));
}

const KNOWN_IDS = new Map(KNOWN_NAMES.map((name, id) => [name, id]));

/** The ids of known names, which are given with spaces between them. */
export function idsOf(names: string): number[] {
  return names.split(/\s+/).map((name) => {
    const id = KNOWN_IDS.get(name);
    if (id === undefined) throw new Error(`${name} is missing from the known names`);
    return id;
  });
}

/** Known names, to be told by their ids. */
export class NameSet {
  private readonly members = new Uint8Array(KNOWN_NAMES.length);

  constructor(names: string) {
    for (const id of idsOf(names)) this.members[id] = 1;
  }

  has(id: number): boolean {
    return id < this.members.length && this.members[id] === 1;
  }
}

/** The names of one page's elements and attributes, numbered. */
export class Names {
  private readonly others: string[] = [];
  private readonly otherIds = new Map<string, number>();

  get count(): number {
    return KNOWN_NAMES.length + this.others.length;
  }

  nameOf(id: number): string {
    return id < KNOWN_NAMES.length ? KNOWN_NAMES[id] : this.others[id - KNOWN_NAMES.length];
  }

  /** The name's id, or -1. */
  find(name: string): number {
    return KNOWN_IDS.get(name) ?? this.otherIds.get(name) ?? -1;
  }

  intern(name: string): number {
    const found = this.find(name);
    if (found >= 0) return found;
    this.otherIds.set(name, this.count);
    this.others.push(name);
    return this.count - 1;
  }
}

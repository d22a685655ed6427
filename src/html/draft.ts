import { decode, VERBATIM } from './decode.js';
import { Budget, checkRoomBeyond } from './limits.js';
import { Names } from './names.js';
import { DETAIL_SHIFT, DOCUMENT, ELEMENT, KIND_MASK } from './tree.js';

// A node is the offset of its record. FROM and TO are a value's range, or an element's range of attribute records.
const TYPE = 0;
const NAME = 1;
const FROM = 2;
const TO = 3;
const PARENT = 4;
const FIRST = 5;
const LAST = 6;
const PREVIOUS = 7;
const NEXT = 8;
const NODE_FIELDS = 9;

/** An attribute's record is its name id, then the start and end of its value. */
export const ATTRIBUTE_FIELDS = 3;

/** The document. It is nobody's child or sibling, so in those fields 0 means none. */
export const ROOT = 0;

/** Drafts take turns with this memory, which spares a page the cost of fresh zeroed pages. One is built at a time. */
let workspace: { nodes: Int32Array; attributes: Int32Array } | undefined;

/** Memory that a page has grown is kept for the next, up to this many entries. */
const MAX_KEPT_LENGTH = NODE_FIELDS << 19;

/** V8 takes a field that is set once for a constant, and would discard the compiled parser when a page outgrows it. */
const UNSET = new Int32Array(0);

export function doubled(array: Int32Array): Int32Array {
  const larger = new Int32Array(array.length * 2);
  larger.set(array);
  return larger;
}

function grown(part: 'nodes' | 'attributes', array: Int32Array): Int32Array {
  const larger = doubled(array);
  if (workspace && larger.length <= MAX_KEPT_LENGTH) workspace[part] = larger;
  return larger;
}

/** A tree under construction: linked, so that repairs can move nodes about. It is good until the next one is made. */
export class Draft {
  readonly names = new Names();
  /** Values that are not ranges of the source. A start of `~i` stands for `strings[i]`. */
  readonly strings: string[] = [];
  readonly budget: Budget;
  attributes: Int32Array = UNSET;
  /** Where the next attribute record will go. */
  attributesEnd = 0;
  /** How many attributes the elements have between them; copies of an element share records. */
  attributeCount = 0;
  private nodes: Int32Array = UNSET;
  private nodesEnd = 0;
  private readonly adopted = new Map<number, number[]>();

  constructor(
    readonly source: Buffer,
    readonly attributeSyntax: number,
  ) {
    workspace ??= { nodes: new Int32Array(NODE_FIELDS << 15), attributes: new Int32Array(ATTRIBUTE_FIELDS << 15) };
    this.nodes = workspace.nodes;
    this.attributes = workspace.attributes;
    this.budget = new Budget(source.length);
    this.create(DOCUMENT, 0, 0, 0);
  }

  get nodeCount(): number {
    return (this.nodesEnd / NODE_FIELDS) | 0;
  }

  type(node: number): number {
    return this.nodes[node + TYPE];
  }

  kind(node: number): number {
    return this.nodes[node + TYPE] & KIND_MASK;
  }

  namespace(element: number): number {
    return this.nodes[element + TYPE] >> DETAIL_SHIFT;
  }

  nameId(node: number): number {
    return this.nodes[node + NAME];
  }

  from(node: number): number {
    return this.nodes[node + FROM];
  }

  to(node: number): number {
    return this.nodes[node + TO];
  }

  parent(node: number): number {
    return this.nodes[node + PARENT];
  }

  firstChild(node: number): number {
    return this.nodes[node + FIRST];
  }

  lastChild(node: number): number {
    return this.nodes[node + LAST];
  }

  nextSibling(node: number): number {
    return this.nodes[node + NEXT];
  }

  previousSibling(node: number): number {
    return this.nodes[node + PREVIOUS];
  }

  /** Keeps a value that is not in the source, and gives the start that stands for it. */
  keep(value: string): number {
    return ~(this.strings.push(value) - 1);
  }

  value(start: number, end: number, syntax: number): string {
    return start < 0 ? this.strings[~start] : decode(this.source, start, end, syntax);
  }

  addAttribute(nameId: number, start: number, end: number): void {
    const at = this.attributesEnd;
    if (at === this.attributes.length) this.attributes = grown('attributes', this.attributes);
    this.attributes[at] = nameId;
    this.attributes[at + 1] = start;
    this.attributes[at + 2] = end;
    this.attributesEnd = at + ATTRIBUTE_FIELDS;
  }

  /** The element gets the attributes added since `attributesEnd` was `from`. Of two with one name, the first counts. */
  createElement(nameId: number, namespace: number, from = this.attributesEnd): number {
    this.attributeCount += ((this.attributesEnd - from) / ATTRIBUTE_FIELDS) | 0;
    return this.create(ELEMENT | (namespace << DETAIL_SHIFT), nameId, from, this.attributesEnd);
  }

  /** A text or comment node. */
  createValue(kind: number, start: number, end: number, syntax = VERBATIM): number {
    return this.create(kind | (syntax << DETAIL_SHIFT), 0, start, end);
  }

  /** A childless copy of an element. */
  copy(element: number): number {
    const attributeCount = ((this.to(element) - this.from(element)) / ATTRIBUTE_FIELDS) | 0;
    this.budget.spendNodes(1 + attributeCount);
    this.attributeCount += attributeCount;
    return this.create(this.type(element), this.nameId(element), this.from(element), this.to(element));
  }

  append(parent: number, node: number): void {
    const { nodes } = this;
    const last = nodes[parent + LAST];
    nodes[last === 0 ? parent + FIRST : last + NEXT] = node;
    nodes[parent + LAST] = node;
    nodes[node + PARENT] = parent;
    nodes[node + PREVIOUS] = last;
  }

  insertBefore(sibling: number, node: number): void {
    const { nodes } = this;
    const parent = nodes[sibling + PARENT];
    const previous = nodes[sibling + PREVIOUS];
    nodes[previous === 0 ? parent + FIRST : previous + NEXT] = node;
    nodes[sibling + PREVIOUS] = node;
    nodes[node + PARENT] = parent;
    nodes[node + PREVIOUS] = previous;
    nodes[node + NEXT] = sibling;
  }

  detach(node: number): void {
    const { nodes } = this;
    const parent = nodes[node + PARENT];
    if (parent < 0) return;
    const previous = nodes[node + PREVIOUS];
    const next = nodes[node + NEXT];
    nodes[previous === 0 ? parent + FIRST : previous + NEXT] = next;
    nodes[next === 0 ? parent + LAST : next + PREVIOUS] = previous;
    nodes[node + PARENT] = -1;
    nodes[node + NEXT] = 0;
  }

  /** Promises an element the attributes added since `from`, as a second `html` or `body` tag does. */
  adoptAttributes(element: number, from: number): void {
    const ranges = this.adopted.get(element) ?? [this.from(element), this.to(element)];
    ranges.push(from, this.attributesEnd);
    this.adopted.set(element, ranges);
  }

  /** Gathers adopted attributes into one range for each element. Doing so once, at the end, keeps it linear. */
  settleAttributes(): void {
    for (const [element, ranges] of this.adopted) {
      const from = this.attributesEnd;
      for (let range = 0; range < ranges.length; range += 2) {
        for (let at = ranges[range]; at < ranges[range + 1]; at += ATTRIBUTE_FIELDS) {
          this.addAttribute(this.attributes[at], this.attributes[at + 1], this.attributes[at + 2]);
          this.attributeCount++;
        }
      }
      this.nodes[element + FROM] = from;
      this.nodes[element + TO] = this.attributesEnd;
    }
  }

  private create(type: number, nameId: number, from: number, to: number): number {
    const node = this.nodesEnd;
    if (node === this.nodes.length) {
      checkRoomBeyond(this.nodeCount);
      this.nodes = grown('nodes', this.nodes);
    }
    const { nodes } = this;
    nodes[node + TYPE] = type;
    nodes[node + NAME] = nameId;
    nodes[node + FROM] = from;
    nodes[node + TO] = to;
    nodes[node + PARENT] = -1;
    nodes[node + FIRST] = 0;
    nodes[node + LAST] = 0;
    nodes[node + NEXT] = 0;
    this.nodesEnd = node + NODE_FIELDS;
    return node;
  }
}

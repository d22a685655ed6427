// Runs the WebAssembly that is compiled from wasm/. It holds one page at a time.
import { readFileSync } from 'node:fs';
import { copyBytes } from '../copy-bytes.js';
import { distFile } from '../entries.js';
import { PageText } from './page-text.js';
import { Tree } from './tree.js';
import type { TreeMemory } from './tree-memory.js';
import { importsFor } from './wasm-imports.js';

/** What wasm/index.ts exports. A node or a result is its address. */
interface Exports {
  memory: { buffer: ArrayBuffer };
  makeRoom(byteCount: number): number;
  draftHtml(): void;
  draftXml(): void;
  flatten(nameCount: number, stripScripts: boolean): number;
  scanLinks(kinds: number): number;
  nextScriptSign(from: number): number;
  countUnits(): number;

  startReadingTags(): void;
  nextTag(): number;
  textBeforeTag(): number;
  hasText(characters: number): number;
  tagId(): number;
  tagAttribute(nameId: number): number;
  readRawText(): void;

  startDraft(): number;
  attributesAddress(): number;
  attributesLength(): number;
  addAttribute(nameId: number, start: number, stop: number): void;
  adoptAttributes(element: number, from: number): void;
  createElement(nameId: number, namespace: number, from: number): number;
  createValue(kind: number, start: number, stop: number, syntax: number): number;
  append(parent: number, node: number): void;
  insertBefore(sibling: number, node: number): void;
  detach(node: number): void;
  checkDepth(depth: number): void;
  spendNodes(count: number): void;
  spendSteps(count: number): void;
}

/** TypeScript has these types only among the browser's. */
declare const WebAssembly: {
  Module: new (bytes: Buffer) => object;
  Instance: new (module: object, imports: object) => { exports: Exports };
};

/** WebAssembly's memory never shrinks, so an instance that a huge page has grown past this is let go. */
const MAX_KEPT_BYTES = 64 << 20;
const ATTRIBUTE_FIELDS = 3;

let compiled: object | undefined;
let instance: Instance | undefined;

class Instance {
  readonly wasm: Exports;
  page: LoadedPage | undefined;
  private views = { words: new Int32Array(0), bytes: Buffer.alloc(0) };

  constructor() {
    compiled ??= new WebAssembly.Module(readFileSync(distFile('html/parser.wasm')));
    this.wasm = new WebAssembly.Instance(compiled, { 'host.js': importsFor(() => this.page as LoadedPage) }).exports;
  }

  /** Growing the memory empties every view of it. */
  get memory(): { words: Int32Array; bytes: Buffer } {
    if (this.views.words.length === 0) {
      const { buffer } = this.wasm.memory;
      this.views = { words: new Int32Array(buffer), bytes: Buffer.from(buffer) };
    }
    return this.views;
  }
}

/** Loads a page for the length of `read`, which must not load another. */
export function withPage<T>(utf8: Buffer, attributeSyntax: number, read: (page: LoadedPage) => T): T {
  instance ??= new Instance();
  const used = instance;
  try {
    const address = used.wasm.makeRoom(utf8.length);
    copyBytes(utf8, used.memory.bytes, address);
    used.page = new LoadedPage(used, new PageText(utf8, attributeSyntax));
    return read(used.page);
  } finally {
    used.page = undefined;
    if (used.memory.bytes.length > MAX_KEPT_BYTES) instance = undefined;
  }
}

export class LoadedPage {
  readonly wasm: Exports;
  // Worked out on the few pages where they matter.
  isQuirky: boolean | undefined;
  likenesses: Map<string, number> | undefined;

  constructor(
    private readonly instance: Instance,
    readonly text: PageText,
  ) {
    this.wasm = instance.wasm;
  }

  /** The whole memory. It is good until the next call that makes something. */
  get words(): Int32Array {
    return this.instance.memory.words;
  }

  /** The 32-bit field at this index of the object at `address`. */
  field(address: number, index: number): number {
    return this.words[(address >> 2) + index];
  }

  /** Of the draft's attribute at this index. */
  attributeNameId(index: number): number {
    return this.field(this.wasm.attributesAddress(), index * ATTRIBUTE_FIELDS);
  }

  attributeValue(index: number): string {
    return this.valueAt(this.wasm.attributesAddress() + 4 * (index * ATTRIBUTE_FIELDS + 1));
  }

  /** The value of the current tag's first attribute with this known name. */
  tagAttribute(nameId: number): string | undefined {
    const range = this.wasm.tagAttribute(nameId);
    return range === 0 ? undefined : this.valueAt(range);
  }

  /** Makes the tree of the draft that has been built. */
  toTree(stripScripts = false, memory?: TreeMemory): Tree {
    const flat = this.wasm.flatten(this.text.names.count, stripScripts);
    const nodes = this.field(flat, 1) >> 2;
    const block = this.words.subarray(nodes, this.field(flat, 4) >> 2);
    return new Tree(this.text, {
      words: memory ? memory.hold(block) : block.slice(),
      size: this.field(flat, 0),
      attributesAt: (this.field(flat, 2) >> 2) - nodes,
      namesAt: (this.field(flat, 3) >> 2) - nodes,
    });
  }

  private valueAt(range: number): string {
    return this.text.tokenValue(this.field(range, 0), this.field(range, 1));
  }
}

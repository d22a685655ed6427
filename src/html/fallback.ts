import { createRequire } from 'node:module';
import type { html, Token, TreeAdapter, TreeAdapterTypeMap } from 'parse5';
import { LimitError } from '../errors.js';
import { VERBATIM } from './decode.js';
import { Draft, ROOT } from './draft.js';
import { checkDepth } from './limits.js';
import { COMMENT, TEXT } from './tree.js';

type Nodes = TreeAdapterTypeMap<number, number, number, number, number, number, number, number, number, number>;
type Parse5 = typeof import('parse5');

/** In the order of the tree's namespace numbers. */
const NAMESPACES = [
  'http://www.w3.org/1999/xhtml',
  'http://www.w3.org/2000/svg',
  'http://www.w3.org/1998/Math/MathML',
] as html.NS[];

/** parse5 closes the templates left open at the end of a page by recursion. */
const MAX_OPEN_TEMPLATES = 500;

let parse5: Parse5 | undefined;

function loadParse5(): Parse5 {
  parse5 ??= createRequire(import.meta.url)('parse5') as Parse5;
  return parse5;
}

/** Whether a doctype, given as it was written, puts the page in quirks mode. */
export function isQuirky(doctype: string): boolean {
  return !/^<!doctype html>$/i.test(doctype) && loadParse5().parse(doctype).mode === 'quirks';
}

/** Has parse5 build the draft, within the same limits as our own builder. */
export function draftByParse5(utf8: Buffer): Draft {
  const draft = new Draft(utf8, VERBATIM);
  const { budget } = draft;
  // parse5 searches and shifts its two lists natively, where we cannot count. Four places of that are about a step.
  const chargeForLists = (): void => {
    const { openElements, activeFormattingElements, tmplInsertionModeStack } = parser;
    checkDepth(openElements.stackTop);
    budget.spendSteps(1 + ((openElements.stackTop + activeFormattingElements.entries.length) >> 2));
    if (tmplInsertionModeStack.length > MAX_OPEN_TEMPLATES) {
      throw new LimitError(`the page nests templates more than ${MAX_OPEN_TEMPLATES} deep`);
    }
  };
  const treeAdapter = adapterFor(draft, chargeForLists) as TreeAdapter<Nodes>;
  const parser = new (loadParse5().Parser)<Nodes>({ treeAdapter, scriptingEnabled: false });

  // Two searches never reach the adapter: for a repeated attribute, and for the mode to go back to.
  const tokenizer = parser.tokenizer as unknown as { currentToken: Token.TagToken; _leaveAttrName(): void };
  chargeBefore(tokenizer, '_leaveAttrName', () => budget.spendSteps(4 * tokenizer.currentToken.attrs.length));
  chargeBefore(parser, '_resetInsertionMode', () => budget.spendSteps(parser.openElements.stackTop));

  parser.tokenizer.write(utf8.toString(), true);
  return draft;
}

function chargeBefore<Method extends string>(
  target: Record<Method, () => void>,
  method: Method,
  charge: () => void,
): void {
  const original = target[method];
  target[method] = () => {
    charge();
    original.call(target);
  };
}

/** The part of parse5's tree adapter that parsing a document without source locations uses. */
function adapterFor(draft: Draft, chargeForLists: () => void): Partial<TreeAdapter<Nodes>> {
  const attributeLists = new Map<number, Token.Attribute[]>();
  let mode = 'no-quirks' as html.DOCUMENT_MODE;

  const addAttributes = (attributes: Token.Attribute[]): number => {
    const from = draft.attributesEnd;
    for (const { prefix, name, value } of attributes) {
      draft.addAttribute(draft.names.intern(prefix ? `${prefix}:${name}` : name), draft.keep(value), 0);
    }
    return from;
  };
  /** Text arrives a word at a time. Gives a node to insert, unless the text could be added to `previous`. */
  const textAfter = (previous: number, text: string): number | undefined => {
    chargeForLists();
    if (draft.kind(previous) !== TEXT) return draft.createValue(TEXT, draft.keep(text), 0);
    draft.strings[~draft.from(previous)] += text;
    return undefined;
  };

  return {
    createDocument: () => ROOT,
    createDocumentFragment: () => ROOT,
    createCommentNode: (text) => draft.createValue(COMMENT, draft.keep(text), 0),
    createElement(name, namespace, attributes) {
      chargeForLists();
      draft.budget.spendNodes(1 + attributes.length);
      const from = addAttributes(attributes);
      const element = draft.createElement(draft.names.intern(name), NAMESPACES.indexOf(namespace), from);
      if (attributes.length > 0) attributeLists.set(element, attributes);
      return element;
    },
    appendChild: (parent, node) => draft.append(parent, node),
    insertBefore: (_, node, sibling) => draft.insertBefore(sibling, node),
    detachNode(node) {
      chargeForLists();
      draft.detach(node);
    },
    insertText(parent, text) {
      const node = textAfter(draft.lastChild(parent), text);
      if (node !== undefined) draft.append(parent, node);
    },
    insertTextBefore(_, text, sibling) {
      const node = textAfter(draft.previousSibling(sibling), text);
      if (node !== undefined) draft.insertBefore(sibling, node);
    },
    adoptAttributes: (element, attributes) => draft.adoptAttributes(element, addAttributes(attributes)),
    getAttrList(element) {
      const attributes = attributeLists.get(element) ?? [];
      draft.budget.spendSteps(16 + 8 * attributes.length);
      return attributes;
    },
    getTagName(element) {
      chargeForLists();
      return draft.names.nameOf(draft.nameId(element));
    },
    getNamespaceURI(element) {
      draft.budget.spendSteps(2);
      return NAMESPACES[draft.namespace(element)];
    },
    getFirstChild: (node) => draft.firstChild(node) || null,
    getParentNode: (node) => (draft.parent(node) < 0 ? null : draft.parent(node)),
    getTemplateContent: (template) => template,
    setTemplateContent() {},
    setDocumentType() {},
    getDocumentMode: () => mode,
    setDocumentMode(_, newMode) {
      mode = newMode;
    },
    onItemPop: chargeForLists,
  };
}

// Builds elements, and brings a shown tree up to date in place. A string only ever becomes a text node or an
// attribute's value: nothing on the page parses markup.

export type Child = Node | string | number | false | null | undefined | Child[];

const HANDLERS = ['onclick', 'oninput', 'onchange', 'onsubmit'] as const;

type Handlers = Partial<Record<(typeof HANDLERS)[number], (event: Event) => void>>;
export type Attributes = Handlers & Record<string, string | number | boolean | undefined | ((event: Event) => void)>;

export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag: keyof SVGElementTagNameMap, attributes: Attributes = {}, ...children: Child[]): SVGElement {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

function fill<Made extends Element>(element: Made, attributes: Attributes, children: Child[]): Made {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') Object.assign(element, { [name]: value });
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? '' : String(value));
  }
  element.append(...nodesOf(children));
  return element;
}

function nodesOf(child: Child): Node[] {
  if (Array.isArray(child)) return child.flatMap(nodesOf);
  if (child instanceof Node) return [child];
  return child || child === 0 ? [document.createTextNode(String(child))] : [];
}

/**
 * Makes `parent` show `content`, keeping the nodes that it has, and with them focus, selection, scrolling and what
 * was typed. A node is kept for one of the same tag and `data-key`, so a button never turns into another's.
 */
export function update(parent: Element, content: Child): void {
  const focused = document.activeElement;
  const around: Element[] = [];
  for (let at = focused; at && parent.contains(at); at = at.parentElement) around.push(at);
  reconcile(parent, nodesOf(content));
  if (focused === document.activeElement) return;
  // Moving a row takes the focus from it. A button that is gone hands it to the nearest that is left.
  const heir = focused?.isConnected
    ? focused
    : around.flatMap((outer) => (outer.isConnected && outer.querySelector('button, a[href], input')) || [])[0];
  if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
}

const kindOf = (node: Node): string =>
  node instanceof Element ? `${node.nodeName} ${node.getAttribute('data-key')}` : node.nodeName;

function reconcile(parent: Element, wanted: Node[]): void {
  const spare = new Map<string, ChildNode[]>();
  for (const node of parent.childNodes) {
    const kind = kindOf(node);
    spare.get(kind)?.push(node) ?? spare.set(kind, [node]);
  }
  const nodes = wanted.map((node) => {
    const kept = spare.get(kindOf(node))?.shift();
    if (kept) copy(node, kept);
    return kept ?? node;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  let place = parent.firstChild;
  for (const node of nodes) {
    if (node === place) place = place.nextSibling;
    else parent.insertBefore(node, place);
  }
}

function copy(from: Node, to: Node): void {
  if (from === to) return;
  if (!(from instanceof Element && to instanceof Element)) {
    if (to.nodeValue !== from.nodeValue) to.nodeValue = from.nodeValue;
    return;
  }
  // Whether a <details> is open is the reader's to say.
  for (const name of to.getAttributeNames()) if (name !== 'open' && !from.hasAttribute(name)) to.removeAttribute(name);
  for (const { name, value } of from.attributes) {
    if (name !== 'open' && to.getAttribute(name) !== value) to.setAttribute(name, value);
  }
  for (const name of HANDLERS) Reflect.set(to, name, Reflect.get(from, name));
  reconcile(to, [...from.childNodes]);
}

export const typedIn = ({ target }: Event): string => (target as HTMLInputElement).value;

import { isMap, isNode, isScalar, isSeq, type Node, parseDocument, visit, type YAMLMap } from 'yaml';
import type { Json } from '../../../json.js';
import type { Span } from '../../../span.js';
import { breakBefore, commaEditing, doubleQuoted, inline, isEqual, type SourceNode } from './source.js';

/** The YAML values equal to `written` that start within `line`, or else the first such after it. */
export function findYaml(text: string, line: Span, written: Json, isUnicode: boolean): SourceNode[] {
  // As the task's reader sees it, and of the same length.
  const plain = text.replace(/\r(?!\n)/g, '\n').replace(/^[ \u00a0]+/gm, (indent) => ' '.repeat(indent.length));
  const document = parseDocument(plain, { merge: true });
  const found: SourceNode[] = [];
  visit(document, (key, node, path) => {
    if (key === 'key' || !(isMap(node) || isScalar(node)) || !node.range || node.range[0] < line.start)
      return undefined;
    if (node.range[0] >= line.end && found.length > 0) return visit.BREAK;
    if (!isEqual(node.toJS(document), written)) return undefined;
    const inFlow = path.some((outer) => (isMap(outer) || isSeq(outer)) && outer.flow);
    found.push(sourceOf(text, node, inFlow, isUnicode));
    return visit.SKIP;
  });
  return found;
}

function stringIn(text: string, style: string | undefined, inFlow: boolean, isUnicode: boolean): string {
  const quoted = doubleQuoted(text, isUnicode);
  if (style === 'QUOTE_DOUBLE' || quoted.replace(/\\["\\]/g, '').includes('\\')) return quoted;
  const isPlain =
    /^[\p{L}_/.(<]/u.test(text) &&
    !/: | #|[:\s]$/.test(text) &&
    !/^(?:true|false|null|\.\d+|\.inf|\.nan)$/i.test(text) &&
    !(inFlow && /[,[\]{}]/.test(text));
  if (isPlain && style !== 'QUOTE_SINGLE') return text;
  return text.includes("'") && !/["\\]/.test(text) ? quoted : `'${text.replaceAll("'", "''")}'`;
}

function valueIn(value: Json, style: string | undefined, inFlow: boolean, isUnicode: boolean): string {
  if (typeof value === 'string') return stringIn(value, style, inFlow, isUnicode);
  return inline(value, (text) => stringIn(text, undefined, true, isUnicode));
}

function sourceOf(text: string, node: Node, inFlow: boolean, isUnicode: boolean): SourceNode {
  const [start, rangeEnd] = node.range ?? [0, 0];
  const write = (value: Json): string => valueIn(value, isScalar(node) ? node.type : undefined, inFlow, isUnicode);
  const own = { start, end: start + text.slice(start, rangeEnd).trimEnd().length, write };
  if (!isMap(node) && !isSeq(node)) return own;
  const inner = (child: Node): SourceNode => sourceOf(text, child, inFlow || Boolean(node.flow), isUnicode);
  if (isSeq(node)) return { ...own, items: node.items.filter(isNode).map(inner), write: () => undefined };
  const entries = entriesOf(node, inner);
  const entryText = (key: string, value: Json): string =>
    `${key}: ${valueIn(value, undefined, Boolean(node.flow), isUnicode)}`;
  if (node.flow) return { ...own, entries, ...commaEditing(text, entries, entryText) };
  return {
    ...own,
    end: [...entries.values()].at(-1)?.value.end ?? own.end,
    entries,
    ...lineEditing(text, entries, entryText),
  };
}

function entriesOf(node: YAMLMap, inner: (child: Node) => SourceNode): NonNullable<SourceNode['entries']> {
  return new Map(
    node.items.flatMap(({ key, value }) =>
      isScalar(key) && key.range && isNode(value)
        ? [[key.source ?? String(key.value), { start: key.range[0], value: inner(value) }]]
        : [],
    ),
  );
}

/** `add` and `remove` for a map with a line for each entry. */
function lineEditing(
  text: string,
  entries: NonNullable<SourceNode['entries']>,
  entryText: (key: string, value: Json) => string,
): Pick<SourceNode, 'add' | 'remove'> {
  const lineEnd = (offset: number): number => offset + text.slice(offset).search(/[\r\n]|$/);
  const all = [...entries.values()];
  const last = all.at(-1);
  const lineBreak = last && breakBefore(text, last.start);
  if (!last || lineBreak === undefined) return {};
  return {
    add: (key, value) => ({
      start: lineEnd(last.value.end),
      end: lineEnd(last.value.end),
      text: lineBreak + entryText(key, value),
    }),
    remove(key) {
      const index = [...entries.keys()].indexOf(key);
      const { start, value } = all[index];
      const before = breakBefore(text, start);
      return before
        ? { start: start - before.length, end: lineEnd(value.end), text: '' }
        : { start, end: all[index + 1].start, text: '' };
    },
  };
}

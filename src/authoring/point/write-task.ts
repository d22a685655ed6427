// Changes a task's text where the console asks, and leaves the rest, comments and all, as it was written.
import { applyEdits as applyJsonEdits, modify, parse as parseJson } from 'jsonc-parser';
import {
  isMap,
  isScalar,
  isSeq,
  type Node,
  type Pair,
  parseDocument,
  stringify,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import { UsageError } from '../../errors.js';
import type { Json } from '../../json.js';
import { syntaxOf } from '../../task/decode.js';
import { escapePlaceholders } from '../../task/placeholders.js';
import type { Path } from '../../task/written.js';
import { applyEdits, type Edit } from '../repair/edit/source.js';

export const RULE_ACTIONS = ['store', 'followStore', 'follow', 'avoid'] as const;
export type RuleAction = (typeof RULE_ACTIONS)[number];

const LAYOUT = { lineWidth: 0, singleQuote: true, aliasDuplicateObjects: false } as const;

/** Gives the crawl's rule with that pattern another action. If there is none, one is put first. For YAML. */
export function withAction(text: string, pattern: string, action: RuleAction): string {
  const rules = parseDocument(text).getIn(['crawl', 'rules'], true);
  if (!isSeq(rules) || rules.flow || !rules.range)
    throw new UsageError('the rules are not a YAML list with a line for each; edit them in the text');
  const written = escapePlaceholders(pattern);
  const pairs = rules.items.flatMap((rule) => (isMap(rule) ? rule.items : [])) as Pair<Node, Node>[];
  const own = pairs.find(
    ({ key, value }) =>
      RULE_ACTIONS.some((known) => known === String(key)) && isScalar(value) && value.value === written,
  );
  if (own?.key.range) return applyEdits(text, [{ start: own.key.range[0], end: own.key.range[1], text: action }]);
  // Above the comments of the first rule.
  const indent = ' '.repeat(columnOf(text, rules.range[0]));
  const start = text.slice(0, rules.range[0] - indent.length).replace(/(?<=\n)(?: *#.*\n)+$/, '').length;
  return applyEdits(text, [{ start, end: start, text: indent + stringify([{ [action]: written }], LAYOUT) }]);
}

/** A new way for an extraction rule to read its pages. */
export interface RuleChange {
  /** The index of the rule. It is one past the last for a new one. */
  rule: number;
  /** For a new rule beside others. */
  pattern?: string;
  to: { fields: Record<string, Json>; joinPages?: true } | { processor: string };
  /** The rule keeps its other fields. */
  merges?: boolean;
  /** For the rule and the sinks that have keys. None takes theirs away. */
  keys?: string[];
}

/** Undefined when the text cannot take it, as XML cannot. */
export function withChange(text: string, { rule, pattern, to, merges, keys }: RuleChange): string | undefined {
  const opened = openText(text);
  if (!opened) return undefined;
  const { set } = opened;
  const extract = opened.written.extract as Record<string, Record<string, Json>[]> | undefined;
  const own: Record<string, Json> = escapePlaceholders(to);
  const added = { ...(pattern && { pattern }), ...own };
  if (!extract) return set(text, ['extract'], { rules: [added] });
  // A single value can stand for a list.
  const all = (name: string): Record<string, Json>[] => [extract[name] ?? []].flat();
  const pathTo = (name: string, index: number): Path => [
    'extract',
    name,
    ...(Array.isArray(extract[name]) ? [index] : []),
  ];
  const old = all('rules').at(rule);
  const path = pathTo('rules', rule);
  const edits: [Path, Json | undefined][] = [];
  if (!old) edits.push([path, Array.isArray(extract.rules) ? added : [...all('rules'), added]]);
  else if (merges && 'fields' in to) {
    if (!old.fields) return undefined;
    for (const [name, value] of Object.entries(escapePlaceholders(to.fields)))
      edits.push([[...path, 'fields', name], value]);
  } else {
    const gone = 'fields' in to ? ['processor'] : ['fields', 'stripScripts', 'joinPages'];
    for (const name of [...Object.keys(own), ...gone]) edits.push([[...path, name], own[name]]);
  }
  if (keys && old?.keyColumns) edits.push([[...path, 'keyColumns'], keys.join(', ') || undefined]);
  for (const [index, sink] of all('sinks').entries())
    if (keys && sink.keyColumns) edits.push([[...pathTo('sinks', index), 'keyColumns'], keys.join(', ') || undefined]);
  return edits.reduce((edited, [at, value]) => set(edited, at, value), text);
}

/** What a YAML or JSON task says, and the function that changes one value in its text. Undefined for XML. */
export function openText(text: string): { written: Record<string, Json>; set: typeof setInYaml } | undefined {
  const syntax = syntaxOf(text);
  if (syntax === 'xml') return undefined;
  if (syntax === 'json') return { written: parseJson(text) ?? {}, set: setInJson };
  return { written: parseDocument(text).toJS() ?? {}, set: setInYaml };
}

function setInJson(text: string, path: Path, value: Json | undefined): string {
  return applyJsonEdits(text, modify(text, path, value, { formattingOptions: { insertSpaces: true, tabSize: 2 } }));
}

const columnOf = (text: string, offset: number): number => offset - text.lastIndexOf('\n', offset - 1) - 1;

/** Undefined removes it. Only the lines of that value change, unless it is written in brackets. */
function setInYaml(text: string, path: Path, value: Json | undefined): string {
  const document = parseDocument(text);
  if (value === undefined && !document.hasIn(path)) return text;
  const parent = path.length > 1 ? document.getIn(path.slice(0, -1), true) : document.contents;
  if (isMap(parent) && !parent.flow)
    return applyEdits(text, [entryEdit(text, parent as YAMLMap<Node, Node>, String(path.at(-1)), value)]);
  if (isSeq(parent) && !parent.flow && parent.items.length > 0)
    return applyEdits(text, [itemEdit(text, parent as YAMLSeq<Node>, Number(path.at(-1)), value)]);
  if (!isMap(parent) && !isSeq(parent))
    throw new UsageError('that part of the task is an alias; write it out in the text first');
  if (value === undefined) document.deleteIn(path);
  else document.setIn(path, document.createNode(value));
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}

/** The end of its last line. A block's range runs on over the comments that follow it. */
function endOf(text: string, node: unknown): number {
  const last = (isMap(node) || isSeq(node)) && !node.flow ? node.items.at(-1) : undefined;
  if (last) return endOf(text, isMap(node) ? ((last as Pair).value ?? (last as Pair).key) : last);
  const end = text.slice(0, (node as Node).range?.[1]).trimEnd().length;
  return end + text.slice(end).search(/\r?\n|$/);
}

function itemEdit(text: string, { items, range }: YAMLSeq<Node>, index: number, value: Json | undefined): Edit {
  const indent = ' '.repeat(columnOf(text, range?.[0] ?? 0));
  const item = value === undefined ? '' : `\n${stringify([value], LAYOUT).trimEnd()}`.replaceAll('\n', `\n${indent}`);
  const end = endOf(text, items.at(index) ?? items.at(-1));
  if (index >= items.length) return { start: end, end, text: item };
  const dash = text.slice(0, items[index].range?.[0]).search(/\r?\n *-\s+(?:[&!]\S+\s+|#.*\s+)*$/);
  return { start: dash, end, text: item };
}

function entryEdit(text: string, { items }: YAMLMap<Node, Node>, name: string, value: Json | undefined): Edit {
  const startOf = ({ key }: Pair<Node, Node>): number => key.range?.[0] ?? 0;
  const indent = ' '.repeat(columnOf(text, startOf(items[0])));
  const entry = stringify({ [name]: value }, LAYOUT)
    .trimEnd()
    .replaceAll('\n', `\n${indent}`);
  const index = items.findIndex(({ key }) => String(key) === name);
  const pair = items.at(index) as Pair<Node, Node>;
  const end = endOf(text, pair.value ?? pair.key);
  if (index < 0) return { start: end, end, text: `\n${indent}${entry}` };
  const rest = text.slice((isScalar(pair.value) ? pair.value : pair.key).range?.[1], end);
  const comment = /^(?: *:)?([ \t]+#.*)/.exec(rest)?.[1] ?? '';
  if (value !== undefined) return { start: startOf(pair), end, text: entry.replace(/$/m, () => comment) };
  // An item's first entry shares its line with the dash.
  if (/\S/.test(text.slice(startOf(pair) - indent.length, startOf(pair))))
    return { start: startOf(pair), end: startOf(items[1]), text: '' };
  return { start: text.slice(0, startOf(pair)).trimEnd().length, end, text: '' };
}

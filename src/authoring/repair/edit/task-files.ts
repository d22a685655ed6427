// Writes new expressions into the files of a task, and leaves every other byte as it is.
import { readFileSync } from 'node:fs';
import { fileError, TaskError, UsageError } from '../../../errors.js';
import type { Json } from '../../../json.js';
import { readTaskFile, syntaxOf } from '../../../task/decode.js';
import type { ProcessorRule } from '../../../task/extract-task.js';
import { readXml } from '../../../task/formats/xml.js';
import { examineTask, type ParseOptions, parseTask, taskOf } from '../../../task/load.js';
import { escapePlaceholders, fillPlaceholders } from '../../../task/placeholders.js';
import { nodesAlong, toPlain, type Written } from '../../../task/written.js';
import { repairableOf } from '../repair.js';
import { type FileText, readFileText } from './file-text.js';
import { findJson } from './json-source.js';
import { applyEdits, type Edit, editsFor, isEqual, lineSpan } from './source.js';
import { XmlView } from './xml-source.js';
import { findYaml } from './yaml-source.js';

export interface TaskFiles {
  path: string;
  /** Of a job's task, which is in no file. */
  text?: string;
  options: Omit<ParseOptions, 'file'>;
  rules: ProcessorRule[];
  timeZone: string | undefined;
  /** Each rule's JHQL or patterns as its file has them. */
  written: (Written | undefined)[];
  /** For each rule, the first rule that is written in the same place, as through an alias or a shared bean. */
  groups: number[];
}

export interface TaskFileChange {
  file: string;
  before: Buffer;
  after: Buffer;
}

/** Every spelling of where a rule keeps its JHQL or its patterns. */
const SPELLINGS = [
  'fields',
  'processor.expression',
  'processor.jhql.expression',
  'processor.jhql',
  'processor.patterns',
  'processor.regexp.patterns',
  'processor.regexp',
];

export async function openTaskFiles(path: string, options: TaskFiles['options'], text?: string): Promise<TaskFiles> {
  const examined = await examineTask(text ?? readTaskFile(path), { ...options, file: path, allowImports: true });
  const { extract, timeZone } = taskOf(examined);
  if (!extract?.rules.length) throw new UsageError(`${path} has no extraction rules to repair`);
  const filled = (node: Written): unknown => toPlain(node, (text) => fillPlaceholders(text, options, () => {}));
  const written = extract.rules.map(({ processor }, index) => {
    const nodes = SPELLINGS.flatMap((spelling) =>
      nodesAlong(examined.written, ['extract', 'rules', index, ...spelling.split('.')]).slice(-1),
    );
    return nodes.find((node) => isEqual(filled(node), repairableOf(processor)));
  });
  const places = written.map((node, index) => (node ? JSON.stringify([node.place, toPlain(node)]) : String(index)));
  return {
    path,
    text,
    options,
    rules: extract.rules,
    timeZone,
    written,
    groups: places.map((place) => places.indexOf(place)),
  };
}

/** `proposals` has one for each rule that is to change. `unwritten` are the rules whose files cannot take theirs. */
export async function changeFiles(
  task: TaskFiles,
  proposals: (Json | undefined)[],
): Promise<{ changes: TaskFileChange[]; unwritten: number[] }> {
  const changing = [...proposals.keys()].filter(
    (index) => proposals[index] !== undefined && task.groups[index] === index,
  );
  const changes: TaskFileChange[] = [];
  const done: number[] = [];
  for (const file of new Set(changing.flatMap((index) => task.written[index]?.place.file ?? []))) {
    const text = file === task.path ? task.text : undefined;
    const before = text === undefined ? readBytes(file) : Buffer.from(text);
    const source: FileText | undefined =
      text === undefined ? readFileText(before, file) : { text, isUnicode: true, encode: Buffer.from };
    if (!source) continue;
    const edits: Edit[] = [];
    for (const index of changing.filter((rule) => task.written[rule]?.place.file === file)) {
      const proposal = proposals[index] as Json;
      const own = editsOfRule(
        source,
        task.written[index] as Written,
        repairableOf(task.rules[index].processor) as Json,
        proposal,
      );
      if (!own || !(await readsBack(task, file, applyEdits(source.text, own), index, proposal))) continue;
      edits.push(...own);
      done.push(index);
    }
    if (edits.length > 0) changes.push({ file, before, after: source.encode(applyEdits(source.text, edits)) });
  }
  return { changes, unwritten: changing.filter((index) => !done.includes(index)) };
}

function readBytes(file: string): Buffer {
  try {
    return readFileSync(file);
  } catch (error) {
    throw fileError('read', file, error);
  }
}

function editsOfRule({ text, isUnicode }: FileText, node: Written, old: Json, proposal: Json): Edit[] | undefined {
  const written: Json = JSON.parse(JSON.stringify(toPlain(node)));
  const syntax = syntaxOf(text, node.place.file);
  const view = syntax === 'xml' ? new XmlView(text, isUnicode) : undefined;
  const line = view?.lineAt(node.place.line) ?? lineSpan(text, node.place.line);
  const sources = (syntax === 'yaml' ? findYaml : findJson)(view?.text ?? text, line, written, isUnicode);
  const plain = sources.length === 0 ? view?.findPlain(node) : undefined;
  if (view && plain) sources.push(typeof written === 'string' ? view.asExpression(plain) : plain);
  const edits = sources.map((source) => editsFor(source, old, proposal, respelling(old, written)));
  if (edits.length === 0 || !edits.every((own) => own !== undefined)) return undefined;
  return edits.flat().map((edit) => view?.inFile(edit) ?? edit);
}

/** Writes a string that the old rule had as the file did, placeholders and all, and escapes any other's `${`. */
function respelling(old: Json, written: Json): (value: Json) => Json {
  const spellings = new Map<string, string>();
  const note = (filled: Json | undefined, spelled: Json | undefined): void => {
    if (typeof filled === 'string' && typeof spelled === 'string') {
      spellings.set(filled, spelled);
      // The short form may turn into the long one.
      spellings.set(filled.replace(/^\w+:/, ''), spelled.replace(/^\w+:/, ''));
    } else if (filled && spelled && typeof filled === 'object' && typeof spelled === 'object') {
      for (const [key, inner] of Object.entries(filled)) note(inner, (spelled as Record<string, Json>)[key]);
    }
  };
  note(old, written);
  const respell = (_: string, value: Json): Json =>
    typeof value === 'string' ? (spellings.get(value) ?? escapePlaceholders(value)) : value;
  return (value) => JSON.parse(JSON.stringify(value, respell));
}

/** Whether the edited file means what was proposed and nothing more. An imported one can only be checked as XML. */
async function readsBack(task: TaskFiles, file: string, text: string, index: number, proposal: Json): Promise<boolean> {
  try {
    if (file !== task.path) return Boolean(readXml(text.replace(/^\ufeff/, ''), file));
    const { extract } = await parseTask(text, { ...task.options, file, allowImports: true });
    const meant = task.rules.map(({ processor }, other) =>
      task.groups[other] === index ? proposal : repairableOf(processor),
    );
    return isEqual(
      extract?.rules.map(({ processor }) => repairableOf(processor)),
      meant,
    );
  } catch (error) {
    if (error instanceof TaskError) return false;
    throw error;
  }
}

import { existsSync } from 'node:fs';
import { basename, dirname, extname, resolve } from 'node:path';
import { isSecret } from '../archive/secrets.js';
import { type Place, type Problem, TaskError } from '../errors.js';
import { JAVA_BLOOM_PATH } from '../java/bloom-file.js';
import { digestOf } from '../state/state-dir.js';
import { decodeTask, readTaskFile, syntaxOf } from './decode.js';
import { idleRules } from './idle-rules.js';
import { fillPlaceholders, type Variables } from './placeholders.js';
import { type TaskInput, validate } from './schema/task.js';
import type { Task } from './task.js';
import {
  BLANK,
  inFileOrder,
  type LoadContext,
  nodesAlong,
  type Path,
  toPlain,
  unreadable,
  type Written,
} from './written.js';

export type { TaskInput };

export interface LoadOptions extends Variables {
  /** The moment that `today` and `yesterday` count from. */
  now?: Date;
}

export interface ParseOptions extends LoadOptions {
  /** Names the task in messages, and is where its imports and plugins are looked for. */
  file: string;
  /** Whether a Spring task may read other files with `<import>`. By default it may not. */
  allowImports?: boolean;
  /** When false, a plugin is refused without a look at the disk. */
  allowPlugins?: boolean;
  /** For a crawl that is given its seeds while it runs. */
  seedsOptional?: boolean;
  /** For a task that names none, in place of the machine's. */
  timeZone?: string;
}

/** Reads a task file of any format. Throws a TaskError that lists all its problems. */
export async function loadTask(path: string, options: LoadOptions = {}): Promise<Task> {
  return parseTask(readTaskFile(path), { ...options, file: path, allowImports: true });
}

/** Like `loadTask`, for a task that is already in memory. */
export async function parseTask(source: Buffer | string, options: ParseOptions): Promise<Task> {
  return taskOf(await examineTask(source, options));
}

/** Throws a TaskError that lists all its problems. */
export function taskOf({ task, problems, unfilled }: Examination): Task {
  if (!task || problems.length + unfilled.length > 0) throw new TaskError(inFileOrder([...problems, ...unfilled]));
  return task;
}

/** Makes a task of a plain object in the spelling of YAML files. `${NAME}` is not filled in. Throws TaskError. */
export function defineTask(input: TaskInput): Task {
  const context = { name: 'task', folder: resolve(), now: new Date(), seedsOptional: true, placeOf: () => ({}) };
  const { task, issues = emptyTables(task) } = validate(input, context);
  if (task && issues.length === 0) return task;
  throw new TaskError(issues.map(({ path, message }) => ({ message: labelled(pathText(path), message) })));
}

function emptyTables(task: Task | undefined): { path: Path; message: string }[] {
  return idleRules(task?.extract?.rules ?? [])
    .filter(({ emptiesTable }) => emptiesTable)
    .map(({ index, message }) => ({ path: ['extract', 'rules', index], message }));
}

interface Examination {
  written: Written;
  task?: Task;
  problems: Problem[];
  /** The placeholders in values that could not be filled. */
  unfilled: Problem[];
}

/** Reads and validates a task. It throws only for a file that cannot be read to its end. */
export async function examineTask(source: Buffer | string, options: ParseOptions): Promise<Examination> {
  const problems: Problem[] = [];
  const unfilled: Problem[] = [];
  const report = (place: Place, message: string): void => void problems.push({ ...place, message });
  const fill = (text: string, place: Place): string => fillPlaceholders(text, options, (fault) => report(place, fault));
  const text = decodeTask(source, options.file);
  const written = await readFormat(text, options, { fill, report });

  // Placeholders are filled after parsing, so that their values stay text.
  const input = toPlain(written, (text, place) => {
    const before = unfilled.length;
    const filled = fillPlaceholders(text, options, (message) => unfilled.push({ ...place, message }));
    if (filled === '' && text.endsWith(':}')) return BLANK;
    return unfilled.length === before ? filled : undefined;
  });
  const file = resolve(options.file);
  const isXml = syntaxOf(text, file) === 'xml';
  // The Java program ran tasks with a rule that never applies.
  const { task, issues = isXml ? [] : emptyTables(task) } = validate(input, {
    name: defaultName(file),
    folder: dirname(file),
    seedsOptional: options.seedsOptional,
    allowPlugins: options.allowPlugins,
    timeZone: options.timeZone,
    now: options.now ?? new Date(),
    placeOf: (path) => ({ place: nodesAlong(written, path).at(-1)?.place }),
  });
  for (const { path, message } of issues) problems.push(locate(written, path, message));
  // The Java program used the file in the working directory unasked, and its tasks rely on that.
  if (task?.crawl && isXml && existsSync(JAVA_BLOOM_PATH)) task.crawl.bloomPath ??= JAVA_BLOOM_PATH;
  return { written, task: task && { ...task, file, ...variantOf(options.define) }, problems, unfilled };
}

function variantOf(define: Record<string, string> = {}): Pick<Task, 'variant'> {
  const values = Object.entries(define).filter(([name]) => !isSecret(name));
  return values.length === 0 ? {} : { variant: digestOf(values.sort()) };
}

export function defaultName(file: string): string {
  return (
    basename(file, extname(file))
      .replace(/(?<=.)\.(spring|task)$/i, '')
      .trim() || 'task'
  );
}

/** Each reader is loaded only for its own files. */
async function readFormat(
  text: string,
  { file, allowImports = false }: ParseOptions,
  reading: LoadContext,
): Promise<Written> {
  const start = { file, line: 1 };
  if (text.trim() === '') throw unreadable(start, 'the file is empty; write a task in it');
  const syntax = syntaxOf(text, file);
  if (syntax === 'xml') {
    const root = (await import('./formats/xml.js')).readXml(text, file);
    if (root.name === 'beans') return (await import('./formats/spring.js')).readSpring(root, reading, allowImports);
    if (root.name === 'crawl-task') return (await import('./formats/crawl-task.js')).readCrawlTask(root, reading);
    throw unreadable(root.place, `<${root.name}> does not start a task; the root must be <beans> or <crawl-task>`);
  }
  if (syntax === 'json') return (await import('./formats/json.js')).readJson(text, start);
  return (await import('./formats/yaml.js')).readYaml(text, file, reading);
}

function locate(root: Written, path: Path, message: string): Problem {
  const nodes = nodesAlong(root, path);
  const node = nodes[nodes.length - 1];
  const label = nodes.findLast((candidate) => candidate.label)?.label ?? pathText(path);
  return { ...node.place, message: labelled(label, message) };
}

/** `crawl.rules[2].store`. A name is cut at a colon, since `password:secret` is a name to YAML. */
function pathText(path: Path): string {
  const steps = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step.replace(/[:=].*/s, '')}`));
  return steps.join('').replace(/^\./, '');
}

function labelled(label: string, message: string): string {
  return label === '' ? message : `${label}: ${message}`;
}

import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { initTask, type NewTask, nameForSite } from '../../authoring/init/init.js';
import { ACTION_OF_ROLE } from '../../crawl/discovery/plan.js';
import { codeOf, fileError, UsageError } from '../../errors.js';
import { defaultName } from '../../task/load.js';
import { interruptSignal } from '../interrupt.js';
import { openReporter } from '../reporter.js';
import { printResult } from '../results.js';
import { counted, EXIT, printError } from '../terminal.js';

interface Options {
  output?: string;
  force?: boolean;
  pages: number;
  delay?: number;
}

export async function runInit(url: string, { output, force, pages, delay }: Options): Promise<void> {
  const prints = output === '-';
  const file = output === undefined || prints ? `${nameForSite(url)}.yaml` : output;
  if (/\.(?:xml|json)$/i.test(file)) throw new UsageError(`init writes YAML; give ${file} a name that ends in .yaml`);
  if (!prints && !force && existsSync(file)) throw inTheWay(file);
  const reporter = openReporter({ logLevel: 'error' });
  const task = await initTask(url, {
    name: defaultName(file),
    maxPages: pages,
    delayMs: delay,
    signal: interruptSignal(),
    onPage: (count, page) => reporter.progress(`Sampled ${count} of at most ${pages}: ${page}`, {}),
  }).finally(reporter.close);
  if (task === undefined) {
    printError('Interrupted. Nothing was written.');
    process.exitCode = EXIT.interrupted;
    return;
  }
  if (!prints) write(file, task.text, force);
  const { text, pagesSampled, example, notes } = task;
  if (prints) printResult({ text, pagesSampled, example, notes }, text.trimEnd());
  else printResult({ file, text, pagesSampled, example, notes });
  printError([...findings(task), ...(prints ? [] : nextSteps(file, task))].join('\n'));
}

function inTheWay(file: string): UsageError {
  return new UsageError(`${file} exists. Name another file with --output, or add --force to replace it.`);
}

function write(file: string, text: string, force = false): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: force ? 'w' : 'wx' });
  } catch (error) {
    throw codeOf(error) === 'EEXIST' && existsSync(file) ? inTheWay(file) : fileError('write', file, error);
  }
}

function findings({ pagesSampled, rules, notes }: NewTask): string[] {
  const lines = rules.map(
    ({ role, pattern, urls }) => `  ${ACTION_OF_ROLE[role].padEnd(6)} ${pattern}  (${urls.length} seen)`,
  );
  return [`Sampled ${counted(pagesSampled, 'page')}.`, ...lines, ...notes];
}

function nextSteps(file: string, { example }: NewTask): string[] {
  const task = quoted(file);
  return [
    `Wrote ${file}. See what it makes of one page, and then crawl into ${defaultName(file)}.sqlite:`,
    `  crawlerengine try ${task} ${quoted(example)}`,
    `  runcrawl ${task} --extract`,
  ];
}

/** For pasting into a shell. */
function quoted(word: string): string {
  return /^[\w./:%@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

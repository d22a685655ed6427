// Options that several commands share.
import { InvalidArgumentError, Option } from 'commander';

export interface DefineOptions {
  define?: Record<string, string>;
}

export interface LogOptions {
  logLevel: string;
  logFile?: string;
}

/** Collects a repeated `NAME=VALUE` option. */
function collectPairs(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const equals = text.indexOf('=');
  if (equals < 1) throw new InvalidArgumentError('Write it as NAME=VALUE.');
  return { ...earlier, [text.slice(0, equals)]: text.slice(equals + 1) };
}

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}

export function defineOption(): Option {
  return new Option('-D, --define <NAME=VALUE>', 'set a placeholder of the task; may be repeated').argParser(
    collectPairs,
  );
}

export function logLevelOption(): Option {
  return new Option('--log-level <level>', 'the least level to log')
    .choices(['debug', 'info', 'warn', 'error', 'fatal'])
    .default('info');
}

export function logFileOption(): Option {
  return new Option('--log-file <file>', 'append the JSON log to this file');
}

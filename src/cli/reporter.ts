// Where a run's log and progress go: a live line on a terminal, pino's JSON otherwise.
import { closeSync, mkdirSync, openSync, writeSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { fileError } from '../errors.js';
import type { Logger } from '../logger.js';
import type { LogOptions } from './options/common.js';
import { printable } from './terminal.js';

const LEVELS = ['debug', 'info', 'warn', 'error', 'fatal'];
const PROGRESS_LOG_MS = 10_000;
const CLEAR_LINE = '\r\x1b[K';

export interface Reporter {
  logger: Logger;
  /** Shows `line` on a terminal, and logs `fields` now and then. */
  progress(line: string, fields: object): void;
  close(): void;
}

type Level = keyof Logger;

export function openReporter({ logLevel, logFile }: LogOptions): Reporter {
  const terminal = process.stderr.isTTY && process.env.TERM !== 'dumb';
  const fd = logFile === undefined ? undefined : openLog(logFile);
  const json = fd !== undefined || !terminal ? jsonLogger(logLevel, fd) : undefined;
  let live = '';
  let loggedAt = Date.now();

  const logAt = (level: Level): Logger[Level] => {
    if (LEVELS.indexOf(level) < LEVELS.indexOf(logLevel)) return () => {};
    // With a log file, the terminal keeps only what needs attention.
    const shown = terminal && (fd === undefined || level === 'warn' || level === 'error');
    return (fields, message) => {
      json?.()[level](fields, message);
      if (shown) process.stderr.write(`${CLEAR_LINE}${printable(readable(level, fields, message))}\n${live}`);
    };
  };

  return {
    logger: { debug: logAt('debug'), info: logAt('info'), warn: logAt('warn'), error: logAt('error') },
    progress(line, fields): void {
      if (terminal) {
        live = printable(line).slice(0, (process.stderr.columns || 80) - 1);
        process.stderr.write(CLEAR_LINE + live);
      }
      if (Date.now() - loggedAt < PROGRESS_LOG_MS) return;
      loggedAt = Date.now();
      json?.().info(fields, 'progress');
    },
    close(): void {
      if (live) process.stderr.write(CLEAR_LINE);
      live = '';
      if (fd !== undefined) closeSync(fd);
    },
  };
}

function openLog(path: string): number {
  try {
    mkdirSync(dirname(path), { recursive: true });
    return openSync(path, 'a');
  } catch (error) {
    throw fileError('write', path, error);
  }
}

/** pino is loaded by the first line that is logged, which a short quiet run never has. */
function jsonLogger(level: string, fd: number | undefined): () => Logger {
  let logger: Logger | undefined;
  const write = (line: string): void => {
    try {
      if (fd === undefined) process.stderr.write(line);
      else writeSync(fd, line);
    } catch {
      // A full disk must reach the user as the run's own error, not as the log's.
    }
  };
  return () => {
    logger ??= (createRequire(import.meta.url)('pino') as typeof import('pino'))({ level }, { write });
    return logger;
  };
}

function readable(level: Level, fields: object, message: string): string {
  const details = Object.entries(fields)
    .map(([name, value]) => [name, typeof value === 'object' ? JSON.stringify(value) : value])
    .filter(([, value]) => value !== undefined && !message.includes(String(value)))
    .map(([name, value]) => `${name}=${value}`);
  return [level === 'info' ? message : `${level}: ${message}`, ...details].join('  ');
}

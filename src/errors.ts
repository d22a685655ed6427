/** Where something is written in a task file. */
export interface Place {
  file: string;
  line: number;
}

export interface Problem extends Partial<Place> {
  /** What is wrong, and the remedy. */
  message: string;
}

/** The command line or a call's arguments are wrong. Commands exit with 2. */
export class UsageError extends Error {
  override name = 'UsageError';
}

/** A task cannot be used. It lists every problem found. Commands exit with 2. */
export class TaskError extends UsageError {
  override name = 'TaskError';

  constructor(readonly problems: Problem[]) {
    super(problems.map(formatProblem).join('\n'));
  }
}

/** A run could not be carried out: database down, disk full, state in use. Commands exit with 1. */
export class RunError extends Error {
  override name = 'RunError';
}

/** One page went past a stated limit. That page fails and the run goes on. */
export class LimitError extends Error {
  override name = 'LimitError';
}

/** Undefined if `work` goes past a limit. */
export function unlessOverLimit<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof LimitError) return undefined;
    throw error;
  }
}

export function formatProblem({ file, line, message }: Problem): string {
  if (file === undefined) return message;
  return line === undefined ? `${file}: ${message}` : `${file}:${line}: ${message}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` that Node and most libraries put on their errors. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === 'string' ? code : undefined;
}

const FILE_FAULTS: Record<string, string> = {
  ENOSPC: 'the disk is full; free some space and run the same command again',
  EDQUOT: 'the disk quota is used up; free some space and run the same command again',
  EFBIG: 'the file has reached the largest size allowed; raise the limit and run the same command again',
  EACCES: 'permission denied; check who owns it',
  EPERM: 'permission denied; check who owns it',
  EROFS: 'the file system is read-only; choose another folder',
  ENOENT: 'no such file or folder; check the path',
  ENOTDIR: 'a part of the path is a file, not a folder; check the path',
  EEXIST: 'a file of that name is in the way; check the path',
  EISDIR: 'it is a folder; name a file',
};

/** Words a file system failure for the user. `doing` is a verb, such as `write`. */
export function fileError(doing: string, path: string, cause: unknown): RunError {
  if (cause instanceof RunError) return cause;
  return new RunError(`cannot ${doing} ${path}: ${FILE_FAULTS[codeOf(cause) ?? ''] ?? messageOf(cause)}`, { cause });
}

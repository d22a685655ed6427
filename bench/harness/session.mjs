// One workload's options, findings, folders and processes.
import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Thrown by a workload that cannot run here. */
export class Skip extends Error {}

export class Session {
  findings = { timings: [], targets: [], notes: [], versions: [], commands: [] };
  #cleanups = [];

  constructor(name, options) {
    this.name = name;
    this.options = options;
    process.on('exit', () => this.close());
  }

  scaled(size) {
    return Math.max(1, Math.round(size * this.options.scale));
  }

  folder(parent = tmpdir()) {
    const path = mkdtempSync(join(parent, `crawlerengine-bench-${this.name}-`));
    this.onClose(() => rmSync(path, { recursive: true, force: true, maxRetries: 5 }));
    return path;
  }

  /** Starts a process in a group of its own, so that its children end with it. */
  spawn([program, ...args], options) {
    const child = spawn(program, args, { ...options, detached: true });
    this.onClose(() => {
      if (child.pid && isRunning(child)) process.kill(-child.pid, 'SIGKILL');
    });
    return child;
  }

  note(text) {
    console.error(`  ${text}`);
    this.findings.notes.push(text);
  }

  /** Notes what was found of an output. A wrong one fails the benchmark, which a missed target does not. */
  check(right, text) {
    if (!right) process.exitCode = 1;
    this.note(right ? text : `WRONG: ${text}`);
  }

  /** A `value` that is not a number, because its peer did not run, is left out. */
  target(measure, value, { atLeast, atMost, unit = '×' }) {
    if (Number.isFinite(value)) this.findings.targets.push({ measure, value, atLeast, atMost, unit });
  }

  onClose(cleanup) {
    this.#cleanups.push(cleanup);
  }

  close() {
    while (this.#cleanups.length > 0) this.#cleanups.pop()();
  }
}

export function isRunning(child) {
  return child.exitCode === null && child.signalCode === null;
}

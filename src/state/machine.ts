// What tells this boot and this process from earlier ones.
import { readFileSync, readlinkSync } from 'node:fs';
import { hostname, uptime } from 'node:os';
import { codeOf } from '../errors.js';

function fromProc(read: () => string): string | undefined {
  try {
    return read();
  } catch {
    return undefined; // Not Linux, or no such process.
  }
}

/** Changes when the machine restarts. Outside Linux it may also change without a restart, which only costs repeats. */
export function bootId(): string {
  const id = fromProc(() => readFileSync('/proc/sys/kernel/random/boot_id', 'latin1').trim());
  return id ?? `${hostname()}@${Math.round((Date.now() / 1000 - uptime()) / 10)}`;
}

/** The same for processes that can see each other's pids. */
export function pidSpace(): string {
  return `${hostname()} ${fromProc(() => `${readlinkSync('/proc/self/ns/pid')} ${bootId()}`) ?? ''}`;
}

/** Tells a live process from an earlier one with the same pid, where the system allows. Undefined when it is dead. */
export function processStamp(pid: number): string | undefined {
  const stat = fromProc(() => readFileSync(`/proc/${pid}/stat`, 'latin1'));
  if (stat !== undefined) {
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const [state, startTime] = [fields[0], fields[19]];
    return state === 'Z' ? undefined : startTime;
  }
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (codeOf(error) !== 'EPERM') return undefined;
  }
  return 'alive';
}

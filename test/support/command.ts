import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** Starts one of the commands in bin/. `ended` gives its exit status and all that it printed. */
export function startCommand(name: string, args: string[], { cwd, env }: { cwd?: string; env?: object } = {}) {
  const child = spawn(process.execPath, [`${ROOT}bin/${name}`, ...args], { cwd, env: { ...process.env, ...env } });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => {
    output.stdout += text;
  });
  child.stderr.setEncoding('utf8').on('data', (text) => {
    output.stderr += text;
  });
  const ended = new Promise<{ status: number | null; stdout: string; stderr: string }>((resolve) => {
    child.on('close', (status) => resolve({ status, ...output }));
  });
  return { child, output, ended };
}

export const runCommand = (...args: Parameters<typeof startCommand>) => startCommand(...args).ended;

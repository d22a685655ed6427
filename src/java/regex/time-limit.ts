import { type Context, createContext, Script } from 'node:vm';

/** Only a script can be given a timeout, so one is kept that calls whatever it is handed. */
let runner: { script: Script; context: Context } | undefined;

/** Runs synchronous `work`. If it takes longer than `timeout` ms, it is ended with ERR_SCRIPT_EXECUTION_TIMEOUT. */
export function withTimeLimit<T>(timeout: number, work: () => T): T {
  runner ??= { script: new Script('work()'), context: createContext({}) };
  const { script, context } = runner;
  context.work = work;
  try {
    return script.runInContext(context, { timeout });
  } finally {
    context.work = undefined;
  }
}

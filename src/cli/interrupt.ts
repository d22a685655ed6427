import { EXIT, printError } from './terminal.js';

/** Aborts at the first Ctrl-C or SIGTERM. The second ends the process at once, which loses nothing. */
export function interruptSignal(): AbortSignal {
  const controller = new AbortController();
  const interrupt = (): void => {
    if (controller.signal.aborted) process.exit(EXIT.interrupted);
    printError('\nFinishing what is in flight. Press Ctrl-C again to leave at once.');
    controller.abort();
  };
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt);
  return controller.signal;
}

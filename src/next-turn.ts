let coming: Promise<void> | undefined;

/** Resolves once this turn of the event loop has heard every socket. All who wait for it go on together. */
export function nextTurn(): Promise<void> {
  coming ??= new Promise((resolve) => {
    setImmediate(() => {
      coming = undefined;
      resolve();
    });
  });
  return coming;
}

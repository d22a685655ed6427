export const EXIT = { ok: 0, failed: 1, usage: 2, drift: 3, interrupted: 130 } as const;

/** Spells out control characters, so that text from a page cannot steer the terminal. Tabs and line feeds stay. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu, (character) => {
    return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  });
}

/** Prints data, on stdout. */
export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

/** Prints a message for the user, on stderr. */
export function printError(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

/** `2,500`. Not by toLocaleString, whose first call costs a short run several milliseconds. */
export function grouped(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** `1 page`, `2,500 pages`. */
export function counted(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;
}

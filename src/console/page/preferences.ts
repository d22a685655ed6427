// The reader's language and theme: the browser's, until they choose.

export type Preference = 'language' | 'theme';

/** A browser may refuse storage, and then the choice lasts as long as the page. */
export function preferred(name: Preference): string | undefined {
  try {
    return localStorage.getItem(name) ?? undefined;
  } catch {
    return undefined;
  }
}

export function prefer(name: Preference, value: string): void {
  try {
    localStorage.setItem(name, value);
  } catch {
    // As above.
  }
}

import { nearestName } from '../nearest-name.js';

const MOST_LISTED = 12;
const SEE_DOCS = 'remove it, or see docs/tasks.md for what can stand here';

/** A value as a message may show it: short, on one line, and without a URL's password. */
export function quote(text: string): string {
  const safe = text.replace(/(\/\/[^/:@\s]*:|^[^/:@\s]+:(?!\/\/)).*@/s, '$1***@').replace(/\s+/g, ' ');
  return `"${safe.length > 100 ? `${safe.slice(0, 100)}...` : safe}"`;
}

/** The remedy for a name that is not among `known`. */
export function suggest(name: string, known: readonly string[], otherwise = SEE_DOCS): string {
  const nearest = nearestName(name, known);
  if (nearest) return `did you mean "${nearest}"?`;
  if (known.length > 0 && known.length <= MOST_LISTED) return `use one of: ${known.join(', ')}`;
  return otherwise;
}

import { UrlPattern } from '../java/url-pattern.js';
import type { FilterRule, Seed } from './crawl-task.js';

/** Gives, for a seed that a rule avoids, a phrase that names the rule. */
export function seedAvoider(rules: FilterRule[]): (seed: Seed) => string | undefined {
  const deciding = rules.slice(0, rules.findLastIndex(({ action }) => action === 'AVOID') + 1);
  const compiled: UrlPattern[][] = [];
  return ({ url }) => {
    const index = deciding.findIndex(({ patterns, negative }, at) => {
      compiled[at] ??= patterns.map((pattern) => new UrlPattern(pattern));
      return compiled[at].some((pattern) => url.startsWith(pattern.literalPrefix) && pattern.matches(url)) !== negative;
    });
    return rules[index]?.action === 'AVOID' ? nameRule(rules, index) : undefined;
  };
}

/** Such as `rule 4 (line 31, AVOID .*)`. */
export function nameRule(rules: FilterRule[], index: number): string {
  const { place, action, negative, patterns } = rules[index];
  const what = `${action} ${negative ? 'all but ' : ''}${patterns[0]}${patterns.length > 1 ? ' ...' : ''}`;
  return `rule ${index + 1} (${place ? `line ${place.line}, ` : ''}${what})`;
}

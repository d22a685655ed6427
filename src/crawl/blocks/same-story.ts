// Whether two URLs that give one page may both be its own. A notice comes at the addresses of different stories.
import { ENOUGH } from './usual-pages.js';

/** Where the path names a story, a query such as `?replytocom=7` gives the same story again. */
const BEFORE_REMARKS = /^\w+:\/\/[^/]+\/[^?]*[\d-][^?]*(?<!\.php|\.aspx?|\.jsp|\.do)(?=\?)/;
/** An ending such as `/view` or `/c.html` may be that of every story. A longer path, a number or a slug is not. */
const NAMES_A_STORY = /^\/[^/]+\/.|\d{3}|-\w+-/;

/** A site may have one story under several sections, versions or languages. `others` are real pages of the rule. */
export function isSameStory(one: string, another: string, others: string[]): boolean {
  const [first, second] = [one, another].map((url) => BEFORE_REMARKS.exec(url)?.[0] ?? url);
  if (first === second) return true;
  const ending = sharedEnding(first, second);
  if (ending.length <= 1) return false;
  const alike = others.filter((url) => url.endsWith(ending));
  return others.length < ENOUGH ? NAMES_A_STORY.test(ending) : alike.length * 2 < others.length;
}

/** The last whole segments that two paths have in common. */
function sharedEnding(one: string, another: string): string {
  for (let at = one.indexOf('/', 8); at >= 0; at = one.indexOf('/', at + 1)) {
    if (one.lastIndexOf('?', at) < 0 && another.endsWith(one.slice(at))) return one.slice(at);
  }
  return '';
}

import type { HttpResponse } from '../../http/exchange.js';

const SEARCHED_BYTES = 64 << 10;
/** An ordinary page may have a CAPTCHA on its comment form, so with a 200 only the title counts. */
const TITLE =
  /<title[^>]*>[^<]*(captcha|just a moment|attention required|are you a (human|robot)|security check|验证码|安全验证|人机验证|访问验证)/i;
const MENTION = /captcha|challenge|verify (that )?you are (a )?human|are you a (human|robot)|验证/i;

/** Whether a response asks for proof of being a person, in place of the page. */
export function isChallenge({ status, headers, body }: HttpResponse): boolean {
  if (headers['cf-mitigated'] === 'challenge' || headers['x-amzn-waf-action'] !== undefined) return true;
  const start = body.toString('utf8', 0, SEARCHED_BYTES);
  return [401, 403, 405, 412, 429, 503].includes(status) ? MENTION.test(start) : TITLE.test(start);
}

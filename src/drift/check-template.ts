// Do a rule's pages still look as they did?
import type { Finding, RuleBaseline } from './baseline.js';
import { isAlike, type Layout, layoutsOf, type PageLayout, signatureOf, withLayouts } from './layouts.js';
import type { RuleObservation } from './observation.js';
import { type Evidence, judgeRate, shareOf } from './rates.js';
import type { RuleReport } from './report.js';
import { MAX_EXAMPLES } from './samples.js';

/** A change that costs no data is taken for the new normal after this many alarms. */
const ALARMS_UNTIL_ACCEPTED = 3;
const NAMES_SHOWN = 4;

/** `harmless` says that nothing else in the run looks wrong. */
export function checkTemplate(
  { outlines }: RuleObservation,
  before: RuleBaseline,
  harmless: boolean,
): Finding & Pick<RuleReport, 'template'> {
  if (outlines.length === 0) return { drift: [], doubtful: false, learnt: {} };
  const pages = layoutsOf(outlines, before.layouts);
  const { layouts, repeats } = withLayouts(before.layouts, pages);
  const now = familiarityOf(pages, before.layouts);
  // With nothing to compare them to, pages can still show how much they resemble each other.
  const afresh = { layouts, familiar: judgeRate({ hits: repeats, total: pages.length - 1, urls: [] }).history };
  if (now.total === 0) {
    const learnt = { layouts, familiar: before.familiar ?? afresh.familiar };
    return { drift: [], doubtful: false, learnt, template: { signature: signatureOf(pages) } };
  }
  const template = { signature: signatureOf(pages), familiar: Number(shareOf(now).toFixed(2)) };
  const { state, evidence, history } = judgeRate(now, before.familiar, true);
  if (state !== 'fallen') {
    const learnt = state === 'normal' ? { layouts, familiar: history } : { familiar: history };
    return { drift: [], doubtful: state === 'doubtful', learnt, template };
  }
  const accepted = harmless && (history.low?.alarms ?? 0) >= ALARMS_UNTIL_ACCEPTED;
  const ending = accepted ? '. No data seems to be lost, so it counts as normal from now on' : '';
  const message = `has pages with a new template${differences(pages, before.layouts)}${ending}`;
  return {
    drift: [{ kind: 'template', message, samples: evidence.urls }],
    doubtful: false,
    learnt: accepted ? { layouts, familiar: { healthy: history.healthy } } : { familiar: history },
    template,
  };
}

/** Pages of a host that is new to the rule have nothing to differ from. */
function familiarityOf(pages: PageLayout[], known: Layout[]): Evidence {
  const comparable = pages.filter((page) => known.some(({ host }) => host === page.host));
  const strange = comparable.filter((page) => !known.some((layout) => isAlike(page, layout)));
  const urls = strange.slice(0, MAX_EXAMPLES).map(({ url }) => url);
  return { hits: comparable.length - strange.length, total: comparable.length, urls };
}

function differences(pages: Layout[], known: Layout[]): string {
  const parts = Object.entries({ gone: signatureOf(known, pages), new: signatureOf(pages, known) })
    .filter(([, names]) => names.length > 0)
    .map(([label, names]) => `${label}: ${names.slice(0, NAMES_SHOWN).join(', ')}`);
  return parts.length === 0 ? '' : ` (${parts.join('; ')})`;
}

// The groups of pages that the sample of a site had, each to be ticked or not.
import type { PageGroup } from '../../authoring/site-draft.js';
import { type Child, h } from '../dom.js';
import { readableUrl } from '../format.js';
import { foldedList, note, urlText } from '../parts/layout.js';
import { type Phrase, t } from '../words.js';

const EXAMPLES_SHOWN = 3;
const LISTS_SHOWN = 2;
const PREVIEWED = 6;
const MOST_PREVIEWED = 12;

const KINDS: Record<PageGroup['kind'], Phrase> = {
  detail: 'Articles or items',
  sequel: 'Further pages of an article or thread',
  list: 'Lists',
  paging: 'Further pages of a list',
  start: 'The start page',
};

export function groupList(groups: PageGroup[], tick: (group: PageGroup) => void): Child {
  const item = (group: PageGroup, index: number): Child => {
    const { kind, pattern, seen, examples, kept, actions } = group;
    const fate = kept ? 'Kept' : actions.left === 'follow' ? 'Read only for its links' : 'Left alone';
    const described = `group-${index}`;
    return h(
      'li',
      { class: kept && 'kept', 'data-key': pattern },
      h(
        'label',
        { title: pattern },
        h('input', { type: 'checkbox', checked: kept, 'aria-describedby': described, onchange: () => tick(group) }),
        h(
          'span',
          {},
          h('b', {}, t(KINDS[kind])),
          note(t(fate), kind !== 'start' && [' · ', t('{count} seen', { count: seen })]),
        ),
      ),
      h(
        'div',
        { id: described },
        examples.slice(0, EXAMPLES_SHOWN).map((url) => urlText(readableUrl(url))),
      ),
    );
  };
  const shown = groups.findLastIndex(({ kind }) => kind === 'detail' || kind === 'sequel') + 1 + LISTS_SHOWN;
  return foldedList('groups', groups.map(item), groups.length > shown + 1 ? shown : groups.length);
}

/** Some of each group that is kept. Further pages give no rows of their own. */
export function previewUrls(groups: PageGroup[]): string[] {
  const kept = groups.filter((group) => group.kept && group.kind !== 'sequel');
  const inTurns = Array.from({ length: PREVIEWED }, (_, turn) => kept.flatMap(({ examples }) => examples[turn] ?? []));
  return inTurns.flat().slice(0, Math.min(Math.max(PREVIEWED, kept.length), MOST_PREVIEWED));
}

// The processors that need no rules for a site: article, thread and items.

import { fetchTimeOf } from '../dates/read-date.js';
import { readArticle } from '../html/article/article.js';
import { readItems } from '../html/article/items.js';
import { readThread } from '../html/article/thread.js';
import { TreeMemory } from '../html/tree-memory.js';
import type { ColumnType } from '../sinks/sink.js';
import type { ProcessorSpec } from '../task/extract-task.js';
import { parseDecimal } from './jhql/numbers.js';
import type { FieldListener } from './jhql/query.js';
import { PageView } from './page-view.js';
import type { Processor } from './processor.js';
import { detached } from './values.js';

type Spec = Extract<ProcessorSpec, { type: 'article' | 'thread' | 'items' }>;

const COLUMNS: Record<Spec['type'], Record<string, ColumnType>> = {
  article: { url: 'text', title: 'text', author: 'text', date: 'date', content: 'text' },
  thread: { url: 'text', title: 'text', position: 'integer', author: 'text', time: 'date', text: 'text' },
  items: { url: 'text', position: 'integer', link: 'text', title: 'text', date: 'date', price: 'decimal' },
};

export function processorWithoutRules(spec: Spec, timeZone: string | undefined): Processor {
  const memory = new TreeMemory();
  const format = spec.type === 'items' ? undefined : spec.format;
  return {
    columns: new Map(Object.entries(COLUMNS[spec.type])),
    single: spec.type === 'article',
    process(page, listener) {
      const { url, headers } = page;
      const { tree } = new PageView(page, { memory });
      const onDoubt = (doubt: string): void => listener.ambiguous(spec.type === 'thread' ? 'time' : 'date', doubt);
      const options = {
        format,
        url,
        timeZone: timeZone ?? headers['Time-Zone'],
        fetchedAt: fetchTimeOf(headers),
        onDoubt,
      };
      if (spec.type === 'items') {
        return readItems(tree, options).map((item) => ({ url, ...item, price: amountOf(item.price, listener) }));
      }
      if (spec.type === 'thread') {
        const { title, posts } = readThread(tree, options);
        return posts.map((post) => ({ url, title, ...post }));
      }
      const { title, author, date, content } = readArticle(tree, options);
      // These are cut from the text of the whole page.
      return [{ url, title: detached(title), author: author && detached(author), date, content }];
    },
  };
}

function amountOf(price: string | null, listener: FieldListener): number | null {
  const amount = price === null ? null : parseDecimal(price);
  if (amount !== 'ambiguous') return amount;
  listener.ambiguous('price', `"${price}" can be read in two ways; give the rule fields, with a decimal separator`);
  return null;
}

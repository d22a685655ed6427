// The fields to extract. Each has an `xpath`, and `texts($)`, which finds the same in cheerio to settle a difference.

const textsOf = (nodes) => nodes.toArray().map((_, index) => nodes.eq(index).text());
const first = (selector) => ($) => textsOf($(selector).first());
const all = (selector) => ($) => textsOf($(selector));

const COMMON = {
  title: { xpath: '(//title)[1]', texts: first('title') },
  heading: { xpath: '(//h1)[1]', texts: first('h1') },
  description: {
    xpath: '//meta[@name="description"]/@content',
    texts: ($) => [...$('meta[name="description"]')].map(({ attribs }) => attribs.content ?? ''),
  },
};

export const DOCS_FIELDS = {
  ...COMMON,
  methods: {
    xpath: '//section[@id="method-detail"]//section[@class="detail"]/h3/text()',
    list: true,
    texts: ($) =>
      [...$('section#method-detail section[class="detail"] > h3').contents()]
        .filter(({ type }) => type === 'text')
        .map(({ data }) => data),
  },
  summary: {
    xpath: '(//section[@id="class-description"]/div[@class="block"])[1]',
    texts: first('section#class-description > div[class="block"]'),
  },
};

export const NEWS_FIELDS = {
  ...COMMON,
  subheadings: { xpath: '//h2', list: true, texts: all('h2') },
  paragraphs: { xpath: '//p', list: true, texts: all('p') },
};

export function toJhql(fields) {
  const expressionOf = ({ xpath, list }) => (list ? { _type: 'list', from: xpath, select: 'text:.' } : `text:${xpath}`);
  const entries = Object.entries(fields).map(([name, field]) => [name, expressionOf(field)]);
  return { url: 'context:URL', ...Object.fromEntries(entries) };
}

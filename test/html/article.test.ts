import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { type Article, readArticle } from '../../src/html/article/article.js';
import type { ArticleOptions } from '../../src/html/article/date.js';
import { parseHtml } from '../../src/html/parse.js';

const read = (html: string, options?: ArticleOptions): Article => readArticle(parseHtml(Buffer.from(html)), options);
const repeat = (count: number, make: (index: number) => string): string[] =>
  Array.from({ length: count }, (_, index) => make(index + 1));
const paragraphs = (lines: string[]): string => lines.map((line) => `<p>${line}</p>`).join('');

const ENGLISH = [
  'The riverside path will open next month, the council said on Monday, after two years of building work.',
  'It runs for six miles, from the old mill to the harbour, and has three places to rest along the way.',
  'Cyclists may use it too, though they are asked to give way to people on foot.',
];
const CHINESE = [
  '记者从市园林局获悉，滨河步道将于下月正式开放，全长约十公里。',
  '步道沿途设有三处驿站，可供市民休息、饮水和寄存物品。',
  '园林局提醒，夜间照明将在十点关闭，请市民合理安排时间。',
];
const MENU = `<div>${['首页', '新闻中心', '通知公告', '政务公开', '联系我们'].map((name) => `<a href="/">${name}</a>`).join(' | ')}</div>`;
const LINKS = repeat(12, (index) => `第${index}届城市马拉松报名通道今日正式开启`);
const LINK_LIST = `<ul>${LINKS.map((text) => `<li><a href="/a">${text}</a></li>`).join('')}</ul>`;
const SMALL_PRINT = '<div>版权所有：示例市人民政府办公室，未经许可，不得转载或建立镜像。示ICP备000000号</div>';

describe('the main text', () => {
  it('has its blanks squeezed across tags, references and line ends, and its break points dropped', () => {
    const pieces = fc.constantFrom(
      ...'a B 7 . é 中 😀 &amp; &nbsp; &#32; &shy; \u200b <b> </b>'.split(' '),
      ' ',
      '\r\n',
    );
    fc.assert(
      fc.property(fc.array(pieces, { maxLength: 30 }), (parts) => {
        const html = `<p>x${parts.join('')}y</p>`;
        const whole = parseHtml(Buffer.from(html)).text(0);
        expect(read(html).content).toBe(whole.replace(/[\u00ad\u200b]/g, '').replace(/\s+/g, ' '));
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  it('is whole on a very long page, and has nothing of it on the next', () => {
    const lines = repeat(6000, (index) => `${index}: ${index % 2 ? ENGLISH[0] : CHINESE[0].repeat(2)}`);
    expect(read(paragraphs(lines)).content).toBe(lines.join('\n'));
    expect(read(paragraphs(ENGLISH)).content).toBe(ENGLISH.join('\n'));
  });

  it('tells every class from the thousands that it has met', () => {
    const boxes = repeat(
      5000,
      (index) => `<p class="x${index} text">Line ${index}, kept.</p><p class="x${index} hide">Not this.</p>`,
    );
    const lines = repeat(5000, (index) => `Line ${index}, kept.`);
    const page = `<meta name="generator" content="Sphinx"><main>${boxes.join('')}</main>`;
    expect(read(page).content).toBe(lines.join('\n'));
  });

  it('leaves out menus, captions, asides and comments, even comments that outweigh it', () => {
    const comments = repeat(8, (index) => `Reader ${index} thinks, as ever, that the money should have gone on roads.`);
    const article = read(`<title>Riverside path opens next month | Example Post</title>
      <nav><a href="/">Home</a></nav><div class="page has-sidebar"><article><h1>Riverside path opens next month</h1>
      <div class="byline">By Ann Lee | March 3, 2021 4:05 pm</div>
      <figure><img src="a.jpg"><figcaption>The path, seen from the mill, at dawn last week.</figcaption></figure>
      <p>${ENGLISH[0]}<script>track()</script></p><p>Read more: <a href="/b">Mill to close</a></p>
      <div class="shareBar">Tell your friends, your family and your neighbours about this.</div>
      <p style="display: none">Thank you, your vote has been counted and will appear soon.</p>
      ${paragraphs(ENGLISH.slice(1))}<h3>Next up</h3></article>
      <div id="comments">${paragraphs(comments)}</div><aside>${paragraphs(comments)}</aside></div>`);
    expect(article).toEqual({
      title: 'Riverside path opens next month',
      author: 'Ann Lee',
      date: new Date('2021-03-03T16:05Z'),
      content: ENGLISH.join('\n'),
    });
  });

  it('is found in a Chinese page laid out with tables and line breaks, and no class names', () => {
    const html = `<title>滨河步道下月开放_城市频道_示例网</title>${MENU}<table><tr><td>${LINK_LIST}</td><td>
      <div><b>滨河步道下月开放</b></div><div>2021年01月26日15:07 来源：示例日报 作者：王小明 浏览次数：35</div>
      <div>\u3000\u3000${CHINESE.join('<br><br>\u3000\u3000')}<br>（责任编辑：李四）</div></td></tr></table>${SMALL_PRINT}`;
    expect(read(html, { timeZone: 'Asia/Shanghai' })).toEqual({
      title: '滨河步道下月开放',
      author: '王小明',
      date: new Date('2021-01-26T07:07Z'),
      content: CHINESE.join('\n'),
    });
  });

  it('of a short notice is the notice, not the longer list beside it', () => {
    const html = `<title>停水通知-示例市</title>${MENU}<div><h2>停水通知</h2><div>明日停水，请储水。</div></div>`;
    expect(read(`${html}<div>${LINK_LIST}</div>${SMALL_PRINT}`).content).toBe('明日停水，请储水。');
  });

  it('of a list page is the list', () => {
    const html = `<title>通知公告-示例市</title>${MENU}<div><h2>通知公告</h2>${LINK_LIST}</div>${SMALL_PRINT}`;
    expect(read(html).content).toBe(LINKS.join('\n'));
    expect(read(`${html}<div>地址：示例市滨河路一号，邮编：100000，电话：12345</div>`).content).toBe(LINKS.join('\n'));
  });

  it('of a list with summaries has the titles too', () => {
    const items = CHINESE.map((summary, at) => `<div><h3><a href="/a">${LINKS[at]}</a></h3><p>${summary}</p></div>`);
    const { content } = read(`<title>新闻中心</title>${MENU}<div>${items.join('')}</div>${SMALL_PRINT}`);
    expect(content).toBe(CHINESE.flatMap((summary, at) => [LINKS[at], summary]).join('\n'));
  });

  it.each([
    ['a long first post', [CHINESE.join(''), '顶一下', '同问，几点开门？']],
    ['a long reply', ['有人去过吗？', CHINESE.join(''), '谢谢']],
  ])('of a thread with %s is every post, without the posters’ details', (_name, posts) => {
    const floors = posts.map(
      (
        text,
        at,
      ) => `<div id="post_${at}"><table class="floor"><tr><td class="who"><a href="/u">用户${at}</a><p>积分 12</p>
        <td class="what"><div>发表于 2021-2-3 09:1${at}</div><div class="said">${text}</div><a href="/r">回复</a></table></div>`,
    );
    const article = read(`<title>步道怎么样 - 示例论坛</title>${MENU}<h1>步道怎么样</h1><div>${floors.join('')}</div>`);
    expect([article.content, article.date]).toEqual([posts.join('\n'), new Date('2021-02-03T09:10Z')]);
  });

  it('keeps a date within a sentence, a column of dates, and the layout of code', () => {
    const { content } = read(`<div>${paragraphs(ENGLISH)}<p>It opens on <span class="date">3 May</span> at noon.</p>
      <table><tr><th>Day<th>Gate<tr><td class="date">3 May<td>North</table><pre>if a:\n  <span class="comment"># b</span></pre></div>`);
    expect(content).toBe(`${ENGLISH.join('\n')}\nIt opens on 3 May at noon.\nDay\tGate\n3 May\tNorth\nif a:\n  # b`);
  });

  it.each(['style="display:none"', 'class="sidebar"'])('is found even if all of it is in a div with %s', (hint) => {
    expect(read(`${MENU}<div ${hint}>${paragraphs(ENGLISH)}</div>`).content).toBe(ENGLISH.join('\n'));
  });

  it('has its opening when one section is far longer than the rest', () => {
    const [opening, long] = [6, 90].map((count) => repeat(count, (index) => `${index}: ${ENGLISH[0]}`));
    const sections = [opening, long].map((lines) => `<section>${paragraphs(lines)}</section>`).join('');
    expect(read(`<title>Paths</title><main><h1>Paths</h1>${sections}</main>`).content).toBe(
      [...opening, ...long].join('\n'),
    );
  });

  it('is taken from noscript only if there is no other', () => {
    const plea = '<noscript>Please turn scripts on, or this page will not work as it should.</noscript>';
    expect(read(`<div>${plea}${paragraphs(ENGLISH)}</div>`).content).toBe(ENGLISH.join('\n'));
    expect(read(`${MENU}<noscript>${paragraphs(ENGLISH)}</noscript>`).content).toBe(ENGLISH.join('\n'));
  });

  it('is empty on an empty page', () => {
    expect(read('')).toEqual({ title: '', author: null, date: null, content: '' });
  });

  it('is found 20,000 elements deep', () => {
    expect(read('<div>'.repeat(20_000) + ENGLISH[0], { format: 'markdown' }).content).toBe(ENGLISH[0]);
  });

  it('has only words of the page, in their order, whatever the markup', () => {
    const tags = ['p', 'div class=post', 'h1', 'a href=/', 'li', 'table', 'td', 'pre', 'nav', 'b', 'br', 'span hidden'];
    const markup = fc.constantFrom(...tags.flatMap((tag) => [`<${tag}>`, `</${tag.split(' ')[0]}>`]));
    const pages = fc.array(fc.oneof(markup, fc.constantFrom(' w# ', ` w# ${ENGLISH[0]} `)), { maxLength: 30 });
    const wordsOf = (text: string): string[] => text.match(/w\d+/g) ?? [];
    fc.assert(
      fc.property(pages, (pieces) => {
        const tree = parseHtml(Buffer.from(pieces.map((piece, at) => piece.replace('#', String(at))).join('')));
        const words = wordsOf(readArticle(tree).content);
        expect(words).toEqual(wordsOf(tree.text(0)).filter((word) => words.includes(word)));
        expect(wordsOf(readArticle(tree, { format: 'markdown' }).content)).toEqual(words);
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});

describe.each([
  ['plain', (html: string) => html.replace(/ class="[^"]*"/g, '')],
  ['named', (html: string) => html],
])('a full page with %s elements', (_name, dress) => {
  const SECTIONS = ['政务公开', '机构设置', '办事服务', '互动交流', '走进示例', '专题专栏', '数据发布', '政策解读'];
  const links = (names: string[]): string =>
    names.map((name, at) => `<li><a href="/c/${at}">${name}</a></li>`).join('');
  const page = (title: string, main: string): string =>
    dress(`<title>${title}_示例市人民政府</title><div class="top"><ul class="nav">${links(SECTIONS)}</ul></div>
      <div class="position">当前位置：<a href="/">首页</a> > <a href="/n">新闻中心</a></div>
      <div class="left"><ul>${links(SECTIONS.map((name) => `${name}栏`))}</ul></div><div class="right">${main}</div>
      <div class="friend"><ul>${links(repeat(30, (index) => `第${index}区政府`))}</ul></div>
      <div class="foot">${SMALL_PRINT}<p>地址：示例市滨河路一号，邮编：100000，电话：12345</p></div>`);
  const dated = LINKS.map((text, at) => `<li><a href="/n/${at}.html">${text}</a><span>2024-03-${at + 10}</span></li>`);
  const story = (text: string): string => `<h1>滨河步道下月开放</h1>
    <div class="info">发布时间：2024-03-05 10:20 来源：示例日报 浏览次数：35</div><div class="zw">${text}</div>
    <div class="tools"><a href="javascript:print()">【打印本页】</a><a href="javascript:close()">【关闭窗口】</a></div>
    <div class="xg"><h3>相关阅读</h3><ul>${dated.slice(0, 6).join('')}</ul></div>`;

  it('gives a story alone', () => {
    expect(read(page('滨河步道下月开放', story(paragraphs(CHINESE)))).content).toBe(CHINESE.join('\n'));
  });

  it('gives a story of one line, and not the disclaimer or the list under it', () => {
    const disclaimer =
      '<p>免责声明：本文内容由用户自行上传并发布，本站只负责提供存储空间，不对其真实性负责，请读者自行核实。</p>';
    expect(read(page('滨河步道下月开放', story(`<p>明日停水，请储水。</p>${disclaimer}`))).content).toBe(
      '明日停水，请储水。',
    );
  });

  it('gives every section of a story', () => {
    const sections = [1, 2, 3].map((part) => [`第${part}部分`, ...CHINESE.map((line) => `其${part}，${line}`)]);
    const html = sections.map(
      ([heading, ...lines]) => `<div><div><h2>${heading}</h2></div><div>${paragraphs(lines)}</div></div>`,
    );
    expect(read(page('滨河步道下月开放', story(html.join('')))).content).toBe(sections.flat().join('\n'));
  });

  it('gives the entries of a list', () => {
    const pager = '<div class="page">共120条 <a href="2.html">下一页</a> <a href="9.html">尾页</a></div>';
    const { content } = read(page('通知公告', `<ul class="list">${dated.join('')}</ul>${pager}`));
    expect(content).toBe(LINKS.map((text, at) => `${text}2024-03-${at + 10}`).join('\n'));
  });
});

describe('a story among other text', () => {
  const TITLE = '<title>Riverside path opens</title>';
  const HEAD = '<h1>Riverside path opens</h1>';
  const others = (count: number) =>
    paragraphs(
      repeat(count, (index) => `Partner ${index} stores data on your device, and uses it to choose what you see.`),
    );

  it('is the text with the headline, however much more follows', () => {
    const story = [...ENGLISH, ...ENGLISH.map((line) => `Again: ${line}`)];
    const html = `${TITLE}<div>${HEAD}<div>${paragraphs(story)}</div></div><div class="more-stories"><div>${others(30)}</div></div>`;
    expect(read(html).content).toBe(story.join('\n'));
  });

  it('is not the box that asks for consent, though the wrapper may be named after it', () => {
    const html = `${TITLE}<div id="cookie-banner">${others(3)}</div><div class="cookie-banner-open">${HEAD}${MENU}<p>${ENGLISH[0]}</p></div>`;
    expect(read(html).content).toBe(ENGLISH[0]);
  });

  it('has its folded sections, with the buttons that head them', () => {
    const html = `${TITLE}<article>${HEAD}${paragraphs(ENGLISH.slice(0, 2))}<h3><button aria-expanded="false">Cost</button></h3>
      <div role="region" hidden><p>${ENGLISH[2]}</p></div><button>Print</button></article>`;
    expect(read(html).content).toBe([ENGLISH[0], ENGLISH[1], 'Cost', ENGLISH[2]].join('\n'));
  });

  it('has words as they are shown', () => {
    const html = `<p><span>T</span><span>he</span> river&shy;side path opens in <span>20</span><span>25</span>, they say.
      <span>Length</span><span>3 miles</span></p>`;
    expect(read(html).content).toBe('The riverside path opens in 2025, they say. Length 3 miles');
  });

  it('has a quoted post once', () => {
    const post = (name: string, body: string) =>
      `<div class="post"><a class="username" href="/u/${name}">${name}</a><div>2024-03-05 10:20</div><div class="body">${body}</div></div>`;
    const quote = `<blockquote><div>ann wrote:</div><p>${ENGLISH[0]}</p></blockquote>`;
    const html = `${TITLE}${HEAD}${post('ann', ENGLISH[0])}${post('bob', quote + ENGLISH[1])}${post('cy', ENGLISH[2])}`;
    expect(read(html, { url: 'http://example.org/forum/7' }).content).toBe(ENGLISH.slice(0, 3).join('\n'));
  });
});

describe('a manual', () => {
  const example = `<p>${ENGLISH[0]}</p><pre>INSERT INTO walks VALUES ('1994-11-27');</pre><p>${ENGLISH[1]}</p>
    <table><tr><th>Gate<th>Day<tr><td>North<td>1994-11-29</table>`;

  it('is read whole, indexes too, but for its menus', () => {
    const html = `<meta name="generator" content="Docutils 0.19"><title>Paths</title>${MENU}<div role="main"><h1>Paths</h1>
      <nav><a href="#a">On this page</a></nav><dl><dt>walk(miles)<dd class="comment">Walks.</dl><ul><li><a href="b">run()</a></ul></div>`;
    expect(read(html).content).toBe('walk(miles)\nWalks.\nrun()');
  });

  it('is not dated from its examples', () => {
    expect(read(`<title>Filling a table</title><h1>Filling a table</h1><div>${example}</div>`).date).toBeNull();
  });
});

describe('the title', () => {
  it.each([
    ['<title>Path opens next month - Example</title>', 'Path opens next month'],
    ['<title>Example | A well-kept path opens next month</title>', 'A well-kept path opens next month'],
    ['<title>滨河步道下月开放--城市--示例网</title>', '滨河步道下月开放'],
    ['<title>Path opens</title><h1>Path opens<a href="#top">¶</a></h1>', 'Path opens'],
    ['<h1>Bridge</h1>', 'Bridge'],
    ['<title>Using snake_case names</title>', 'Using snake_case names'],
    ['<title>Mill - Harbour: the path | Example</title><h1>Mill - Harbour: the path</h1>', 'Mill - Harbour: the path'],
    [
      '<title>滨河步道下月开放_示例网</title><h1><a href="/">示例网</a></h1><h2>滨河步道下月开放</h2>',
      '滨河步道下月开放',
    ],
    ['<title>滨河步道下月开放</title><h1><i>原创</i>滨河步道下月开放</h1>', '滨河步道下月开放'],
    ['<title>示例市政府</title><h1>关于滨河步道开放的通告</h1>', '关于滨河步道开放的通告'],
    ['<title>示例市政府</title><div class="art_title">关于滨河步道开放的通告</div>', '关于滨河步道开放的通告'],
    ['<title>示例市政府</title><p>示例市政府</p><h2>关于滨河步道开放的通告</h2>', '关于滨河步道开放的通告'],
    ['<title>关于滨河步道开放的通告</title><h1>关于滨河步道<br>开放的通告</h1>', '关于滨河步道开放的通告'],
    ['<title>Path | The Example Post</title><meta property="og:site_name" content="The Example Post">', 'Path'],
  ])('of %s', (html, title) => {
    expect(read(`${html}<div>${paragraphs(ENGLISH)}</div>`)).toMatchObject({ title, content: ENGLISH.join('\n') });
  });
});

describe('the author and date', () => {
  const withByline = (byline: string, head = ''): Article =>
    read(`<title>Path opens</title>${head}<h1>Path opens</h1><div>${byline}</div><div>${paragraphs(ENGLISH)}</div>`, {
      timeZone: 'Asia/Shanghai',
    });

  it.each([
    ['作者：王小明来源：示例日报', '王小明'],
    ['作者： 来源：示例日报 时间：2021-01-26', '示例日报'],
    ['作者：佚名 来源：示例日报', '示例日报'],
    ['文/王小明', '王小明'],
    ['Posted by Ann B. Lee and Jo van Dam on Monday', 'Ann B. Lee and Jo van Dam'],
    ['<a rel="author" href="/u">annlee</a> wrote', 'annlee'],
    ['By Dr. Ann Lee Published March 3, 2021', 'Dr. Ann Lee'],
    ['<p>Written by</p><p>Ann Lee, Jo Dam and Al Fox</p>', 'Ann Lee, Jo Dam and Al Fox'],
    ['25.10.2022 - Reiner Nagel', 'Reiner Nagel'],
    ['25.10.2022 - Riverside Path', null],
    ['<a href="/author/al">Al Fox</a>', 'Al Fox'],
    ['Three minutes to read', null],
  ])('%s names %s', (byline, author) => {
    expect(withByline(byline).author).toBe(author);
  });

  it.each([
    ['2021年1月26日 下午3:07', '2021-01-26T07:07Z'],
    ['发布时间：2021-01-26 15:07:09', '2021-01-26T07:07:09Z'],
    ['发布时间：21-01-26', '2021-01-25T16:00Z'],
    ['2021/1/26', '2021-01-25T16:00Z'],
    ['Jan. 26th, 2021 at 12:30 a.m. GMT', '2021-01-26T00:30Z'],
    ['26. Januar 2021, 15:07 Uhr', '2021-01-26T07:07Z'],
    ['26 de enero de 2021', '2021-01-25T16:00Z'],
    ['26.01.2021', '2021-01-25T16:00Z'],
    ['01/26/2021', '2021-01-25T16:00Z'],
    ['2021-01-26 15:00-16:00', '2021-01-26T07:00Z'],
    ['<time datetime="2021-01-26T15:07:00.000-05:00">yesterday</time>', '2021-01-26T20:07Z'],
    ['Updated 3 May 2021 | Published 26 January 2021', '2021-01-25T16:00Z'],
    ['Updated 26 January 2021', '2021-01-25T16:00Z'],
    ['January 2021', null],
    ['01/02/2021', null],
    ['2021-02-30', null],
    ['The mill, which was opened on 3 May 1999, has been closed for years.', null],
  ])('%s is %s', (byline, date) => {
    expect(withByline(byline).date).toEqual(date === null ? null : new Date(date));
  });

  it('take the day from the address when the page gives none', () => {
    const url = 'http://example.org/n/202101/t20210126_123.html';
    expect(read(paragraphs(ENGLISH), { url, timeZone: 'UTC' }).date).toEqual(new Date('2021-01-26'));
  });

  it('come from JSON-LD first', () => {
    const graph = [
      { '@type': 'NewsArticle', author: [{ '@id': '#a' }, 'Jo Dam'], datePublished: '2021-01-26T01:02:03Z' },
      { '@type': 'Person', '@id': '#a', name: 'Ann Lee' },
    ];
    const head = `<script type="application/ld+json">${JSON.stringify({ '@graph': graph })}</script>`;
    expect(withByline('By Someone Else, 2020-01-01', head)).toMatchObject({
      author: 'Ann Lee, Jo Dam',
      date: new Date('2021-01-26T01:02:03Z'),
    });
  });

  it('come from meta tags when JSON-LD is broken, with the time of day from the byline', () => {
    const head = `<script type="application/ld+json">{"a":</script>
      <meta name="Author" content="Ann Lee"><meta name="PubDate" content="2021-01-26">`;
    expect(withByline('2021-01-26 15:07', head)).toMatchObject({
      author: 'Ann Lee',
      date: new Date('2021-01-26T07:07Z'),
    });
  });

  it('survive any JSON-LD', () => {
    const keys = fc.constantFrom('@type', '@graph', '@id', 'author', 'name', 'headline', 'datePublished', 'toString');
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom('Article', null, 1),
        fc.array(tie('value'), { maxLength: 2 }),
        fc.dictionary(keys, tie('value')),
      ),
    }));
    fc.assert(
      fc.property(value, (json) => {
        const { content } = withByline('', `<script type="application/ld+json">${JSON.stringify(json)}</script>`);
        expect(content).toBe(ENGLISH.join('\n'));
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});

describe('Markdown', () => {
  function markdownOf(html: string): string {
    const page = `<article><p>${ENGLISH[0]}</p><p>${ENGLISH[1]}</p>${html}<p>${ENGLISH[2]}</p></article>`;
    const { content } = read(page, { format: 'markdown', url: 'http://example.org/news/1.html' });
    return content.slice(`${ENGLISH[0]}\n\n${ENGLISH[1]}\n\n`.length, -`\n\n${ENGLISH[2]}`.length);
  }

  it.each([
    ['<h2>Where <i>it</i> goes</h2>', '## Where *it* goes'],
    ['<p>A<b> bold <b>move</b> </b>indeed', 'A **bold move** indeed'],
    ['<p>See <a href="a (1).html">the map</a> first', 'See [the map](http://example.org/news/a%20\\(1\\).html) first'],
    ['<p>Do <a href="javascript:go()">not</a> click it', 'Do not click it'],
    ['<img src="data:," data-src="/a.png" alt="a [map]">', '![a \\[map\\]](http://example.org/a.png)'],
    ['<ol start=9><li>a<li>b<ul><li>c<li>d</ul><li>e</ol>', '9. a\n10. b\n\n    - c\n    - d\n11. e'],
    ['<blockquote><p>a<p>b</blockquote><blockquote>c</blockquote>', '> a\n>\n> b\n\n> c'],
    ['<pre><code class="language-js">a\n  ```b</code></pre>', '````js\na\n  ```b\n````'],
    ['<ul><li><pre>a\nb</pre></ul>', '- ```\n  a\n  b\n  ```'],
    ['<p>Type <code>a*`b</code> here', 'Type `` a*`b `` here'],
    [
      '<table><tr><th>a<th>b|c<th>d<tr><td><td colspan=2>e</table>',
      '| a | b\\|c | d |\n| --- | --- | --- |\n|  | e |  |',
    ],
    ['<p># a *b* [c](d) &lt;e> &amp;amp; \\', '\\# a \\*b\\* \\[c\\](d) \\<e\\> \\&amp; \\\\'],
    ['<p>1. one<p>- two<p>===', '1\\. one\n\n\\- two\n\n\\==='],
    ['<p>Look at this!<a href="/a">x</a>', 'Look at this\\![x](http://example.org/a)'],
  ])('of %s', (html, markdown) => {
    expect(markdownOf(html)).toBe(markdown);
  });

  it('escapes all markup in text, and loses none of the text', () => {
    const texts = fc.string({ unit: fc.constantFrom(...'\\`*_[]<>~&#!|-+=1.;a'), minLength: 1 });
    fc.assert(
      fc.property(texts, (text) => {
        const markdown = markdownOf(`<p>${text.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</p>`);
        expect(markdown.replace(/\\(\W|_)/g, '$1')).toBe(text);
        expect(markdown.replace(/\\./g, '\0')).not.toMatch(/[`*_[\]<>~]|^[#+=|-]|&\w+;/);
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});

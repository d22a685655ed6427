import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { loadTask } from '../../src/task/load.js';
import { scratch } from '../support/scratch.js';
import { beans, crawler, like, meaning, parse, problemsOf, SEED } from './support.js';

const SAMPLES = `${import.meta.dirname}/samples`;
const RULE = 'class="bit.crawl.crawler.FilterRule"';

describe('a Spring task', () => {
  it('maps each bean to its part of the task', async () => {
    const task = await loadTask(`${SAMPLES}/everything.spring.xml`, { env: {} });
    const mysql = { type: 'mysql', host: '127.0.0.1', port: 3307, user: 'crawler', password: '0123', tls: true };
    const plugin = { type: 'plugin', module: `${SAMPLES}/plugin.mjs`, properties: { limit: '5' } };
    expect(task).toMatchObject({ name: '新闻', timeZone: 'Asia/Shanghai', bloomInit: { bloomPath: 'bloomFilter.bf' } });
    expect(task.crawl).toMatchObject({
      seeds: [{ url: 'https://example.org/list_20240305/?a=1&b=2' }, { method: 'POST', json: { page: 1 } }],
      rules: [
        { action: 'STORE', patterns: ['.*/2024/03/05/\\d+'], types: ['image/*'] },
        { action: 'FOLLOW', carry: { teaser: 'text:.' } },
        { paging: { next: '$.next', param: 'page', step: 2 }, form: { size: '20' } },
        { action: 'AVOID', negative: true },
      ],
      savers: [
        { taskName: '2024' },
        { type: 'warc', baseDir: 'crawled-pages', taskName: '新闻' },
        { type: 'files' },
        plugin,
      ],
      history: { dataSource: mysql, tableName: 'seen' },
      topic: { words: ['地震', 'flood'], history: { dataSource: { path: 'news.sqlite' }, bufferSize: 10 } },
      siteConfigs: [{ host: 'example.org', fetchDelay: 500 }],
      auth: { type: 'bearer', token: 'abc' },
    });
    expect(task.extract?.sinks.map(({ type }) => type)).toEqual(['stdout', 'jsonl', 'csv', 'sql', 'http']);
    expect(task.extract?.rules.map(({ processor }) => processor)).toMatchObject([
      { type: 'jhql', stripScripts: false },
      { type: 'regexp', patterns: { body: '<p>(.*?)</p>' } },
      { type: 'article', format: 'markdown' },
      { type: 'csv', delimiter: '\t' },
      { type: 'identity' },
    ]);
  });

  it('takes prefixes, aliases, nulls, merged lists, entities and blanks', async () => {
    const { crawl } = await parse(`
      <?xml version="1.0"?><!DOCTYPE beans [ <!ENTITY site "${SEED}"> ]>
      <b:beans xmlns:b="http://www.springframework.org/schema/beans" xmlns:q="http://www.springframework.org/schema/p">
        <b:bean id="base" abstract="true" class="bit.crawl.crawler.Crawler" q:max-threads=" 3 " q:maxDepth="2">
          <b:description>Shared.</b:description>
          <b:property name="initialUrls"><b:list><b:value> &site;<!-- a > b -->a </b:value></b:list></b:property>
        </b:bean>
        <b:bean name="x,news" parent="base">
          <b:property name="maxDepth"><b:null/></b:property>
          <b:property name="initialUrls"><b:list merge="true"><b:value>&site;&#x62;</b:value></b:list></b:property>
          <b:property name="filterRules"><b:bean ${RULE} q:pattern="a>b" q:action=" follow_store "/></b:property>
        </b:bean>
        <b:alias name="news" alias="crawler"/>
      </b:beans>`);
    expect(crawl).toMatchObject({ maxThreads: 3, seeds: [{ url: `${SEED}a` }, { url: `${SEED}b` }] });
    expect(crawl?.rules).toMatchObject([{ patterns: ['a>b'], action: 'FOLLOW_STORE', place: { line: 11 } }]);
    expect(crawl?.maxDepth).toBeUndefined();
  });

  it('can join the pages that its JHQL reads', async () => {
    const task = await parse(
      beans(`<bean id="jhql" class="bit.crawl.extractor.processor.JhqlProcessor" p:expression="text://p" p:joinPages="true"/>
        <bean id="rule" class="bit.crawl.extractor.ForAllProcessorRule" p:processor-ref="jhql"/>
        <bean class="bit.crawl.extractor.Extractor" p:processorRules-ref="rule"/>`),
    );
    expect(task.extract?.rules[0].processor).toMatchObject({ type: 'jhql', joinPages: true });
  });

  it("keeps a placeholder's value as text, inside JHQL too", async () => {
    const value = '"/><x a="&amp;\\';
    const text = beans(
      crawler(
        'p:userAgent="${A}"',
        `<property name="filterRules"><bean ${RULE} p:pattern="a" p:carry='{"a": "literal:\${A}"}'/></property>`,
      ),
    );
    const { crawl } = await parse(text, { define: { A: value } });
    expect(crawl).toMatchObject({ userAgent: value, rules: [{ carry: { a: `literal:${value}` } }] });
  });

  it('imports files, each once, with plugins beside them', async () => {
    const dir = scratch({
      'a.xml': beans(
        `<import resource="lib/\${LIB:b}.xml"/><import resource="classpath:lib/b.xml"/>${crawler('p:plugins-ref="hooks"')}`,
      ),
      'lib/b.xml': beans(`<bean id="hooks" class="./hooks.js"/>${crawler('p:maxDepth="9"')}`),
      'lib/hooks.js': '',
    });
    const { crawl } = await loadTask(`${dir}/a.xml`);
    expect(crawl?.plugins).toMatchObject([{ module: `${dir}/lib/hooks.js`, place: { file: `${dir}/lib/b.xml` } }]);
    expect(crawl?.maxDepth).toBeUndefined();
    expect(await problemsOf(parse(readFileSync(`${dir}/a.xml`), { file: `${dir}/a.xml` }))).toEqual(
      like(/not allowed/),
    );
  });

  it('names the imported file that has the fault', async () => {
    const dir = scratch({
      'a.xml': beans('<import resource="b.xml"/>'),
      'b.xml': beans('\n<import resource="a.xml"/>'),
    });
    await expect(loadTask(`${dir}/a.xml`)).rejects.toThrow(`${dir}/b.xml:2: circular import`);
  });
});

describe('a bad Spring task', () => {
  it('has all its problems reported at once, by their Spring names', async () => {
    const text = beans(`
      <bean id="saver" class="bit.crawl.pagesavers.PageStorePageSave"/>
      <bean id="history" class="bit.crawl.crawler.CrawlHistory" p:tableName="seen"/>
      <bean id="crawler" class="bit.crawl.crawler.Crawler" p:crawlHistory-ref="history"
            p:maxDepth="0"
            p:initialUrl="${SEED}">
        <property name="pageListeners"><list><ref bean="savers"/><bean ${RULE}/></list></property>
        <property name="filterRules"><list>
          <bean ${RULE} p:pattern="[a"/>
          <bean ${RULE} p:patern="a"/>
          p:pattern=".*" />
        </list></property>
      </bean>
      <bean id="extractor" class="bit.crawl.extractor.Extractor"><property name="processorRules">
        <bean class="bit.crawl.extractor.UrlProcessorRule"><property name="processor">
          <bean class="bit.crawl.extractor.processor.JhqlProcessor"><property name="expression"><value><![CDATA[
            {"fine": "text://h1",
             "bad": "text://h1["}
          ]]></value></property></bean>
        </property></bean>
      </property></bean>`);
    expect(await problemsOf(parse(text))).toEqual(
      like(
        /^2: unknown class .* did you mean "bit.crawl.pagesavers.PageStorePageSaver"/,
        /^3: dataSource: is missing/,
        /^5: maxDepth: /,
        /^6: Crawler has no property "initialUrl"; did you mean "initialUrls"/,
        /^7: there is no bean "savers"; did you mean "saver"/,
        /^7: pageListeners cannot be a FilterRule; use PageStorePageSaver/,
        /^9: pattern: bad regex/,
        /^10: .*did you mean "pattern"/,
        /^11: stray text inside <list>/,
        /^15: UrlProcessorRule has no urlPattern/,
        /^18: expression: /,
      ),
    );
  });

  const bomb = Array.from({ length: 9 }, (_, n) => `<!ENTITY e${n + 1} "${`&e${n};`.repeat(10)}">`).join('');
  it.each([
    ['a mismatched tag', beans('\n<bean>\n</list>'), /^3: malformed XML/],
    ['a file cut short', '<beans>\n<bean>\n<property>', /^3: .*ends before <\/property>/],
    ['a declaration among the beans', beans('\n<!DOCTYPE beans>'), /^2: .*not closed or not allowed/],
    ['an open comment', beans('\n<!-- a'), /^2: .*comment is not closed/],
    ['open CDATA', beans('\n<![CDATA[ a ]>'), /^2: .*CDATA is not closed/],
    ['a bare &', beans(`\n${crawler('p:userAgent="a&b"')}`), /^2: .*&amp;/],
    ['another root', '<html/>', /^1: .*<beans> or <crawl-task>/],
    ['circular parents', beans('<bean id="a" parent="b"/><bean id="b" parent="a"/>'), /^1: circular/],
    ['a circular ref', beans(crawler('p:plugins-ref="crawler"')), /^1: circular/],
    ['a repeated id', beans(`${crawler()}\n${crawler()}`), /^2: .*already defined on line 1/],
    ['a missing import', beans(`<import resource="no.xml"/>${crawler('p:plugins-ref="a"')}`), /^1: cannot read no.xml/],
    ['a Java class of their own', beans('<bean class="com.example.MySaver"/>'), /^1: unknown class.*plugin/],
    ['an absent package', beans(`<bean id="a" class="absent-hooks"/>${crawler('p:plugins-ref="a"')}`), /not installed/],
    ['deep nesting', beans(`${'<list>'.repeat(5000)}${'</list>'.repeat(5000)}`), /nested over 100/],
    ['an entity bomb', `<!DOCTYPE beans [<!ENTITY e0 "x">${bomb}]>${beans('&e9;')}`, /entities expand/],
    ['an external entity', `<!DOCTYPE beans [<!ENTITY e SYSTEM "a.txt">]>${beans('&e;')}`, /not declared/],
  ])('is refused for %s', async (_, text, problem) => {
    expect(await problemsOf(parse(text, { allowImports: true }))).toEqual(like(problem));
  });

  it.each([
    'value="a"hunter2"/>',
    'value="a&hunter2;"/>',
    '>hunter2</property>',
    '><value>a<hunter2</value></property>',
  ])('never shows the password in %s', async (rest) => {
    const text = beans(`<bean class="com.mysql.cj.jdbc.MysqlDataSource"><property name="password" ${rest}</bean>`);
    expect((await problemsOf(parse(text))).join()).not.toContain('hunter2');
  });
});

describe('a <crawl-task>', () => {
  const text = readFileSync(`${SAMPLES}/older.xml`, 'utf8');

  it('stores to a .pages file, and cleans the fields that ask for it', async () => {
    const { crawl, extract } = await parse(text);
    expect(crawl).toMatchObject({
      savers: [{ type: 'pages', baseDir: 'out', taskName: '校园新闻' }],
      siteConfigs: [{ host: 'example.org', fetchDelay: 250 }],
      rules: [{ action: 'AVOID', negative: true }, { action: 'STORE' }, { action: 'FOLLOW' }],
    });
    expect(extract?.rules).toMatchObject([
      { table: '校园新闻', processor: { type: 'regexp', patterns: { 标题: '<h1>(.+?)</h1>' }, rawFields: ['body'] } },
    ]);
  });

  it('reports problems by its own names', async () => {
    const bad = text.replace('>3<', '>x<').replaceAll('base-dir', 'basedir').replace('action="STORE"', 'acton="STORE"');
    expect(await problemsOf(parse(bad))).toEqual(
      like(/^4: .*mean "base-dir"/, /^6: max-depth: "x"/, /^14: .*mean "action"/),
    );
  });

  const declared = (encoding: string) => text.replace('UTF-8', encoding);
  const gbk = (source: string) =>
    Buffer.from(
      source.replace('校园新闻', '\xd0\xa3\xd4\xb0\xd0\xc2\xce\xc5').replace('标题', '\xb1\xea\xcc\xe2'),
      'latin1',
    );
  it.each([
    ['a BOM and CRLF', Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`)],
    ['declared GBK', gbk(declared('GB2312'))],
    ['UTF-8 declared as UTF-16', Buffer.from(declared('UTF-16'))],
    ['UTF-16LE with a BOM', Buffer.from(`\ufeff${text}`, 'utf16le')],
  ])('means the same in %s', async (_, bytes) => {
    expect(meaning(await parse(bytes))).toEqual(meaning(await parse(text)));
  });

  it.each([
    ['undeclared GBK', gbk(text.replace(/<\?.*\?>/, '')), /^3: the file's encoding is not UTF-8; save it as UTF-8/],
    ['GBK declared as UTF-8', gbk(text), /^3: the file's encoding is not UTF-8/],
    ['Windows-1252', Buffer.from('name: x\r\n# Größe', 'latin1'), /^2: the file's encoding is not UTF-8/],
    ['UTF-8 declared as GBK', Buffer.from(declared('GBK')), /^1: the file declares gbk but also reads as UTF-8/],
    ['an unknown encoding', gbk(declared('GBX')), /^1: the declared encoding gbx is unknown/],
    ['UTF-16 with no mark', Buffer.from('name: x', 'utf16le'), /^1: .* UTF-16 with no byte order mark/],
  ])('refuses %s, and names the cause', async (_, bytes, cause) => {
    expect(await problemsOf(parse(bytes))).toEqual(like(cause));
  });
});

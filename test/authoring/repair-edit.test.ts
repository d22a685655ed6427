import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createMultibyteEncoder } from '@exodus/bytes/multi-byte.js';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { changeFiles, openTaskFiles } from '../../src/authoring/repair/edit/task-files.js';
import { scratch } from '../support/scratch.js';

const beans = (content: string) => `<beans xmlns:p="http://www.springframework.org/schema/p">\n${content}\n</beans>\n`;
const extractor = (processor: string) =>
  `<bean id="extractor" class="bit.crawl.extractor.Extractor"><property name="processorRules"><list>
  <bean class="bit.crawl.extractor.ForAllProcessorRule"><property name="processor">${processor}</property></bean>
  </list></property></bean>`;
const JHQL = 'class="bit.crawl.extractor.processor.JhqlProcessor"';
const spring = (value: string) =>
  beans(extractor(`<bean ${JHQL}><property name="expression">${value}</property></bean>`));

/** The first file is the task. Gives the files that change when every rule is to have `proposal`. */
async function edited(files: Record<string, string | Buffer>, proposal: unknown): Promise<Buffer[]> {
  const task = await openTaskFiles(join(scratch(files), Object.keys(files)[0]), { env: {} });
  const { changes, unwritten } = await changeFiles(
    task,
    task.rules.map(() => proposal),
  );
  expect(unwritten).toEqual([]);
  return changes.map(({ after }) => after);
}

const KEPT = { same: 'text://b' };
const NEW = { ...KEPT, title: "text://p[@a='x' and b<2]" };

/** A template with «old¦new» where the file is to change. */
const TEMPLATES: [string, string, string, unknown][] = [
  [
    'block YAML',
    't.yaml',
    "extract:\n  rules:\n    fields:\n      same: text://${TAG:b} # kept\n      title: «text://h1¦text://p[@a='x' and b<2]» # too\n",
    NEW,
  ],
  [
    'flow YAML',
    't.yaml',
    `extract: {rules: [{processor: {jhql: {same: 'text://b', title: «text://h1¦"text://p[@a='x' and b<2]"»}}}]}`,
    NEW,
  ],
  [
    'a YAML alias',
    't.yaml',
    'extract:\n  rules:\n    - pattern: a\n      fields: &f\n        t: «text://h1¦text://h2»\n    - fields: *f\n',
    { t: 'text://h2' },
  ],
  [
    'properties that come and go in YAML',
    't.yaml',
    'extract:\n  rules:\n    fields:\n      n:\n        _type: date«\n        grep: (.+)¦»\n        value: //${T:i} # here\n        dateFormat: «yyyy¦yyyy年»«\n        trim: false¦\n        required: true»\n  sinks: stdout\n',
    { n: { _type: 'date', value: '//i', dateFormat: 'yyyy年', required: true } },
  ],
  [
    'a placeholder that moves into a fallback',
    't.yaml',
    "extract:\n  rules:\n    fields:\n      t: «text://${T:h1}¦{_type: first, of: ['text://${T:h1}', text://h2]}»\n",
    { t: { _type: 'first', of: ['text://h1', 'text://h2'] } },
  ],
  [
    'JSON with comments',
    't.json',
    '{"extract": {"rules": [{"fields": { // "n": {\n  "n": {"_type": "int", /* } */ "value": «"//i"¦"//b"»«¦, "grep": "(\\\\d+)"»},\n}}]}}',
    { n: { _type: 'int', value: '//b', grep: '(\\d+)' } },
  ],
  [
    'JSON whose first member has a comment above it',
    't.json',
    '{\n  // Don\'t: ask\n  "extract": {"rules": [{"fields": {"t": «"text://h1"¦{"_type": "text", "value": "//h2"}»}}]}}',
    { t: { _type: 'text', value: '//h2' } },
  ],
  [
    'CDATA',
    't.xml',
    spring(
      `<value><![CDATA[\n{"same": "text://\${TAG:b}",\n "title": «"text://h1"¦"text://p[@a='x' and b<2]"»}\n]]></value>`,
    ),
    NEW,
  ],
  [
    'element text',
    't.xml',
    spring(
      `<!-- {"title": "text://h1"} --><value>{"same": "text://b", "title": «"text://h1"¦"text://p[@a='x' and b&lt;2]"»}</value>`,
    ),
    NEW,
  ],
  [
    'an attribute',
    't.xml',
    beans(
      extractor(
        `<bean ${JHQL} p:expression="{&quot;same&quot;: &quot;text://b&quot;, &quot;title&quot;: «&quot;text://h1&quot;¦&quot;text://p[@a='x' and b&lt;2]&quot;»}"/>`,
      ),
    ),
    NEW,
  ],
  [
    'a bare Spring expression',
    't.xml',
    spring('<value>«text://h1¦{"_type": "text", "value": "//h2", "grep": "(.)"}»</value>'),
    { _type: 'text', value: '//h2', grep: '(.)' },
  ],
  [
    'a Spring map of patterns',
    't.xml',
    beans(
      extractor(
        '<bean class="bit.crawl.extractor.processor.RegexpProcessor"><property name="patterns"><map>\n<entry key="t" value="«&lt;h1>(.*)¦&lt;h2 a=&quot;(.*)»"/></map></property></bean>',
      ),
    ),
    { t: '<h2 a="(.*)' },
  ],
  [
    'a crawl-task file',
    't.xml',
    '<crawl-task><initial-urls><url>http://example.org/</url></initial-urls><page-extractors><page-extractor><url-pattern>.*</url-pattern><rules>\n<rule name="t"><![CDATA[«<h1>(.*)¦<h2>(.*)»]]></rule></rules></page-extractor></page-extractors></crawl-task>',
    { t: '<h2>(.*)' },
  ],
];

const side = (template: string, which: '$1' | '$2') => template.replace(/«(.*?)¦(.*?)»/gs, which);

it.each(TEMPLATES)('edits %s, with either line end', async (_, name, template, proposal) => {
  for (const text of [template, template.replaceAll('\n', '\r\n')]) {
    expect((await edited({ [name]: side(text, '$1') }, proposal)).map(String)).toEqual([side(text, '$2')]);
  }
});

it('edits the imported file that holds the expression', async () => {
  const part = beans(
    `<bean id="p" ${JHQL}><property name="expression"><value>{"t": «"text://h1"¦"text://h2"»}</value></property></bean>`,
  );
  const files = {
    't.xml': beans(`<import resource="sub/part.xml"/>${extractor('<ref bean="p"/>')}`),
    'sub/part.xml': side(part, '$1'),
  };
  expect((await edited(files, { t: 'text://h2' })).map(String)).toEqual([side(part, '$2')]);
});

it.each([
  ['UTF-8 with a mark', (text: string) => Buffer.from(`\ufeff${text}`)],
  ['UTF-16', (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le')],
])('keeps %s', async (_, encode) => {
  const xml = spring('<!-- 新闻标题 --><value>{"t": «"text://h1"¦"text:label:标题"»}</value>');
  const yaml = 'extract: # 新闻标题\n  rules:\n    fields:\n      t: «text://h1¦text:label:标题»\n';
  for (const [name, template] of [
    ['t.xml', xml],
    ['t.yaml', yaml],
  ]) {
    expect(await edited({ [name]: encode(side(template, '$1')) }, { t: 'text:label:标题' })).toEqual([
      encode(side(template, '$2')),
    ]);
  }
});

it('keeps the encoding that an XML task declares', async () => {
  const xml = spring('<!-- 新闻标题 --><value>{"t": «"text://h1"¦"text:label:标题"»}</value>');
  const gbk = (text: string) =>
    Buffer.from(createMultibyteEncoder('gbk')(`<?xml version="1.0" encoding="GBK"?>${text}`));
  expect(await edited({ 't.xml': gbk(side(xml, '$1')) }, { t: 'text:label:标题' })).toEqual([gbk(side(xml, '$2'))]);
});

it('writes any text so that it reads back, in every format', async () => {
  const files = {
    't.yaml': 'extract:\n  rules:\n    fields:\n      t: literal:x\n',
    'flow.yaml': 'extract: {rules: {fields: {t: "literal:x"}}}',
    't.json': '{"extract": {"rules": {"fields": {"t": "literal:x"}}}}',
    'cdata.xml': spring('<value><![CDATA[{"t": "literal:x"}]]></value>'),
    'latin.xml': `<?xml version="1.0" encoding="ISO-8859-1"?>${beans(extractor(`<bean ${JHQL} p:expression='{"t": "literal:x"}'/>`))}`,
  };
  const dir = scratch(files);
  const text = fc.string({ unit: fc.constantFrom(...`a 中😀'"\\#:,{}<&\n`, ']]>', '${A}'), maxLength: 6 });
  const property = fc.asyncProperty(
    fc.constantFrom(...Object.keys(files)),
    text,
    fc.boolean(),
    async (name, value, isLong) => {
      const proposal = { t: isLong ? { _type: 'literal', value } : `literal:${value}` };
      const { changes } = await changeFiles(await openTaskFiles(join(dir, name), {}), [proposal]);
      writeFileSync(join(dir, `after-${name}`), changes[0].after);
      expect((await openTaskFiles(join(dir, `after-${name}`), {})).rules[0].processor).toMatchObject({
        expression: proposal,
      });
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 120 });
});

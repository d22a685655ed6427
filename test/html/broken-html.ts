import fc from 'fast-check';

const words = (text: string) => text.trim().split(/\s+/);

/** Tags that act on each other. A page draws on a few of these groups, so that its tags meet often. */
const TAG_GROUPS = [
  'a b i font nobr p div',
  'a b b b em p span li',
  'table tbody thead tr td th caption colgroup col',
  'table tr td a b form input select',
  'select option optgroup hr input textarea keygen script',
  'ul ol li dl dd dt address div p button h1 h2',
  'html head body title meta base link noscript style br',
  'svg g a title desc foreignObject clipPath style image path font',
  'math mi mtext mrow svg p span a',
  'template a div tr td col script select table',
  'script style title textarea xmp iframe noembed noframes pre listing',
  'ruby rb rp rt rtc object marquee applet param img image area frame',
  'x-y X-É é a span form div dialog search',
].map(words);
const RARE_TAGS = words('frameset plaintext annotation-xml mglyph');

const ATTRIBUTES = [
  ...words(`href=a HREF='b' href="c?x=1&copy=2&amp;y&lt" href=/d/ href href= href="新闻&#x1F600;" src=e src="f>g" xlink:href=h
    rel=nofollow type=hidden color=red id=1 id=2 viewbox=0 definitionurl=u data-Long-Name-Of-It=1 =x a"b / encoding=text/html`),
  'href = "i\r\nj\rk"',
  'http-equiv=Refresh content="0; url=moved"',
];

const TEXTS = [
  ...words(`x 文 😎 &amp; &amp &notit; &#x80; &#0; & < > <3 - -- --> --!> ]]> " ' <!--c--> <!--> <!---> <!----!> <!--a--!>
    <?pi?> </3> <!x> <![CDATA[<a/href=cdata>]]> <!--<script> </script> <!doctype>`),
  ...[' ', ' ', '\n', '\r\n', '\r', '\t\f', ' y ', '<a href=link>', '<a href=other>', '</a>'],
];
const RARE_TEXTS = [
  '\0',
  '<a href="\0">',
  '&#32;',
  '&#10;',
  '&NewLine;',
  '&#13;',
  '</>',
  '<!--',
  '</',
  '<![CDATA[',
  '<b x="',
];

const DOCTYPES = [
  '',
  '<!DOCTYPE html>',
  '<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 4.01 Transitional//EN">',
  '<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Strict//EN" "x.dtd">',
];

function pieces(tags: string[]): fc.Arbitrary<string> {
  const name = fc.oneof(
    { weight: 200, arbitrary: fc.constantFrom(...tags) },
    { weight: 10, arbitrary: fc.constantFrom(...tags.map((tag) => tag.toUpperCase())) },
    { weight: 1, arbitrary: fc.constantFrom(...RARE_TAGS) },
  );
  const attributes = fc.array(fc.constantFrom(...ATTRIBUTES), { maxLength: 3 }).map((list) => list.join(' '));
  return fc.oneof(
    { weight: 50, arbitrary: name.map((tag) => `<${tag}>`) },
    { weight: 40, arbitrary: fc.tuple(name, attributes).map(([tag, rest]) => `<${tag} ${rest}>`) },
    { weight: 50, arbitrary: name.map((tag) => `</${tag}>`) },
    { weight: 2, arbitrary: fc.tuple(name, attributes).map(([tag, rest]) => `</${tag} ${rest}>`) },
    { weight: 55, arbitrary: fc.constantFrom(...TEXTS) },
    { weight: 1, arbitrary: fc.constantFrom(...RARE_TEXTS) },
  );
}

/** Tag soup, often cut off in the middle of something. */
export const brokenHtml: fc.Arbitrary<string> = fc
  .array(fc.constantFrom(...TAG_GROUPS), { minLength: 1, maxLength: 3 })
  .chain((groups) =>
    fc.tuple(fc.constantFrom(...DOCTYPES), fc.array(pieces(groups.flat()), { maxLength: 60, size: 'max' }), fc.nat(6)),
  )
  .map(([doctype, soup, cut]) => {
    const characters = [...(doctype + soup.join(''))];
    return characters.slice(0, characters.length - cut).join('');
  });

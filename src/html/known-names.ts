// Compiled into both the JavaScript and the WebAssembly.

/** Every element that the parser has a rule for, and other common element and attribute names. */
export const KNOWN = `a abbr address annotation-xml applet area article aside audio b base basefont bgsound big blockquote body
  br button caption center circle cite code col colgroup dd defs desc details dialog dir div dl dt em embed fieldset
  figcaption figure font footer foreignobject form frame frameset g h1 h2 h3 h4 h5 h6 head header hgroup hr html i
  iframe image img input ins keygen label li link listing main malignmark marquee math menu meta mglyph mi mn mo ms
  mtext nav nobr noembed noframes noscript object ol optgroup option p param path picture plaintext polygon pre rb rect
  rp rt rtc ruby s script search section select small source span strike strong style sub summary sup svg table tbody
  td template textarea tfoot th thead time title tr track tt u ul use var video wbr xmp
  action align alt aria-controls aria-expanded aria-hidden aria-label aria-labelledby aria-selected async bgcolor
  border charset class color colspan content d data data-id data-src datetime disabled encoding face fill for height
  href http-equiv id itemprop lang loading media name onclick onkeydown placeholder poster property rel role rowspan
  size sizes src srcset tabindex target type valign value viewbox width xlink:href xmlns
  onchange data-href data-next data-next-url data-original data-lazy data-lazy-src data-actualsrc data-srcset file
  annotation canvas datalist hidden legend map`;

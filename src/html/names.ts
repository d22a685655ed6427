/** Every element that the parser has a rule for, and other common element and attribute names. */
const KNOWN = `a abbr address annotation-xml applet area article aside audio b base basefont bgsound big blockquote body
  br button caption center circle cite code col colgroup dd defs desc details dialog dir div dl dt em embed fieldset
  figcaption figure font footer foreignobject form frame frameset g h1 h2 h3 h4 h5 h6 head header hgroup hr html i
  iframe image img input ins keygen label li link listing main malignmark marquee math menu meta mglyph mi mn mo ms
  mtext nav nobr noembed noframes noscript object ol optgroup option p param path picture plaintext polygon pre rb rect
  rp rt rtc ruby s script search section select small source span strike strong style sub summary sup svg table tbody
  td template textarea tfoot th thead time title tr track tt u ul use var video wbr xmp
  action align alt aria-controls aria-expanded aria-hidden aria-label aria-labelledby aria-selected async bgcolor
  border charset class color colspan content d data data-id data-src datetime disabled encoding face fill for height
  href http-equiv id itemprop lang loading media name onclick onkeydown placeholder poster property rel role rowspan
  size sizes src srcset tabindex target type valign value viewbox width xlink:href xmlns`;

/** A known name's id is its place here, on every page. Id 0 is the empty name, and stands for an unknown one. */
export const KNOWN_NAMES: readonly string[] = ['', ...KNOWN.split(/\s+/)];

const KNOWN_IDS = new Map(KNOWN_NAMES.map((name, id) => [name, id]));

/** The ids of known names, which are given with spaces between them. */
export function idsOf(names: string): number[] {
  return names.split(/\s+/).map((name) => {
    const id = KNOWN_IDS.get(name);
    if (id === undefined) throw new Error(`${name} is missing from the known names`);
    return id;
  });
}

/** The names of one page's elements and attributes, numbered. */
export class Names {
  private readonly others: string[] = [];
  private readonly otherIds = new Map<string, number>();

  get count(): number {
    return KNOWN_NAMES.length + this.others.length;
  }

  nameOf(id: number): string {
    return id < KNOWN_NAMES.length ? KNOWN_NAMES[id] : this.others[id - KNOWN_NAMES.length];
  }

  /** The name's id, or -1. */
  find(name: string): number {
    return KNOWN_IDS.get(name) ?? this.otherIds.get(name) ?? -1;
  }

  intern(name: string): number {
    const found = this.find(name);
    if (found >= 0) return found;
    this.otherIds.set(name, this.count);
    this.others.push(name);
    return this.count - 1;
  }
}

// The pages of a generated site, each made from its number. All are ASCII.

const PARAGRAPH = '<p>The council met on Tuesday, and <b>approved</b> the plan for a new bridge over the river.</p>\n';
const FILLER = PARAGRAPH.repeat(100);
const SCATTER = 7919;

export const hostAddress = (index) => `127.0.1.${index + 1}`;
export const pagePath = (n) => `/section-${n % 100}/page-${n}.html`;

/**
 * In a `mesh`, half of a page's links lead down a tree that reaches every page, and the rest lead anywhere.
 * In a `tree` every link is new, so only the first pages have any.
 */
const LINKS = {
  mesh: (n, k, { pages, links }) => (k % 2 ? (n * links + k) * SCATTER : (n * links + k) / 2 + 1) % pages,
  tree: (n, k, { links }) => n * links + k + 1,
};

/** Gives the function from a page's number to its HTML. Page `n` lives on host `n % hosts`. */
export function pageMaker(site) {
  const { pages, links, shape, bytes, hosts, port } = site;
  const origins = Array.from({ length: hosts }, (_, i) => (hosts > 1 ? `http://${hostAddress(i)}:${port}` : ''));
  return (n) => {
    let html = `<!DOCTYPE html><html><head><title>Page ${n}</title></head><body><h1>Story ${n}</h1><ul>\n`;
    for (let k = 0; k < links; k++) {
      const to = LINKS[shape](n, k, site);
      if (to >= pages) break;
      html += `<li><a href="${origins[to % hosts]}${pagePath(to)}">Story ${to}</a></li>\n`;
    }
    const paragraphs = Math.max(0, Math.round((bytes - html.length) / PARAGRAPH.length));
    return `${html}</ul><main>${FILLER.slice(0, paragraphs * PARAGRAPH.length)}</main></body></html>\n`;
  };
}

export const SMALL_PAGES = { shape: 'mesh', links: 20, bytes: 4096, hosts: 1 };

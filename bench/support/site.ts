// A site of any size that is never stored: each page is made from its number.

export const DEFAULTS = {
  pages: 100,
  /** Roughly, of each page. */
  pageBytes: 10_000,
  /** Before each answer. */
  latencyMs: 0,
  /** Lists every page in /sitemap.xml. */
  sitemap: false,
  /** Each page is also linked with this many values of a `ref` key that changes nothing. */
  variants: 0,
  /** Every page whose number is a multiple of this has been edited. */
  editedEvery: 0,
  /** The start page links to a download of this size. */
  downloadBytes: 0,
  /** How many pages each page adds to the site. */
  children: 10,
  /** How many more links each page has, to pages anywhere on the site. */
  scattered: 0,
};

export type SiteOptions = typeof DEFAULTS;

const PICTURES = 50;
const PAGES_PER_FOLDER = 500;
const SYLLABLES = 'ba ce di fo gu ha ke li mo nu pa re si to vu wa'.split(' ');

/** The same number always gives the same made-up word. */
export const word = (number: number): string =>
  [...number.toString(16)].map((digit) => SYLLABLES[Number.parseInt(digit, 16)]).join('');

const scatter = (number: number): number => Math.imul(number ^ (number >>> 7), 0x9e3779b1) >>> 8;

export const pathOf = (page: number): string =>
  page === 0 ? '/' : `/part-${Math.floor(page / PAGES_PER_FOLDER)}/page-${page}.html`;

export const pageAt = (path: string): number =>
  path === '/' ? 0 : Number(/^\/part-\d+\/page-(\d+)\.html$/.exec(path)?.[1]);

const PHRASES = Array.from({ length: 4096 }, (_, phrase) =>
  Array.from({ length: 12 }, (_, place) => word(scatter(phrase * 12 + place) % (place % 2 ? 200 : 20_000))).join(' '),
);

const link = (page: number, query = ''): string =>
  `<a href="${pathOf(page)}${query}" class="page-link">${word(page)}</a>`;

export function pageOf(page: number, options: SiteOptions, isEdited: boolean): string {
  const { pages, pageBytes, variants, children, downloadBytes } = options;
  let list = '';
  for (let child = page * children + 1; child <= (page + 1) * children && child < pages; child++) {
    list += `<li>${link(child)}`;
    for (let variant = 0; variant < variants; variant++) list += link(child, `?ref=${variant}`);
  }
  for (let at = 0; at < options.scattered; at++) list += link(scatter(page * options.scattered + at + 1) % pages);
  if (page === 0 && downloadBytes) list += '<li><a href="/download.bin">Download</a>';
  // Cross-references lead back to earlier pages, so the children alone decide how the site unfolds.
  let body = '';
  for (let i = page * 1000; body.length < pageBytes - 500; i++) {
    body += `<p>${PHRASES[scatter(i) % PHRASES.length]} <code>${word(i % 999)}</code> ${PHRASES[scatter(~i) % PHRASES.length]}`;
    body += i % 2 ? `${link(scatter(i) % (page + 1))}</p>\n` : '</p>\n';
  }
  return `<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Page ${word(page)}</title>
<link rel="stylesheet" href="/style.css"></head><body><nav>${link(0)}</nav><h1>Page ${word(page)}</h1>
<img src="/pictures/${page % PICTURES}.svg" alt="">${isEdited ? '<p>Revised edition</p>' : ''}${body}<ul>${list}</ul></body></html>`;
}

export function sitemapOf(origin: string, { pages }: SiteOptions): string {
  const entries = Array.from({ length: pages }, (_, page) => `<url><loc>${origin}${pathOf(page)}</loc></url>\n`);
  return `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n${entries.join('')}</urlset>`;
}

export const pictureOf = (name: string | number): string =>
  `<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"><title>${name}</title><circle cx="20" cy="20" r="18"/></svg>`;

export const STYLE = 'body { font-family: serif; background: url(/pictures/paper.svg) }';

import { expect, test } from 'vitest';
import { decisionsOf } from '../../main/engine/ledger/decisions.ts';
import { copy } from '../support/copy.ts';
import { prose } from '../support/prose.ts';
import { file, links, page, png, serve, status } from '../support/site.ts';

const upTo = (count) => Array.from({ length: count }, (_, n) => n);
const month = (n) => new Date(Date.UTC(2027, n, 1));
const iso = (n) => month(n).toISOString().slice(0, 7);
const numberOf = (text) => (Number(text.slice(0, 4)) - 2027) * 12 + Number(text.slice(5, 7)) - 1;
const named = (n, locale = 'en') =>
  month(n).toLocaleString(locale, { month: 'long', year: 'numeric', timeZone: 'UTC' });
const grid = (n) =>
  `<table>${upTo(28 + (Math.abs(n) % 4))
    .map((day) => `<td>${day + 1}`)
    .join('')}</table>`;
const calendar = (n, href, more = '', locale = 'en') =>
  page(named(n, locale), `${grid(n)}<p>No events in ${named(n, locale)}.</p>${links(href(n - 1), href(n + 1))}${more}`);
const ARTICLES = 30;
/** Only a chain of links leads through them. */
const article = (n, more = '') =>
  page('Article', prose(n) + (n + 1 < ARTICLES ? links(`/index.php?id=${n + 1}`) : '') + more);

/** A site of articles with a trap beside them, which gives up long after it should have been left. */
async function trapped(entry, trap, sidebar = () => '') {
  const site = await serve({
    '/': page('Start', links(entry, '/index.php?id=0')),
    '/robots.txt': status(404),
    '/sitemap.xml': status(404),
    '*': (request) => {
      const id = request.query.size === 1 && request.query.get('id');
      if (id) return article(Number(id), sidebar(id));
      return site.log.length > 3000 ? status(404) : trap(request);
    },
  });
  return site;
}

const FACETS = ['color', 'size', 'brand', 'fabric'].flatMap((key) =>
  ['ash', 'elm', 'fir', 'oak', 'yew', 'box'].map((value) => [key, value]),
);
const facetLinks = (chosen, href) => links(...FACETS.map(([key, value]) => href({ ...chosen, [key]: value })));

test.each([
  [
    'an offset',
    '/events?offset=0',
    ({ query }) => calendar(Number(query.get('offset')), (n) => `?offset=${n}`, '', 'de'),
  ],
  ['a number in the path', '/events/month/0', ({ path }) => calendar(Number(path.split('/')[3]), String)],
  [
    'the script of the articles',
    '/index.php?cal=0',
    ({ query }) => calendar(Number(query.get('cal')), (n) => `?cal=${n}`, '', 'ja'),
  ],
  [
    'named months',
    '/diary/2027/january',
    ({ path }) => {
      const n = numberOf(new Date(`1 ${path.split('/').slice(2).reverse().join(' ')} UTC`).toISOString());
      return calendar(n, (to) => `/diary/${named(to).toLowerCase().split(' ').reverse().join('/')}`);
    },
  ],
  [
    'months that link to their days',
    '/cal/2027-01',
    ({ path }) => {
      const [date, day] = path.split('/').slice(2);
      const days = links(...upTo(10).map((n) => `/cal/${date}/${n + 1}`));
      if (!day) return calendar(numberOf(date), (n) => `/cal/${iso(n)}`, days);
      return page(`${day} ${named(numberOf(date))}`, links(`/cal/${date}`, `/cal/${iso(numberOf(date) + 1)}/1`));
    },
  ],
  [
    'months with a counter and an export each',
    '/plan?m=0',
    ({ path, query }) => {
      const n = Number(query.get('m'));
      if (path !== '/plan') return path === '/count' ? png() : file('text/calendar', `BEGIN:VCALENDAR\nX-MONTH:${n}`);
      return calendar(n, (to) => `?m=${to}`, `<img src="/count?m=${n}">${links(`/export?m=${n}`)}`);
    },
  ],
  [
    'facets',
    '/shop',
    ({ query }) => {
      const chosen = Object.fromEntries(query);
      const href = (next) => `/shop?${new URLSearchParams(next)}`;
      return page(`Shirts: ${Object.values(chosen)}`, prose(`shirt ${query.size}`) + facetLinks(chosen, href));
    },
  ],
])('a trap through %s ends by itself, and every article is saved', async (_what, entry, trap) => {
  const site = await trapped(entry, trap);
  const made = await copy(site);
  expect(site.log.length).toBeLessThan(1000);
  expect(made.text(site.url(`/index.php?id=${ARTICLES - 1}`))).toContain(prose(ARTICLES - 1));
  expect(made.query(decisionsOf).map(({ kind }) => kind)).toContain('endless');
});

test("a calendar in every page's sidebar is one decision, which holds in an update and can be overruled", async () => {
  const widget = (id, n) =>
    `<h3>${named(n)}</h3>${grid(n)}${links(...[n - 1, n + 1].map((to) => `?id=${id}&month=${iso(to)}`))}`;
  const site = await trapped(
    '/index.php?id=0',
    ({ query }) => {
      const n = numberOf(query.get('month'));
      return Math.abs(n) > 8 ? status(404) : article(Number(query.get('id')), widget(query.get('id'), n));
    },
    (id) => widget(id, 0),
  );
  const made = await copy(site);
  const { pages } = made.outcome.counts;
  const decisions = made.query(decisionsOf);
  expect(pages).toBeLessThan(250);
  expect(decisions).toHaveLength(1);
  expect((await made.run({ kind: 'update' })).counts.pages).toBe(pages);
  expect((await made.run({ kind: 'copy' }, { included: [decisions[0].id] })).counts.pages).toBe(1 + ARTICLES * 18);
});

const LENGTH = 160;
const next = (n) => (n + 1 < LENGTH ? links(`/list?n=${n + 1}`) : '');

test.each([
  ['a few words', (n) => page('Word', prose(n).slice(0, 12) + next(n))],
  [
    'a table of figures',
    (n) => page('Readings', `${[3, 7, 11, 13, 17].map((k) => `<td>${((n * k) % 97) * 3}.5`).join('')}${next(n)}`),
  ],
  ['a picture', (n) => page('Strip', `<img src="/strips/${n}.png">${next(n)}`)],
  ['a link to an article', (n) => page(`Page ${n}`, links(`/index.php?id=${1000 + n}`) + next(n))],
  ['an event after long gaps', (n) => page(named(n), (n % 70 ? '' : prose(n)) + next(n))],
])('a long series whose pages bring %s is followed to its end', async (_what, pageAt) => {
  const site = await trapped('/list?n=0', ({ path, query }) =>
    path === '/list' ? pageAt(Number(query.get('n'))) : status(404),
  );
  const made = await copy(site);
  expect(made.row(site.url(`/list?n=${LENGTH - 1}`))?.state).toBe('saved');
});

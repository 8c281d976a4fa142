import { expect, test } from 'vitest';
import { filterProblem, makeFilters } from '../../app/rules/filters.ts';
import { RunawayWatch } from '../../main/engine/watch/runaway.ts';

const at = (path) => `http://example.com:8080${path}`;
const month = (n) => new Date(Date.UTC(2020, n, 1));
const monthName = (n) => month(n).toLocaleString('en', { month: 'long', timeZone: 'UTC' });
const iso = (n) => month(n).toISOString().slice(0, 7);
const calendar = (n) => `<h1>${monthName(n)} ${month(n).getUTCFullYear()}</h1><p>No events.</p>`;
const word = (n) => (n * 7919).toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit]);
const prose = (n) => `<p>${[1, 2, 3, 4, 5, 6].map((step) => word(n * 6 + step)).join(' ')}</p>`;
const choices = (n) =>
  ['color', 'size', 'brand', 'sort'].map((key, place) => [key, word(1 + (Math.floor(n / 6 ** place) % 6))]);
const products = (n) =>
  [0, 1, 2].map((step) => `<img src="/p/${(n * 7 + step) % 40}.jpg">Shirt ${(n * 7 + step) % 40}`).join('');

function firstCard(pageAt, pages = 1200) {
  const watch = new RunawayWatch();
  for (let n = 0; n < pages; n++) {
    const [path, html] = pageAt(n);
    const card = watch.observe(at(path), Buffer.from(`<nav>Home About Shop</nav>${html}`));
    if (card) return card;
  }
}

test.each([
  [(n) => [`/events/${iso(n).replace('-', '/')}/`, calendar(n)], ['/events/', '/events/2020/05/summer-fair']],
  [(n) => [`/events/${2020 + Math.floor(n / 12)}/${monthName(n).toLowerCase()}`, calendar(n)], ['/events/about']],
  [(n) => [`/index.php?view=diary&month=${iso(n)}`, calendar(n)], ['/index.php', '/index.php?view=news']],
  [(n) => [`/calendar?offset=${n % 2 ? -n : n}&sid=x${word(n)}`, calendar(n)], ['/calendar']],
  [(n) => [`/shop?${new URLSearchParams(choices(n))}`, products(n)], ['/shop', '/shop/shirt?color=red']],
  [(n) => [`/index.php?route=shop&${new URLSearchParams(choices(n))}`, products(n)], ['/index.php?route=item&id=1']],
  [
    (n) => [
      `/shop/filter/${choices(n)
        .map((pair) => pair.join('-'))
        .join('/')}/`,
      products(n),
    ],
    ['/shop/shirt/1'],
  ],
])('runaway section %# raises a card whose filter skips just that section', (pageAt, others) => {
  const { filter, pages, example } = firstCard(pageAt);
  expect(pages).toBeLessThan(200);
  expect(filterProblem(filter)).toBeUndefined();
  const filters = makeFilters([filter], true);
  for (const url of [example, at(pageAt(900)[0]), at(pageAt(901)[0])]) expect(filters.verdict(url)?.admit).toBe(false);
  for (const path of ['/', ...others]) expect(filters.verdict(at(path))).toBeUndefined();
});

test.each([
  ['pagination', (n) => [`/list?page=${n}&sort=new`, `Page ${n}`]],
  ['pagination by path', (n) => [`/blog/2020/05/page/${n}/`, `Page ${n}`]],
  ['numbered items', (n) => [`/view?forum=${n % 5}&t=${n}`, `Topic ${n}`]],
  ['items by id', (n) => [`/view?itemid=${n}`, `Item ${n}`]],
  ['articles by number', (n) => [`/view?n=${n}`, prose(n)]],
  ['a monthly archive', (n) => [`/blog/${iso(n).replace('-', '/')}/`, calendar(n) + prose(n)]],
  ['a picture a month', (n) => [`/comic/${iso(n)}`, `<img src="/strips/${iso(n)}.png">`]],
  ['a book by chapter and verse', (n) => [`/read?${new URLSearchParams(choices(n))}`, prose(n)]],
  ['reference pages', (n) => [`/api/base/util/${n % 2 ? 'class-use/' : ''}${word(n >> 1)}.html`, 'No usage']],
  [
    'versions of a manual',
    (n) => [`/docs/${n % 30}.0/guide/${word(Math.floor(n / 30))}.html`, prose(Math.floor(n / 30))],
  ],
])('%s raises no card', (_what, pageAt) => expect(firstCard(pageAt)).toBeUndefined());

test.each([
  ['a counter', (n) => [`/diary?m=${n}`, `Nothing on in month ${n}`], '-example.com:8080/diary?*'],
  ['a session in the path', (n) => [`/p${n % 3};jsessionid=${word(n)}`, 'Shop'], '-example.com:8080/*;jsessionid=*'],
])('an endless series through %s raises a card', (_what, pageAt, filter) => {
  expect(firstCard(pageAt)).toMatchObject({ filter });
});

import { writeFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { indexPath } from '../../main/engine/search/index-place.ts';
import { refreshIndex, searchCopy } from '../../main/engine/search/search.ts';
import { snippetOf } from '../../main/engine/search/snippet.ts';
import { parseQuery } from '../../main/engine/search/words.ts';
import { copiedSite } from '../export/support.ts';
import { copy, project } from '../support/copy.ts';
import { pdf } from '../support/pdf.ts';
import { file, links, page, serve } from '../support/site.ts';

const titles = async (dir, words) => (await searchCopy(dir, words)).map(({ title }) => title);
const marked = (snippet) => snippet.map(({ text, match }) => (match ? `[${text}]` : text)).join('');

test('finds words whatever their case, accents or script, titles first', async () => {
  const { site, made } = await copiedSite();
  const found = (words) => titles(made.dir, words);
  expect(await found('harbour')).toEqual(['Harbour', 'Guide']);
  expect(await found('cafe')).toEqual(['Café', 'Guide']);
  expect(await found('harbour dawn')).toEqual(['Harbour']);
  expect(await found('"leave the harbour"')).toEqual(['Harbour']);
  expect(await found('"harbour the leave"')).toEqual([]);
  expect(await found('lante')).toEqual(['Item']);
  expect(await found('large.txt')).toEqual(['large.txt']);
  for (const words of ['本', '東京', '図書館で', '서울']) expect(await found(words)).toEqual(['旅行']);
  expect(await found('京東')).toEqual([]);

  const [hit] = await searchCopy(made.dir, 'CRE\u0300ME strasse');
  expect(hit).toMatchObject({ url: site.url('/caf%C3%A9.html'), path: `${site.folder}/café.html` });
  expect(marked(hit.snippet)).toBe('[Crème] brûlée in der [Straße]');
  expect(await searchCopy(made.dir, 'harbour', { limit: 1 })).toHaveLength(1);

  const syntax = fc.constantFrom(
    '"',
    '*',
    'AND ',
    'NOT ',
    'NEAR(',
    'title:',
    '^',
    '-',
    "'",
    '\0',
    '\ud800',
    ' ',
    'harbour',
  );
  const typed = fc.array(fc.oneof(syntax, fc.string({ unit: 'binary' }))).map((parts) => parts.join(''));
  const isAnswered = async (words) => Array.isArray(await searchCopy(made.dir, words));
  await fc.assert(fc.asyncProperty(typed, isAnswered), { seed: 7, numRuns: 150 });
  expect(await found('harbour '.repeat(50_000))).toEqual(['Harbour', 'Guide']);
});

test('a snippet is the passage with the most of the words', () => {
  const filler = 'Nothing of note. '.repeat(400);
  const snippet = marked(snippetOf(`A comet. ${filler}The comet has a tail. ${filler}`, parseQuery('tail comet')));
  expect(snippet).toMatch(/^…(Nothing|of|note).*The \[comet\] has a \[tail\]\. .*…$/);
  expect(snippet.length).toBeLessThan(220);
  expect(marked(snippetOf('ｶﾞｲﾄﾞとがいど', parseQuery('ガイド')))).toBe('[ｶﾞｲﾄﾞ]とがいど');
  expect(marked(snippetOf('Only the title matched', parseQuery('comet')))).toBe('Only the title matched');
});

test('the index follows updates, undo and rule changes, reading only what changed', async () => {
  const site = await serve({
    '/': page('Start', links('/a', '/b?v=1', '/b?v=2')),
    '/a': page('A', 'apples'),
    '/b': page('B', 'berries'),
  });
  const made = await copy(site);
  const pagesRead = async () => {
    let read = 0;
    await refreshIndex(made.dir, (_done, total) => {
      read = total;
    });
    return read;
  };
  expect([await pagesRead(), await pagesRead()]).toEqual([4, 0]);

  site.add({ '/a': page('A', 'apricots') });
  await made.run({ kind: 'update' });
  expect(await pagesRead()).toBe(1);
  expect([await titles(made.dir, 'apples'), await titles(made.dir, 'apricots')]).toEqual([[], ['A']]);
  await made.run({ kind: 'undo' });
  expect([await titles(made.dir, 'apples'), await titles(made.dir, 'apricots')]).toEqual([['A'], []]);

  expect(await titles(made.dir, 'berries')).toEqual(['B', 'B']);
  await made.run({ kind: 'apply' }, { stripQuery: ['v'] });
  const hits = await searchCopy(made.dir, 'berries');
  expect(hits.map(({ path }) => made.files()[path])).toEqual([expect.stringContaining('berries')]);

  writeFileSync(indexPath(made.dir), 'not a database'.repeat(1000));
  expect(await titles(made.dir, 'apples')).toEqual(['A']);
});

test('several searches at once work beside a running copy', async () => {
  let release;
  const held = new Promise((resolve) => {
    release = resolve;
  });
  const site = await serve({
    '/': page('Start', `stars ${links('/late')}`),
    '/late': () => held.then(() => page('Late', 'stars')),
  });
  const made = project(site);
  const run = made.start();
  const thrice = () => Promise.all([1, 2, 3].map(async () => (await titles(made.dir, 'stars')).sort()));
  await expect.poll(thrice, { timeout: 20_000 }).toEqual(Array(3).fill(['Start']));
  release();
  await run.done;
  expect(await thrice()).toEqual(Array(3).fill(['Late', 'Start']));
});

test('the page with that title comes before a shorter page that mentions it in its own', async () => {
  const site = await serve({
    '/': page('Home', links('/uses', '/class')),
    '/uses': page('Uses of the class Kettle in other packages', '<p>None.</p>'),
    '/class': page('Kettle', `<p>${'It boils water. '.repeat(20)}</p>`),
  });
  const { dir } = await copy(site);
  expect((await searchCopy(dir, 'kettle'))[0].title).toBe('Kettle');
});

test("a word in the menu does not match every page, and the menu's words are found all the same", async () => {
  const names = ['Pricing', 'Lamps', 'Chairs', 'Tables', 'Rugs'];
  const menu = `<ul>${names.map((name) => `<li><a href="/${name}">${name}</a>`).join('')}</ul><p>Call Humphrey</p>`;
  const own = { '/Pricing': 'What it costs', '/Lamps': 'Ask about pricing', '/Rugs': 'Woven by hand' };
  const site = await serve({ '*': ({ path }) => page(path.slice(1) || 'Home', `${menu}<p>${own[path] ?? path}</p>`) });
  const { dir } = await copy(site);
  expect(await titles(dir, 'pricing')).toEqual(['Pricing', 'Lamps']);
  expect(await titles(dir, 'humphrey')).toEqual(['Home']);
  expect(await titles(dir, 'woven humphrey')).toEqual(['Rugs']);
});

test('the text of a PDF is found, with its page', async () => {
  const site = await serve({
    '/': page('Start', `${links('/broken.pdf')}<embed src="/report.pdf">`),
    '/report.pdf': pdf('The tides', '', 'Tides and the light-\nhouse keeper'),
    '/broken.pdf': file('application/pdf', '%PDF-1.4 and no more'),
  });
  const { dir } = await copy(site);
  const [hit, ...others] = await searchCopy(dir, 'tides lighthouse');
  expect([hit.title, hit.page, marked(hit.snippet), others]).toEqual([
    'report.pdf',
    3,
    '[Tides] and the [lighthouse] keeper',
    [],
  ]);
  expect((await searchCopy(dir, 'broken')).map(({ title, page }) => [title, page])).toEqual([
    ['broken.pdf', undefined],
  ]);
});

import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { readingOrder } from '../../main/engine/export/articles/order.ts';
import { exportCopy } from '../../main/engine/export/export.ts';
import { launchBrowser } from '../support/browser.ts';
import { terminal } from '../support/cli.ts';
import { copy, filesOf } from '../support/copy.ts';
import { file, png, serve, tempDir } from '../support/site.ts';
import { hasUnzip } from './support.ts';

/** A page in a template that has no landmarks, and whose menu holds the pages' titles. */
const dressed = (title, body) =>
  file(
    'text/html; charset=utf-8',
    `<!doctype html><title>${title} | Kitchen</title><link rel="stylesheet" href="/s.css">
<div><ul><li><a href="/">Welcome</a><li><a href="/soups/">Soups</a><li><a href="/bread">Bread</a></ul></div>
<div><h1>${title}</h1>${body}</div><div><p>All rights reserved by the cook</p></div>`,
  );

async function kitchen() {
  const site = await serve({
    '/': dressed(
      'Welcome',
      '<p>Start with <a href="/soups/leek#1 step">the leeks</a> or <a href="/bread#nowhere">a loaf</a>.</p>',
    ),
    '/soups/': dressed('Soups', '<p>Two of them: <a href="pea">pea</a>, <a href="leek">leek</a>.</p>'),
    '/soups/pea': dressed('Pea', `<p>Green and thick.</p>${'<b>'.repeat(6000)}deep down`),
    '/soups/leek': dressed(
      'Leek',
      `<h2 id="1 step">Wash<a href="#1 step">¶</a></h2><img src="data:," data-src="/leek.png" alt="A leek"><img src="/gone.png" alt="Lost">
<span><div>Block in a span \u000b &amp; ]]></div></span><dl><dd>Only a definition</dl><ul>stray<li>item</ul>
<pre class="language-js">if (a &lt; b) {\n\n  <b>boil</b>();\n}</pre><a href="https://example.com/a|b?c[]=1">out</a>
<iframe src="/bread"></iframe><script>document.title = 'ran'</script>`,
    ),
    '/bread': dressed(
      'Bread',
      `<table><tr><th>Flour<th>Water<tr><td>500 g<td><code>a|b</code></table>
<table><tr><th colspan="2">Oven<tr><td>Hot<td>Hotter</table><a href="/card.pdf">card</a>`,
    ),
    '/s.css': file('text/css', '@import "s.css"; h1 { color: rgb(1, 2, 3); background: url(leek.png) }'),
    '/leek.png': png(),
    '/card.pdf': file('application/pdf', '%PDF-1.4\n%%EOF'),
  });
  return { site, made: await copy(site, { render: 'never' }) };
}

async function newTab() {
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  return browser.newPage();
}

test("Markdown has each page's own content, with its tables, code, pictures and links", async () => {
  const { site, made } = await kitchen();
  const to = tempDir();
  await exportCopy(made.dir, { format: 'markdown', to });
  const note = (path) => readFileSync(join(to, site.folder, path), 'utf8');

  expect(note('index.md').replace(/date: \S+Z/, 'date: NOW')).toBe(`---
title: "Welcome"
url: "${site.url()}"
date: NOW
---

# Welcome

Start with [the leeks](soups/leek/index.md#_31__20_step) or [a loaf](bread/index.md).
`);
  expect(note('soups/leek/index.md')).toContain('## <span id="_31__20_step"></span>Wash\n');
  expect(note('soups/leek/index.md')).toContain('![A leek](../../leek.png)');
  expect(note('soups/leek/index.md')).toContain('```js\nif (a < b) {\n\n  boil();\n}\n```');
  expect(note('soups/pea/index.md')).toContain('deep down');
  expect(note('bread/index.md')).toContain('| Flour | Water |\n| - | - |\n| 500 g | `a\\|b` |');
  expect(note('bread/index.md')).toContain('<th colspan="2">Oven</th>');
  expect(note('card.pdf')).toContain('%PDF');
  expect(readFileSync(join(to, 'index.md'), 'utf8').match(/^ *- \[\w+/gm)).toEqual([
    '- [Welcome',
    '- [Soups',
    '  - [Pea',
    '  - [Leek',
    '- [Bread',
  ]);
});

test.skipIf(!hasUnzip)('an EPUB is well-formed, in reading order, and every link in it arrives', async () => {
  const { made } = await kitchen();
  const out = tempDir();
  await exportCopy(made.dir, { format: 'epub', to: join(out, 'a.epub') });
  expect(readFileSync(join(out, 'a.epub')).toString('latin1', 30, 58)).toBe('mimetypeapplication/epub+zip');
  execFileSync('unzip', ['-q', 'a.epub'], { cwd: out });
  const files = filesOf(join(out, 'EPUB'));
  const spine = [...files['package.opf'].matchAll(/idref="(.*?)"/g)].map(([, name]) => name);
  expect(spine.map((name) => /<title>(\w+)/.exec(files[name])[1])).toEqual([
    'Welcome',
    'Welcome',
    'Soups',
    'Pea',
    'Leek',
    'Bread',
  ]);

  const tab = await newTab();
  for (const name of spine) {
    await tab.goto(pathToFileURL(join(out, 'EPUB', name)).href);
    expect(await tab.locator('parsererror, script, span div, ul > :not(li), dl > dd:first-child').count()).toBe(0);
    const hrefs = await tab
      .locator('a, img')
      .evaluateAll((all) => all.map((each) => each.getAttribute('href') ?? each.getAttribute('src')));
    for (const [path, id] of hrefs.filter((href) => !href.startsWith('http')).map((href) => href.split('#'))) {
      expect(files[path]).toContain(id ? `id="${id}"` : '');
    }
  }
  const leek = files[spine[4]];
  expect(leek).toMatch(/<img alt="A leek" src="picture-\d+.png"\/><span>Lost/);
  expect(leek).toContain('https://example.com/a%7Cb?c%5B%5D=1');
  expect(leek).not.toMatch(/All rights|Welcome/);
});

test('one page is one file that looks the same, asks for nothing and runs nothing', async () => {
  const { site, made } = await kitchen();
  const { cwd, run } = terminal();
  await run('export', made.dir, '--to', 'leek.html', '--page', site.url('/soups/leek'));
  const tab = await newTab();
  site.log.length = 0;
  await tab.goto(pathToFileURL(join(cwd, 'leek.html')).href);
  expect(await tab.title()).toBe('Leek | Kitchen');
  const look = await tab
    .locator('h1')
    .evaluate((h1) => [getComputedStyle(h1).color, getComputedStyle(h1).backgroundImage]);
  expect(look).toEqual(['rgb(1, 2, 3)', expect.stringContaining('data:image/png')]);
  expect(await tab.getByAltText('A leek').evaluate((img) => img.naturalWidth)).toBe(1);
  expect(await tab.frameLocator('iframe').locator('h1').textContent()).toBe('Bread');
  expect(await tab.getByRole('link', { name: 'Soups' }).getAttribute('href')).toBe(site.url('/soups/'));
  expect(site.log).toEqual([]);

  expect((await run('export', made.dir, '--to', 'b.html', '--page', site.url('/card.pdf'))).stderr).toContain(
    'is not a saved page',
  );
  expect((await run('export', made.dir, '--to', 'b.zip', '--format', 'zip', '--page', site.url())).status).toBe(2);
});

test('a reading order holds each page once, the first first, however they link', async () => {
  const id = fc.integer({ min: 1, max: 14 });
  const maybe = fc.option(id, { nil: undefined });
  const pages = fc.array(
    fc.record({ path: fc.constantFrom('h/a', 'h/b/c', 'g/d'), links: fc.array(id), next: maybe, previous: maybe }),
    { minLength: 1, maxLength: 12 },
  );
  const holds = (all) => {
    const ids = all.map((_, at) => at + 1);
    const order = readingOrder(ids, (each) => all[each - 1]);
    expect([order[0], order.toSorted((a, b) => a - b)]).toEqual([1, ids]);
  };
  await fc.assert(
    fc.asyncProperty(pages, async (all) => holds(all)),
    { seed: 3 },
  );
  const chain = [{ links: [4] }, { next: 3 }, { previous: 2, next: 4 }, { previous: 3 }];
  expect(readingOrder([1, 4, 3, 2], (each) => ({ path: 'h/p', links: [], ...chain[each - 1] }))).toEqual([1, 2, 3, 4]);
});

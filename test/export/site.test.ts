import { execFileSync } from 'node:child_process';
import {
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { exportCopy, formatOf } from '../../main/engine/export/export.ts';
import { launchBrowser } from '../support/browser.ts';
import { terminal } from '../support/cli.ts';
import { copy, filesOf } from '../support/copy.ts';
import { links, page, serve, tempDir } from '../support/site.ts';
import { copiedSite, hasUnzip } from './support.ts';

const FORMATS = ['folder', 'zip', 'zim', 'epub', 'markdown', 'warc', 'wacz'];

/** Opens an exported folder from disk. `strays` are the requests that left it, and script errors. */
async function browse(folder) {
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const tab = await browser.newPage();
  const root = `${pathToFileURL(folder)}/`;
  const [requests, strays] = [[], []];
  tab.on('request', (request) => (request.url().startsWith(root) ? requests : strays).push(request.url()));
  tab.on('pageerror', (error) => strays.push(error.message));
  await tab.goto(`${root}index.html`);
  async function search(words) {
    await tab.getByRole('searchbox').fill('');
    await tab.locator('#contents').waitFor();
    await tab.getByRole('searchbox').fill(words);
    await tab.locator('#contents').waitFor({ state: 'hidden' });
    return tab.locator('#results a').allTextContents();
  }
  return { tab, search, requests, strays };
}

test('an exported folder is browsed and searched from a path with spaces and accents', async () => {
  const { site, made } = await copiedSite();
  await site.stop();
  const [to, moved] = [join(tempDir(), 'new', 'out'), join(tempDir(), 'Été à Zürich #1')];
  await exportCopy(made.dir, { format: 'folder', to });
  renameSync(to, moved);
  const { tab, search, strays } = await browse(moved);

  expect(await tab.locator('h1').textContent()).toBe('Travel & <b>notes');
  expect(await tab.locator('time').textContent()).toContain(String(new Date().getFullYear()));
  expect(await tab.locator('#contents a').allTextContents()).toEqual(
    expect.arrayContaining(['Café', '旅行', 'large.txt']),
  );
  expect(await search('harbour')).toEqual(['Harbour', 'Guide']);
  expect(await search('CREME strasse')).toEqual(['Café']);
  expect(await tab.locator('mark').allTextContents()).toEqual(['Crème', 'Straße']);
  expect(await search('lante')).toEqual(['Item']);
  expect(await search('京東')).toEqual([]);
  expect(await search('"(*')).toEqual([]);
  for (const words of ['本', '서울', '図書館']) expect(await search(words)).toEqual(['旅行']);
  expect(await tab.locator('#results p').textContent()).toContain('<img src=x>');

  await tab.locator('#results a').click();
  await tab.getByText('東京都の図書館').waitFor();
  await tab.goBack();
  await tab.locator('mark').waitFor();
  await tab.getByRole('link', { name: 'Open the site' }).click();
  await tab.waitForFunction(() => document.images[0]?.naturalWidth === 1);
  await tab.getByRole('link').first().click();
  await tab.getByText('Crème brûlée').waitFor();
  expect(strays).toEqual([]);
});

test('a search loads only the pieces that it needs', async () => {
  const numbers = [...Array(120).keys()];
  const words = (n) => Array.from({ length: 300 }, (_, at) => `w${n}x${at}`).join(' ');
  const site = await serve({
    '/': page('Start', links(...numbers.map((n) => `/${n}`))),
    '*': ({ path }) => page(`Page ${path.slice(1)}`, `<p>common ${words(path.slice(1))}</p>`),
  });
  const to = tempDir();
  await exportCopy((await copy(site)).dir, { format: 'folder', to });
  const { tab, search, requests } = await browse(to);
  expect(await search('w77x299')).toEqual(['Page 77']);
  expect(requests.filter((url) => /terms-|pages-/.test(url))).toHaveLength(2);
  expect(readdirSync(join(to, '_search')).length).toBeGreaterThan(10);
  for (const n of [0, 9, 119]) expect(await search(`w${n}x0 common`)).toEqual([`Page ${n}`]);
  expect(await search('common')).toHaveLength(15);
  await tab.getByRole('button', { name: 'More results' }).click();
  await tab.locator('#results li').nth(44).waitFor();
  expect(await tab.getByRole('status').textContent()).toBe('120 pages');
});

test.skipIf(!hasUnzip)(
  'a ZIP file holds what the folder does: the copied files as they are, and no secret',
  async () => {
    const { made } = await copiedSite();
    const out = tempDir();
    const progress = [];
    await exportCopy(made.dir, { format: 'folder', to: join(out, 'folder') });
    const zipped = await exportCopy(made.dir, {
      format: 'zip',
      to: join(out, 'a.zip'),
      onProgress: (...step) => progress.push(step),
    });
    execFileSync('unzip', ['-q', join(out, 'a.zip'), '-d', join(out, 'zip')], {
      env: { ...process.env, LC_ALL: 'C.UTF-8' },
    });

    const { 'index.html': _, ...copied } = made.files();
    const exported = filesOf(join(out, 'zip'));
    expect(exported).toEqual(filesOf(join(out, 'folder')));
    expect(exported).toMatchObject(copied);
    expect(readdirSync(join(out, 'zip'))).not.toContain('.sitefold');
    expect(Object.values(exported).join()).not.toContain('SECRET');
    expect(zipped).toMatchObject({
      files: Object.keys(exported).length,
      bytes: readFileSync(join(out, 'a.zip')).length,
    });
    expect(progress.at(-1)).toEqual([Object.keys(copied).length, Object.keys(copied).length]);
  },
);

test.skipIf(!hasUnzip)('a site large enough for a second thread gives the same export and search', async () => {
  const numbers = [...Array(150).keys()];
  // Page 70 is more than the thread can take at once.
  const filler = (n) => `<p class="${'wide '.repeat(200)}">line ${n}</p>`.repeat(n === 70 ? 5000 : 150 + n);
  const site = await serve({
    '/': page('Start', links(...numbers.map((n) => `/${n}`))),
    '*': ({ path }) => page(`Page ${path.slice(1)}`, `${filler(Number(path.slice(1)))}mark${path.slice(1)}end`),
  });
  const { dir } = await copy(site);
  const { cwd, run, json } = terminal();
  // From source, there is no built thread to start.
  await exportCopy(dir, { format: 'folder', to: join(cwd, 'alone') });
  await run('export', dir, '--to', 'a.zip');
  execFileSync('unzip', ['-q', 'a.zip', '-d', 'zip'], { cwd });
  const [alone, zipped] = ['alone', 'zip'].map((name) => filesOf(join(cwd, name)));
  expect(Object.keys(zipped)).toEqual(Object.keys(alone));
  expect(Object.keys(alone).filter((path) => path !== 'index.html' && zipped[path] !== alone[path])).toEqual([]);
  for (const n of [0, 70, 149])
    expect(await json('search', dir, `mark${n}end`)).toMatchObject([{ title: `Page ${n}` }]);
});

test('an export that is refused, cancelled or fails leaves nothing and overwrites nothing', async () => {
  const { made } = await copiedSite();
  const [out, taken] = [tempDir(), tempDir()];
  writeFileSync(join(taken, 'mine'), 'mine');
  mkdirSync(join(taken, 'links'));
  symlinkSync(made.dir, join(taken, 'links', 'copy'), 'junction');
  const refusal = (format, to, more) => exportCopy(made.dir, { format, to, ...more }).catch((error) => error.code);

  for (const format of FORMATS) {
    expect(await refusal(format, taken)).toBe('folder-not-empty');
    expect(await refusal(format, join(taken, 'mine'))).toBe('folder-not-empty');
    expect(await refusal(format, join(taken, 'mine', 'below'))).toBe('cannot-write');
    expect(await refusal(format, join(made.dir, 'inside'))).toBe('bad-input');
    expect(await refusal(format, join(taken, 'links', 'copy', 'new', 'inside'))).toBe('bad-input');
    const cancel = new AbortController();
    expect(await refusal(format, join(out, 'x'), { signal: cancel.signal, onProgress: () => cancel.abort() })).toBe(
      'cancelled',
    );
    const appear = () => writeFileSync(join(taken, format), 'mine');
    expect(await refusal(format, join(taken, format), { onProgress: appear })).toBe('folder-not-empty');
    expect(readFileSync(join(taken, format), 'utf8')).toBe('mine');
  }
  expect(readdirSync(out)).toEqual([]);
  expect(readdirSync(taken).sort()).toEqual([...FORMATS, 'links', 'mine'].sort());
});

test('an export does without missing and damaged files and names them, and keeps edits and derived files', async () => {
  const { site, made } = await copiedSite();
  const at = (name) => join(made.dir, site.folder, name);
  rmSync(at('logo.png'));
  truncateSync(at('large.txt'), 0);
  truncateSync(at('tokyo/index.html'), 55);
  writeFileSync(at('harbour.html'), '<title>Harbour</title><p>My own note</p>');
  mkdirSync(join(made.dir, '_sitefold/a'), { recursive: true });
  writeFileSync(join(made.dir, '_sitefold/a/run.js'), 'run()');
  symlinkSync(join(made.dir, '.sitefold'), join(made.dir, '_sitefold/private'), 'junction');

  const { cwd, run, json } = terminal();
  const { leftOut } = await json('export', made.dir, '--to', 'folder');
  expect(leftOut.files.map(({ path, why }) => `${path.slice(site.folder.length)} ${why}`).sort()).toEqual([
    '/large.txt damaged',
    '/logo.png missing',
    '/tokyo/index.html damaged',
  ]);
  const files = filesOf(join(cwd, 'folder'));
  expect(files[`${site.folder}/harbour.html`]).toContain('My own note');
  expect(Object.keys(files).filter((path) => path.startsWith('_sitefold'))).toEqual(['_sitefold/a/run.js']);
  expect((await run('export', made.dir, '--to', 'a.zip')).stdout).toContain('logo.png (missing)');
  for (const format of FORMATS) {
    const exported = await exportCopy(made.dir, { format, to: join(cwd, `as-${format}`) });
    expect(exported.leftOut.files).toContainEqual({ path: `${site.folder}/logo.png`, why: 'missing' });
  }
});

test('the ending of a path chooses the format', () => {
  const paths = ['a.ZIP', 'a.warc', 'a.warc.gz', 'a.wacz', 'a', 'example.com', 'a.zim', 'a.epub', 'a.htm', 'a.md'];
  expect(paths.map(formatOf)).toEqual([
    'zip',
    'warc',
    'warc',
    'wacz',
    'folder',
    'folder',
    'zim',
    'epub',
    'html',
    'markdown',
  ]);
  expect(() => formatOf('a.tar.gz')).toThrow('ends in .zip');
});

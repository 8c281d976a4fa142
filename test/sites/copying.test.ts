import { statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { decisionsOf } from '../../main/engine/ledger/decisions.ts';
import { verifyCopy } from '../../main/engine/verify/verify.ts';
import { terminal } from '../support/cli.ts';
import { copy, filesOf } from '../support/copy.ts';
import { file, links, page, png, redirect, serve, status } from '../support/site.ts';

const pdf = (text, size = 0) => file('application/pdf', `%PDF-1.4\n${text}`.padEnd(size, '\0'));
const asked = (site) => site.log.map(({ url }) => url);

describe('a known application', () => {
  const head = '<meta name="generator" content="DokuWiki"><link rel="icon" href="/lib/exe/a.png">';
  const wiki = () =>
    serve({
      '/': page(
        'Start',
        links('/doku.php?id=saws', '/doku.php?id=saws&do=edit', '/doku.php?id=files&do=revisions'),
        head,
      ),
      '/lib/exe/a.png': png(),
      '/doku.php?do=index': page('Index', links('/doku.php?id=orphan')),
      '/doku.php': ({ query }) => page(`${query.get('do') ?? 'Page'} ${query.get('id')}`, '', head),
    });

  test('gives its pages, and links to their views lead to them, also after an update', async () => {
    const site = await wiki();
    const made = await copy(site);
    await made.run({ kind: 'update' });
    expect(asked(site).filter((url) => /do=(edit|revisions)/.test(url))).toEqual([]);
    expect(made.text(site.url('/doku.php?id=orphan'))).toContain('Page orphan');
    expect(made.text(site.url()).match(/(?<=href="doku\.php-)[a-z]+/g)).toEqual(['saws', 'saws', 'files']);
    expect((await verifyCopy(made.dir)).gaps).toEqual([]);
  });

  test('has each decision listed, with a command that overrules it', async () => {
    const site = await wiki();
    const user = terminal();
    expect((await user.run('copy', site.url(), '--out', 'copy')).stdout).toContain('Editing pages: 1');
    await user.follow((await user.run('report', 'copy')).stdout, 'dokuwiki:edit');
    expect(asked(site).filter((url) => /do=(edit|revisions)/.test(url))).toEqual(['/doku.php?id=saws&do=edit']);
    expect((await user.json('report', 'copy')).decisions).toMatchObject([{ id: 'dokuwiki:history', count: 1 }]);
  });

  test('gives one view when that is asked for', async () => {
    const site = await wiki();
    const made = await copy(site);
    const url = site.url('/doku.php?id=saws&do=edit');
    await made.run({ kind: 'copy' }, {}, { actions: [{ kind: 'include', ids: [made.row(url).id] }] });
    expect(made.text(url)).toContain('edit saws');
    expect(made.query(decisionsOf).map(({ kind }) => kind)).toEqual(['history']);
  });
});

test("a wiki's list of pages is followed under its translated name, and beyond the section", async () => {
  const head = '<meta name="generator" content="MediaWiki 1.43"><link rel="EditURI" href="/w/api.php">';
  const menu = links('/w/index.php?title=Spezial:Anmelden&returnto=Amsel', '/wiki/Spezial:Alle_Seiten');
  const site = await serve({
    '/wiki/Amsel': page('Amsel', menu, head),
    '/wiki/Special:AllPages': redirect('/wiki/Spezial:Alle_Seiten'),
    '/wiki/Spezial:Alle_Seiten': page('Alle', links('/w/index.php?title=Spezial:Alle_Seiten&from=Z')),
    '/w/index.php?title=Spezial:Alle_Seiten&from=Z': page('Weiter', links('/wiki/Zeisig')),
    '/wiki/Zeisig': page('Zeisig'),
  });
  expect((await copy(site.url('/wiki/Amsel'))).text(site.url('/wiki/Zeisig'))).toContain('Zeisig');
});

test('a directory listing is copied exactly', async () => {
  const dated = { 'last-modified': 'Mon, 01 Jun 2015 10:00:00 GMT' };
  const held = {
    README: ['application/octet-stream', 'Read me'],
    'a.html': ['text/html; charset=utf-8', '<link rel=stylesheet href="/pub/a.css" crossorigin><a href="/x">é</a>'],
    'a.css': ['text/css', 'a { background: url(/pub/photo.jpg) }'],
    'photo.jpg': ['image/jpeg', png().body],
    'empty.zip': ['application/zip', ''],
  };
  const site = await serve({
    '/pub/': page('Index of /pub', links('?C=M;O=A', ...Object.keys(held))),
    ...Object.fromEntries(
      Object.entries(held).map(([name, [type, body]]) => [`/pub/${name}`, file(type, body, dated)]),
    ),
  });
  const made = await copy(site.url('/pub/'));
  await made.run({ kind: 'update' });
  for (const [name, [, body]] of Object.entries(held)) {
    const path = `${site.folder}/pub/${name}`;
    expect(made.files()[path], name).toBe(Buffer.from(body).toString('latin1'));
    expect(statSync(join(made.dir, path)).mtime.toUTCString()).toBe(dated['last-modified']);
  }
  expect(made.outcome).toMatchObject({ ending: 'ready', counts: { saved: 6 } });
  expect((await verifyCopy(made.dir)).gaps).toEqual([]);
});

describe('linked files', () => {
  async function course() {
    const other = await serve(
      {
        '/full.png': png('full'),
        '/blob/notes.pdf': page('A viewer', links('/deeper.pdf')),
        '/moved.pdf': redirect('/home'),
        '/home': page('Publisher'),
        '/closed.pdf': status(403),
      },
      'localhost',
    );
    const elsewhere = ['/full.png', '/blob/notes.pdf', '/moved.pdf', '/closed.pdf', '/page'].map(other.url);
    const site = await serve({
      '/course/': page('Course', links('/uploads/a.pdf', '/shop/', ...elsewhere)),
      '/uploads/a.pdf': pdf('a'),
    });
    return { site, other };
  }

  test('come from anywhere, but no page does, and a closed one is no gap', async () => {
    const { site, other } = await course();
    const made = await copy(site.url('/course/'));
    expect(Object.keys(made.files())).toEqual([
      `${site.folder}/course/index.html`,
      `${site.folder}/uploads/a.pdf`,
      'index.html',
      `${other.folder}/full.png`,
    ]);
    expect(made.outcome.ending).toBe('ready');
    expect(other.requests('/blob/notes.pdf')).toHaveLength(1);
  });

  test('stay live when turned off, until turned on', async () => {
    const { site, other } = await course();
    const made = await copy(site.url('/course/'), { linkedFiles: false });
    expect([made.outcome.counts.saved, other.log]).toEqual([1, []]);
    expect((await made.run({ kind: 'copy' }, { linkedFiles: true })).counts.saved).toBe(3);
  });

  test('are asked about before other hosts take a gigabyte', async () => {
    const other = await serve(
      {
        '/disk.zip': (_, response) =>
          void response.writeHead(200, { 'content-length': 2 ** 31 }).write(Buffer.alloc(2 ** 17, 1)),
      },
      'localhost',
    );
    const made = await copy(await serve({ '/': page('Start', links(other.url('/disk.zip'))) }));
    expect(made.outcome.cards).toMatchObject([{ kind: 'large-linked-files', url: other.url('/disk.zip') }]);
    expect(made.query(decisionsOf)).toMatchObject([{ id: 'large-linked-files', count: 1 }]);
  });
});

test('styles to switch to, and frames with dots in their address, are saved', async () => {
  const frames = ['/x/../one.html', '/x/%2e%2e/two.html', '/view..html?file=../a', '/x/./y/../../three.html'];
  const styles = ['Alternate StyleSheet', 'alternate', 'alternate-stylesheet'];
  const site = await serve({
    '/docs/': page(
      'Start',
      frames.map((src) => `<iframe src="${src}"></iframe>`).join(''),
      styles.map((rel, n) => `<link rel="${rel}" type="text/css" href="/${n}.css">`).join(''),
    ),
    '*': ({ path }) =>
      path.endsWith('.css') ? file('text/css', 'a {}') : path.endsWith('.html') ? page(path) : status(404),
  });
  const made = await copy(site.url('/docs/'));
  expect(made.outcome.counts.saved).toBe(8);
  expect(made.text(site.url('/docs/'))).not.toMatch(/="(\/|http)/);
  expect((await verifyCopy(made.dir)).gaps).toEqual([]);
});

describe('limits hold back requests', () => {
  const sixty = Array.from({ length: 60 }, (_, n) => n);

  test('pages that are read and not saved count', async () => {
    const site = await serve({
      '/': page('Start', links(...sixty.map((n) => `/p${n}`))),
      '/sitemap.xml': status(404),
      '/robots.txt': status(404),
      '*': ({ path }) => (path.endsWith('.pdf') ? pdf(path) : page(path, links(`${path}.pdf`))),
    });
    const made = await copy(site, { maxPages: 5, allowTypes: ['application/pdf'] });
    expect(asked(site).filter((url) => /^\/(p\d+)?$/.test(url))).toHaveLength(5);
    expect(made.outcome).toMatchObject({ limit: 'page-limit', counts: { saved: 4 } });
  });

  test('XHTML pages count', async () => {
    const xhtml = (n) => `<html xmlns="http://www.w3.org/1999/xhtml"><body>${links(`/${n + 1}`)}</body></html>`;
    const site = await serve({ '*': ({ path }) => file('application/xhtml+xml', xhtml(Number(path.slice(1)))) });
    const made = await copy(site, { maxPages: 3, readSitemaps: false });
    expect(made.outcome.counts).toMatchObject({ pages: 3, saved: 3 });
  });

  test('files that cannot fit are not all tried', async () => {
    const site = await serve({
      '/': page('Start', links(...sixty.map((n) => `/${n}.pdf`), '/last')),
      '/last': page('Last'),
      '*': ({ path }) => (path.endsWith('.pdf') ? pdf(path, 900_000) : status(404)),
    });
    const made = await copy(site, { maxSize: 2 ** 20 });
    expect(asked(site).filter((url) => url.endsWith('.pdf')).length).toBeLessThan(20);
    expect(made.outcome).toMatchObject({ limit: 'size-limit', counts: { saved: 3 } });
  });

  test('a huge data address in a stylesheet needs little memory, and the links after it are mended', async () => {
    const data = `url("data:image/png;base64,${'AbC/'.repeat(3_000_000)}")`;
    const site = await serve({
      '/': page('Start', '', '<link rel=stylesheet href=a.css>'),
      '/a.css': file(
        'text/css',
        `a { background: ${data} } b { background: url(/b.png), ${data.replaceAll('"', '')}, url('/b.png') }`,
      ),
      '/b.png': png(),
    });
    const user = terminal({ NODE_OPTIONS: '--max-old-space-size=128' });
    const { status: exit } = await user.run('copy', site.url(), '--out', 'copy');
    expect(exit).toBe(0);
    expect(filesOf(join(user.cwd, 'copy'))[`${site.folder}/a.css`].replaceAll('AbC/', '')).toBe(
      `a { background: url("data:image/png;base64,") } b { background: url(b.png), url(data:image/png;base64,), url('b.png') }`,
    );
  });
});

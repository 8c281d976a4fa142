import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { copy, project } from '../support/copy.ts';
import { file, links, page, png, redirect, serve, status } from '../support/site.ts';

const PDF = file('application/pdf', '%PDF-1.4\n%%EOF\n');

describe('links', () => {
  test('a guess that proves wrong is mended, and what was not copied stays live', async () => {
    const site = await serve({
      '/docs/': page('Start', `${links('report', 'missing.html', '/shop/')}<img src="/i/logo">`),
      '/docs/report': PDF,
      '/i/logo': png(),
    });
    const made = await copy(site.url('/docs/'));
    const hrefs = [...made.text(site.url('/docs/')).matchAll(/(?:href|src)="(.*?)"/g)].map(([, href]) => href);
    expect(hrefs).toEqual(['report.pdf', site.url('/docs/missing.html'), site.url('/shop/'), '../i/logo.png']);
    expect(made.outcome).toMatchObject({ ending: 'ready', gaps: 0, counts: { saved: 3, broken: 1, skipped: 1 } });
    expect(made.files()['index.html']).toContain(`url=${site.folder}/docs/index.html`);
  });

  test('a folder and its index page are one file, whichever comes first', async () => {
    const home = page('Home', links('/', 'index.html'));
    const site = await serve({ '/': home, '/index.html': home });
    const [first, second] = [await copy(site.url('/')), await copy(site.url('/index.html'))];
    expect(Object.keys(first.files())).toEqual([`${site.folder}/index.html`, 'index.html']);
    expect(second.files()).toEqual(first.files());
  });

  test('rivals for a name end the same way in any order of arrival', async () => {
    const paths = ['/Read.html', '/read.html', '/a', '/a/', '/b.html', '/b.html/c.html'];
    let order = paths;
    const slowly = (path) => () => sleep(order.indexOf(path) * 25, page(path, links(...paths)));
    const site = await serve({
      '/': page('Start', links(...paths)),
      ...Object.fromEntries(paths.map((path) => [path, slowly(path)])),
    });
    const forwards = await copy(site, { connections: 8 });
    order = paths.toReversed();
    const backwards = await copy(site, { connections: 8 });
    expect(backwards.files()).toEqual(forwards.files());
    for (const path of paths) expect(forwards.text(site.url(path))).toContain(`<h1>${path}</h1>`);
  });

  test('a page first met as a picture is still copied when a link leads to it', async () => {
    const site = await serve({
      '/': page('Start', `<img src="/about">${links('/later')}`),
      '/about': page('About'),
      '/later': () => sleep(80, page('Later', links('/about'))),
    });
    expect((await copy(site)).text(site.url('/about'))).toContain('About');
  });

  test('a file outside the scope comes once a page needs it', async () => {
    const site = await serve({
      '/docs/': page('Start', links('/big.png', 'next')),
      '/docs/next': page('Next', '<img src="/big.png">'),
      '/big.png': png(),
    });
    expect((await copy(site.url('/docs/'))).text(site.url('/docs/'))).toContain('href="../big.png"');
  });

  test('frames of another site stop nesting', async () => {
    const other = await serve({
      '*': ({ path }) => page(path, `<iframe src="/${path.length}${path}"></iframe>${links('/elsewhere')}`),
    });
    const site = await serve({ '/': page('Start', `<iframe src="${other.url('/f')}"></iframe>`) });
    expect((await copy(site)).outcome.counts.saved).toBe(4);
    expect(other.requests('/elsewhere')).toEqual([]);
  });

  test("a file that a script names is fetched, and a wrong guess is nobody's problem", async () => {
    const site = await serve({
      '/': page('Start', '<p>Words</p><script src="js/main.js"></script>'),
      '/js/main.js': file('text/javascript', "load('search.js'); load('nothing.js');"),
      '/js/search.js': file('text/javascript', 'search();'),
    });
    const made = await copy(site, { render: 'never' });
    expect(made.files()[`${site.folder}/js/search.js`]).toBe('search();');
    expect(made.outcome.counts).toMatchObject({ saved: 3, failed: 0, broken: 0, skipped: 0 });
  });
});

describe('scope', () => {
  test('depth counts the shortest way, even when that arrives last', async () => {
    const site = await serve({
      '/': page('Start', links('/slow', '/a')),
      '/slow': () => sleep(150, page('Slow', links('/c'))),
      '/a': page('A', links('/b')),
      '/b': page('B', links('/c')),
      '/c': page('C', links('/d')),
      '/d': page('D', links('/e')),
    });
    const made = await copy(site, { depth: 3 });
    expect(made.row(site.url('/d')).state).toBe('saved');
    expect(made.row(site.url('/e')).reason).toBe('depth');
  });

  test('each start address spans its own section, after its own redirect', async () => {
    const site = await serve({
      '/a/': page('A', links('/b/x', '/c/x')),
      '/b': () => sleep(100, redirect('/b/')),
      '/b/': page('B'),
      '/b/x': page('BX'),
      '/c/x': page('CX'),
    });
    const made = await copy([site.url('/a/'), site.url('/b')]);
    expect([made.row(site.url('/b/x')).state, made.row(site.url('/c/x')).state]).toEqual(['saved', 'skipped']);
  });

  test.each([
    ['answers itself', { '/guide': page('Guide', links('/guide/one', '/shop')) }],
    ['is only known with its slash', { '/guide/': page('Guide', links('one', '/shop')) }],
  ])('a section typed without its slash that %s', async (_, routes) => {
    const site = await serve({ ...routes, '/guide/one': page('One'), '/shop': page('Shop') });
    const made = await copy(`${site.host}/guide`);
    expect([made.row(site.url('/guide/one')).state, made.row(site.url('/shop')).state]).toEqual(['saved', 'skipped']);
  });

  test('a job for PDFs alone reads pages to find them, and lists them on the entry page', async () => {
    const site = await serve({
      '/': page('Start', links('/more')),
      '/more': page('More', links('/a.pdf')),
      '/a.pdf': PDF,
    });
    const files = (await copy(site, { allowTypes: ['application/pdf'] })).files();
    expect(Object.keys(files)).toEqual([`${site.folder}/a.pdf`, 'index.html']);
    expect(files['index.html']).toContain(`href="${site.folder}/a.pdf"`);
  });
});

describe('redirects', () => {
  const gated =
    (path, gate) =>
    ({ headers }) =>
      headers.cookie ? page(path) : redirect(gate);
  const letIn = (back) => redirect(back, { 'set-cookie': 'seen=1; Path=/' });

  test.each([['/docs/gate'], ['/gate?return=/docs/p'], ['/login?next=/docs/p']])(
    'a bounce through %s ends in the real page',
    async (gate) => {
      const site = await serve({
        '/docs/': page('Start', links('p')),
        '/docs/p': gated('Real', gate),
        [gate]: letIn('/docs/p'),
      });
      expect((await copy(site.url('/docs/'))).text(site.url('/docs/p'))).toContain('Real');
    },
  );

  test('pages that bounce through one gate are not mistaken for each other', async () => {
    const site = await serve({
      '/': page('Start', links('/p', '/q')),
      '/p': gated('Page P', '/gate'),
      '/q': gated('Page Q', '/gate'),
      '/gate': () => sleep(50, letIn('/p')),
    });
    const made = await copy(site);
    expect(made.text(site.url('/p'))).toContain('Page P');
    expect(made.text(site.url('/q'))).toContain('Page Q');
  });

  test('a download comes from wherever it is kept, and a page that leaves stays live', async () => {
    const other = await serve({ '/blob': PDF, '/page': page('Away') });
    const site = await serve({
      '/': page('Start', links('/a.pdf', '/out')),
      '/a.pdf': redirect(other.url('/blob')),
      '/out': redirect(other.url('/page')),
    });
    const made = await copy(site);
    expect(made.text(site.url('/a.pdf'))).toContain('%PDF');
    expect(other.requests('/page')).toEqual([]);
    expect(made.text(site.url())).toContain(`href="${site.url('/out')}"`);
  });

  test('a chain that never repeats still ends', async () => {
    const site = await serve({
      '/': page('Start', links('/r?n=0')),
      '/r': ({ query }) => redirect(`/r?n=${Number(query.get('n')) + 1}`),
    });
    const made = await copy(site);
    expect(site.requests('/r').length).toBeLessThan(25);
    expect(made.query((store) => store.addresses.destination(made.row(site.url('/r?n=0'))).reason)).toBe(
      'redirect-loop',
    );
  });

  test('a start address that leads to a sign-in saves nothing, and says so', async () => {
    const site = await serve({
      '/': redirect('/login'),
      '/login': page('Sign in', '<form><input type="password"></form>'),
    });
    expect((await copy(site)).outcome).toMatchObject({ ending: 'nothing', failure: { reason: 'sign-in' } });
  });
});

describe('politeness', () => {
  test('an unreachable robots.txt forbids everything, and a missing one nothing', async () => {
    const site = await serve({ '/': page('Start'), '/robots.txt': status(500) });
    const made = await copy(site, { retries: 0 });
    expect(made.outcome).toMatchObject({ ending: 'nothing', failure: { reason: 'robots-unreachable' } });
    expect(site.requests('/')).toEqual([]);
    site.add({ '/robots.txt': status(403) });
    expect((await made.run()).ending).toBe('ready');
  });

  test('Crawl-delay spaces all requests', async () => {
    const site = await serve({
      '/robots.txt': file('text/plain', 'User-agent: *\nCrawl-delay: 0.1'),
      '/': page('Start', links('/1', '/2', '/3')),
      '*': page('Leaf'),
    });
    await copy(site, { readSitemaps: false });
    const times = site.log.slice(1).map(({ time }) => time);
    expect(times).toHaveLength(4);
    expect(times[3] - site.log[0].time).toBeGreaterThanOrEqual(300);
  });

  test('Retry-After holds back the whole host', async () => {
    const site = await serve((self) => ({
      '/': page('Start', links('/busy', '/other')),
      '/busy': () => (self.requests('/busy').length === 1 ? status(429, { 'retry-after': '1' }) : page('Busy')),
      '/other': page('Other'),
    }));
    expect((await copy(site, { connections: 1 })).outcome.counts.saved).toBe(3);
    expect(site.requests('/other')[0].time - site.requests('/busy')[0].time).toBeGreaterThanOrEqual(990);
  });

  test('a host that hangs holds up no other', async () => {
    let release;
    const held = new Promise((resolve) => (release = resolve));
    const slow = await serve({ '/robots.txt': status(404), '*': () => held.then(() => png()) });
    const pictures = Array.from({ length: 30 }, (_, n) => `<img src="${slow.url(`/${n}.png`)}">`).join('');
    const site = await serve({
      '/': page('Start', pictures + links('/next')),
      '/next': page('Next', links('/last')),
      '/last': () => release() ?? page('Last'),
    });
    expect((await copy(site)).outcome.counts.saved).toBe(33);
  });
});

describe('limits and runaways', () => {
  const chain = (length) => ({
    '/': page('Start', links('/p?n=1')),
    '/p': ({ query }) => {
      const n = Number(query.get('n'));
      return page(`Page ${n}`, `<img src="/i/${n}.png">${n < length ? links(`/p?n=${n + 1}`) : ''}`);
    },
    '*': ({ path }) => (path.endsWith('.png') ? png(path) : status(404)),
  });

  test.each([
    [{ maxPages: 4 }, 'page-limit'],
    [{ maxSize: 900 }, 'size-limit'],
  ])('%o ends with a copy that lifting the limit completes', async (limit, reason) => {
    const site = await serve(chain(10));
    const made = await copy(site, limit);
    expect(made.outcome).toMatchObject({ ending: 'ready', limit: reason });
    if (limit.maxPages) expect(made.outcome.counts).toMatchObject({ pages: 4, saved: 7 });
    // Links to what did not fit become live addresses afterwards, which are a little longer.
    else expect(made.outcome.counts.bytes).toBeLessThanOrEqual(900 + 2 * site.url().length);
    await made.run({ kind: 'copy' }, { maxPages: null, maxSize: null });
    expect(made.files()).toEqual((await copy(site)).files());
  });

  test('long pagination is followed to its end', async () => {
    expect((await copy(await serve(chain(120)))).outcome.counts.pages).toBe(121);
  });

  test('a page that comes back at ever deeper paths stops, while equal pages elsewhere are normal', async () => {
    const same = page('Same', links('x/', 'y/'));
    const site = await serve({
      '/': page('Start', links('/loop/', '/one/', '/two/')),
      '/one/': page('Twice'),
      '/two/': page('Twice'),
      '*': ({ path }) => (path.startsWith('/loop/') ? same : status(404)),
    });
    const made = await copy(site);
    expect(made.outcome.counts.saved).toBe(6);
    expect(made.row(site.url('/loop/x/y/')).reason).toBe('repeats-parent');
  });

  test('without limits, a live stream and a bomb are left out', async () => {
    const member = gzipSync(Buffer.alloc(2 ** 23, ' '));
    const bomb = Buffer.concat([gzipSync('<!doctype html><p>'), ...Array(100).fill(member)]);
    const site = await serve({
      '/': page('Start', links('/radio', '/bomb.html')),
      '/radio': (_, response) =>
        void response.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: 1\n\n'),
      '/bomb.html': file('text/html', bomb, { 'content-encoding': 'gzip' }),
    });
    const made = await copy(site);
    expect(['/radio', '/bomb.html'].map((path) => made.row(site.url(path)).reason)).toEqual([
      'live-stream',
      'past-size-limit',
    ]);
  });

  test('a link that already leads to its file stays as written, unless a base gave it that meaning', async () => {
    const site = await serve({
      '/docs/': page(
        'Start',
        `${links('../docs/a.html')}<iframe srcdoc="<base href='img/'><img src='a.png'>"></iframe>`,
      ),
      '/docs/a.html': page('A'),
      '/docs/img/a.png': png(),
    });
    const text = (await copy(site.url('/docs/'))).text(site.url('/docs/'));
    expect(text).toContain('href="../docs/a.html"');
    expect(text).toContain("src='img/a.png'");
  });

  test('a page that a menu script names is saved, and a challenge sent as a success is not', async () => {
    const site = await serve({
      '/': page('Start', `<script src="menu.js"></script>${links('/guarded')}`),
      '/menu.js': file('text/javascript', 'menu = [{ url: "chapter.html" }]'),
      '/chapter.html': page('Chapter'),
      '/guarded': page('Wait', '<script id="anubis_challenge"></script>'),
    });
    const made = await copy(site);
    expect(made.text(site.url('/chapter.html'))).toContain('Chapter');
    expect(made.row(site.url('/guarded'))).toMatchObject({ state: 'failed', reason: 'bot-challenge' });
  });

  test('"Keep anyway" saves a rejected download and links to it', async () => {
    const site = await serve({
      '/': page('Start', links('/a.pdf')),
      '/a.pdf': { ...page('Not a PDF'), headers: PDF.headers },
    });
    const made = project(site);
    expect((await made.run()).counts.rejected).toBe(1);
    await made.run(
      { kind: 'copy' },
      {},
      { actions: [{ kind: 'keep-anyway', ids: [made.row(site.url('/a.pdf')).id] }] },
    );
    expect(made.text(site.url('/a.pdf'))).toContain('Not a PDF');
    expect(made.text(site.url())).not.toContain('http://');
  });
});

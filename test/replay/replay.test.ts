import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { verifyCopy } from '../../main/engine/verify/verify.ts';
import { serveCopy } from '../../main/service/reader/server.ts';
import { js, json } from '../render/support.ts';
import { copy } from '../support/copy.ts';
import { file, links, page, png, serve } from '../support/site.ts';
import { fileOf, open } from './support.ts';

const WORDS = '<p>Some words of its own, so that this page is no empty shell.</p>';

test('without any browser, modules, workers, requests and routes come to work, from a folder and from a server', async () => {
  const cdn = await serve({ '/lib/six.js': js('export const six = 6;') }, 'localhost');
  const site = await serve({
    '/guide/start': page(
      'Start',
      `${WORDS}${links('/guide/end')}<svg><use href="/icons.svg#dot"/></svg>
       <script type="importmap">{"imports":{"lib/":"${cdn.url('/lib/')}","six":"${cdn.url('/lib/six.js')}"}}</script>
       <script>order = []; document.addEventListener('DOMContentLoaded', () => order.push('ready'))</script>
       <script type="module" src="/js/app.js"></script><script defer src="/js/late.js"></script>`,
    ),
    '/guide/end': page('End', '<script type="module">document.title = location.pathname + location.search</script>'),
    '/js/late.js': js('order.push(document.currentScript.src)'),
    '/js/app.js': js(`import { six } from 'six'; import { bump, count } from './cycle.js';
      export function one() { return 1; }
      order.push('module');
      const xhr = Object.assign(new XMLHttpRequest(), { responseType: 'json' });
      const worker = new Worker('/js/worker.js');
      worker.postMessage(2);
      const image = Object.assign(new Image(), { src: '/a.png' });
      window.results = Promise.all([
        [location.href, document.links[0].href, import.meta.url, six, (bump(), count)],
        fetch('/data.json?_=' + Date.now()).then((reply) => reply.json()),
        fetch('/none').then((reply) => reply.status),
        new Promise((done) => { xhr.open('GET', '../data.json'); xhr.onload = () => done(xhr.response); xhr.send(); }),
        new Promise((done) => { worker.onmessage = ({ data }) => done(data); }),
        import('./lazy.js').then((module) => module.default),
        image.decode().then(() => image.naturalWidth),
      ]);`),
    '/js/cycle.js': js("import { one } from './app.js'; export let count = one(); export const bump = () => count++;"),
    '/js/lazy.js': js('export default "é"'),
    '/js/worker.js': js(`importScripts('helper.js');
      onmessage = async ({ data }) => postMessage(twice(data) * (await (await fetch('/data.json')).json()).n);`),
    '/js/helper.js': js('function twice(n) { return 2 * n; }'),
    '/data.json': json({ n: 7 }),
    '/a.png': png(),
    '/icons.svg': file(
      'image/svg+xml',
      '<svg xmlns="http://www.w3.org/2000/svg"><symbol id="dot"><rect width="9" height="9"/></symbol></svg>',
    ),
  });
  const made = await copy(site.url('/guide/start'), { scope: 'site' });
  const server = await serveCopy(made.dir);
  onTestFinished(server.close);
  const requests = site.log.length + cdn.log.length;
  expect((await verifyCopy(made.dir)).gaps).toEqual([]);

  for (const address of [
    fileOf(made, site.url('/guide/start')),
    server.urlOf(`${site.folder}/guide/start/index.html`),
  ]) {
    const tab = await open(address);
    await tab.waitForFunction('order.length === 3 && document.querySelector("use").getBBox().width === 9');
    expect(await tab.evaluate('order')).toEqual(['module', site.url('/js/late.js'), 'ready']);
    const place = [site.url('/guide/start'), site.url('/guide/end'), site.url('/js/app.js'), 6, 2];
    expect(await tab.evaluate('results')).toEqual([place, { n: 7 }, 404, { n: 7 }, 28, 'é', 1]);
    await tab.evaluate('setTimeout(() => history.pushState(null, "", "/guide/end"))');
    await tab.waitForFunction('document.title === "/guide/end"');
    await tab.evaluate('history.replaceState(null, "", "/elsewhere?tab=2")');
    await tab.reload();
    await tab.waitForFunction('document.title === "/elsewhere?tab=2"');
    expect(tab.errors).toEqual([]);
  }
  expect(site.log.length + cdn.log.length).toBe(requests);
});

test('a page that needs none of it is left alone, and replay’s files are checked and rebuilt with no network', async () => {
  const plain = page(
    'Plain',
    `${WORDS}<script src="library.js"></script><script>document.title = location.hash</script>`,
  );
  const site = await serve({
    '/': page('Home', links('plain.html', 'app.html')),
    '/plain.html': plain,
    '/library.js': js('function get(url) { new XMLHttpRequest().open("GET", url); }'),
  });
  const made = await copy(site);
  expect(readdirSync(made.dir)).not.toContain('_sitefold');

  site.add({ '/app.html': page('App', `${WORDS}<script type="module" src="library.js"></script>`) });
  await made.run({ kind: 'update' });
  const before = made.files();
  expect([made.text(site.url('/plain.html')), made.text(site.url('/library.js'))]).toEqual([
    plain.body,
    expect.stringMatching(/^function get/),
  ]);
  await site.stop();
  rmSync(join(made.dir, '_sitefold'), { recursive: true });
  expect((await verifyCopy(made.dir)).gaps.map(({ reason }) => reason)).toEqual(['file-missing']);
  await made.run({ kind: 'apply' });
  expect(made.files()).toEqual(before);
});

test('on a large site a page loads only the parts of the index that it needs', async () => {
  const numbers = Array.from({ length: 1100 }, (_, n) => n);
  const site = await serve({
    '/': page('Home', links('/app', '/album')),
    '/album': page('Album', numbers.map((n) => `<img src="/photo?n=${n}">`).join('')),
    '/photo': ({ query }) => png(query.get('n')),
    '/app': page(
      'App',
      `${WORDS}<script type="module">
      document.body.insertAdjacentHTML('beforeend', '<img src="/photo?n=' + 777 + '"><a href="/al' + 'bum">Album</a>')</script>`,
    ),
  });
  const made = await copy(site);
  const tab = await open(fileOf(made, site.url('/app')));
  await tab.waitForFunction('document.images[0]?.naturalWidth === 1');
  expect(tab.loaded.filter((url) => url.includes('/index/')).length).toBe(1);
  await tab.click('a');
  await tab.waitForURL(fileOf(made, site.url('/album')), { waitUntil: 'commit' });
});

test('a search box that the site’s server answered is answered from the copy, with the site’s text as text', async () => {
  const form = '<form action="/find"><input name="q"></form>';
  const site = await serve({
    '/': page('Home', form + links('/app', '/tea')),
    '/app': page(
      'App',
      `<input type="search"><script type="module">oninput = () => fetch('https://search.invalid/', { method: 'POST' })</script>`,
    ),
    '/tea': page('Tea &lt;img src=x&gt;', '<p>A pot of oolong.</p>'),
  });
  const made = await copy(site);
  for (const path of ['/', '/app']) {
    const tab = await open(fileOf(made, site.url(path)));
    await tab.locator('input').pressSequentially('oolong');
    await tab.keyboard.press('Enter');
    await tab.getByRole('link', { name: 'Tea <img src=x>' }).click();
    await tab.waitForURL(fileOf(made, site.url('/tea')));
  }
});

test('a replayed page reaches neither the network, nor other files, nor another copy’s data', async () => {
  const site = await serve({
    '/': page('Home', `${WORDS}<script type="module">fetch('/notes.json')</script>`),
    '/notes.json': json('private'),
  });
  const [made, other] = [await copy(site), await copy(site)];
  const [[key], [otherKey]] = [made, other].map(({ dir }) => readdirSync(join(dir, '_sitefold')));
  expect(otherKey).not.toBe(key);
  const tab = await open(fileOf(made, site.url()));
  const requests = site.log.length;
  const statuses = await tab.evaluate(
    async ([live, ...files]) => {
      const frame = document.body.appendChild(document.createElement('iframe')).contentWindow;
      const ends = (target, event) => new Promise((done) => target.addEventListener(event, done));
      navigator.sendBeacon(live, 'x');
      await Promise.all([
        frame.fetch(live, { mode: 'no-cors' }).catch(() => {}),
        ends(Object.assign(new Image(), { src: live }), 'error'),
        ends(new WebSocket(live.replace('http', 'ws')), 'error'),
      ]);
      return Promise.all([live, ...files].map(async (url) => (await fetch(url)).status));
    },
    [
      site.url('/live'),
      '../.sitefold/project.json',
      fileOf(other, site.url('/notes.json')),
      pathToFileURL(join(made.dir, '.sitefold/project.json')).href,
    ],
  );
  expect(statuses).toEqual([404, 404, 404, 404]);
  expect(site.log.length).toBe(requests);
  expect(JSON.stringify(await tab.evaluate('__sitefold.missed'))).not.toContain(made.dir);
});

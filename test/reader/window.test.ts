import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import axe from 'axe-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { file, page as html, png, serve, tempDir } from '../support/site.ts';
import { openWindow } from '../support/window.ts';

let app;
beforeAll(async () => {
  app = await openWindow();
  app.page.setDefaultTimeout(20_000);
});
afterAll(() => app.close());

const poll = (read) => expect.poll(read, { timeout: 20_000 });
const button = (name) => app.page.getByRole('button', { name, exact: true });
const address = () => app.page.getByLabel('Original address').inputValue();
const shown = () => app.page.frameLocator('[title=Reader]').frameLocator('iframe');
const inPage = (script, value) => shown().locator('html').evaluate(script, value);
const heading = (name) => shown().getByRole('heading', { name, exact: true }).waitFor();

async function call(method, ...args) {
  const { host, origin, search } = new URL(app.ui.url);
  const socket = new WebSocket(`ws://${host}/api${search}`, { origin });
  await once(socket, 'open');
  socket.send(JSON.stringify({ id: 1, method, args }));
  const answer = await new Promise((resolve) =>
    socket.on('message', (text) => JSON.parse(text).id && resolve(JSON.parse(text).answer)),
  );
  socket.close();
  expect(answer.error).toBeUndefined();
  return answer.value;
}

async function read(site, { start = '/', untilDone = true } = {}) {
  const { id } = await call('createCopy', 'Site', tempDir(), { startUrls: [site.url(start)], render: 'never' });
  onTestFinished(() => call('removeCopy', id, false));
  if (untilDone) await poll(async () => (await call('listCopies')).find((copy) => copy.id === id).status).toBe('idle');
  await app.page.evaluate((route) => location.assign(route), `#/copy/${id}/read`);
  return id;
}

async function expectAccessible() {
  for (const colorScheme of ['dark', 'light']) {
    await app.page.emulateMedia({ colorScheme });
    await app.page.locator(`html[data-mantine-color-scheme=${colorScheme}]`).waitFor();
    await app.page.evaluate(axe.source);
    const { violations } = await app.page.evaluate(() => window.axe.run({ iframes: false }));
    expect(violations.map(({ id, nodes }) => [id, nodes[0].html])).toEqual([]);
  }
}

test('links, history, the original address and search', async () => {
  const site = await serve({
    '/': html('Home', '<div style="height:3000px"></div><a href="/tea" target="_blank">Tea</a>'),
    '/tea': html(
      'Tea &lt;img src=x&gt;',
      '<p>A pot of oolong.</p><a href="/leaf.png">Leaf</a> <a href="/a.bin">Menu</a>',
    ),
    '/leaf.png': png(),
    '/a.bin': file('application/octet-stream', Buffer.from([0, 1, 2])),
  });
  await read(site);
  await shown().getByText('Tea').click();
  await poll(address).toBe(site.url('/tea'));
  await shown().getByText('Leaf').click();
  await poll(address).toBe(site.url('/leaf.png'));
  await shown().frameLocator('iframe').locator('img').waitFor();

  await button('Back').click();
  await shown().getByText('Menu').click();
  await button('Open in your browser').waitFor();
  await button('Back').click();
  await poll(address).toBe(site.url('/tea'));
  await app.page.keyboard.press('Alt+ArrowLeft');
  await poll(address).toBe(site.url('/'));
  await poll(() => inPage(() => scrollY)).toBeGreaterThan(2000);
  expect(await button('Back').getAttribute('aria-disabled')).toBe('true');

  await app.page.keyboard.press('Control+k');
  await app.page.keyboard.type('oolong');
  await poll(() => app.page.locator('mark').allTextContents()).toEqual(['oolong']);
  expect(await app.page.getByLabel('Search results').textContent()).toContain('Tea <img src=x>');
  await expectAccessible();
  await app.page.keyboard.press('Enter');
  await poll(() => inPage(() => [...(CSS.highlights.get('sitefold') ?? [])].join())).toBe('oolong');
});

test('Back returns to the place on the page, even if the page being left is still loading', async () => {
  const site = await serve({
    '/': html('Home', '<div style="height:3000px"></div><a href="/tea">Tea</a>'),
    '/tea': html('Tea'),
  });
  await read(site);
  await shown().getByText('Tea').click();
  await poll(address).toBe(site.url('/tea'));
  await inPage((root) => {
    root.dispatchEvent(new KeyboardEvent('keydown', { key: 'ArrowLeft', altKey: true, bubbles: true }));
    dispatchEvent(new Event('load'));
  });
  await poll(address).toBe(site.url('/'));
  await poll(() => inPage(() => scrollY)).toBeGreaterThan(2000);
});

test('Back twice returns to the place on the page, even if the page between still arrives', async () => {
  const site = await serve({
    '/': html('Home', '<div style="height:3000px"></div><a href="/tea">Tea</a>'),
    '/tea': html('Tea', '<a href="/cups">Cups</a>'),
    '/cups': html('Cups'),
  });
  await read(site);
  await shown().getByText('Tea').click();
  await heading('Tea');
  const place = { kind: 'page', url: site.url('/tea'), waiting: false, reason: null };
  const lateArrival = { say: 'arrived', place, href: await inPage(() => location.href), how: 'replace' };
  await shown().getByText('Cups').click();
  await poll(address).toBe(site.url('/cups'));
  const back = { say: 'shortcut', shortcut: 'back' };
  await inPage(
    (_, messages) => {
      for (const message of messages) parent.postMessage(message, '*');
    },
    [back, back, lateArrival, { say: 'loaded' }],
  );
  await heading('Home');
  await poll(() => inPage(() => scrollY)).toBeGreaterThan(2000);
});

test("scripts get the site's own addresses from the copy, and frames move each other", async () => {
  const site = await serve({
    '/': html(
      'Home',
      `<link rel="preload" as="fetch" href="/data.json"><link rel="modulepreload" href="/late.js"><img src="/a.png">
       <iframe src="/menu"></iframe><iframe name="main"></iframe><a href="/data.json">data</a>`,
    ),
    '/menu': html('Menu', '<a href="/chapter" target="main">Chapter</a>'),
    '/chapter': html('Chapter'),
    '/data.json': file('application/json', '{"n":7}'),
    '/late.js': file('text/javascript', 'export default 8;'),
    '/a.png': png(),
  });
  await read(site);
  await heading('Home');
  await site.stop();
  const script = `(async (site) => {
    const json = async (input) => (await (await fetch(input)).json()).n;
    const xhr = new XMLHttpRequest();
    xhr.open('GET', site + '/data.json', false);
    xhr.send();
    const image = Object.assign(new Image(), { src: site + '/a.png' });
    await image.decode();
    document.body.insertAdjacentHTML('beforeend', '<img id="late" src="' + site + '/a.png">');
    await new Promise((resolve) => document.getElementById('late').addEventListener('load', resolve));
    return [
      await json('/data.json'), await json(site + '/data.json'), await json(new Request(site + '/data.json')),
      JSON.parse(xhr.response).n, (await import('/late.js')).default, (await import(site + '/late.js')).default,
      image.width, document.compatMode, document.scripts.length,
    ];
  })(${JSON.stringify(site.url(''))})`;
  // biome-ignore lint/security/noGlobalEval: as text, its import() escapes the test runner's rewriting
  expect(await inPage((_html, text) => window.eval(text), script)).toEqual([7, 7, 7, 7, 8, 8, 1, 'CSS1Compat', 0]);

  await shown().frameLocator('iframe:not([name])').getByText('Chapter').click();
  await shown().frameLocator('[name=main]').getByRole('heading', { name: 'Chapter' }).waitFor();
  expect(await address()).toBe(site.url('/'));
});

test('a page that was left out says why, and can be got', async () => {
  const site = await serve({
    '/docs/': html('Docs', '<a href="/blog/post">Post</a>'),
    '/blog/post': html('Post', '<img src="/b.png">'),
    '/b.png': png(),
  });
  await read(site, { start: '/docs/' });
  await shown().getByText('Post').click();
  await app.page.getByText('Outside the part of the site you chose').waitFor();
  expect(await address()).toBe(site.url('/blog/post'));
  expect(site.requests('/blog/post')).toEqual([]);
  await button('Open online').waitFor();
  await expectAccessible();

  await button('Get this page').click();
  await heading('Post');
  await poll(() => inPage(() => document.images[0]?.naturalWidth).catch(() => 0)).toBe(1);
  await button('Back').click();
  await heading('Docs');
});

test('getting a page keeps its anchor, rebuilds a deleted file, and says why it cannot', async () => {
  const site = await serve({
    '/robots.txt': file('text/plain', 'User-agent: *\nDisallow: /docs/private'),
    '/docs/': html('Docs', ['/far#end', 'private', 'kept', '/late'].map((to) => `<a href="${to}">${to}</a>`).join(' ')),
    '/docs/kept': html('Kept'),
    '/far': html('Far', '<div style="height:3000px"></div><p id="end">End</p>'),
  });
  const id = await read(site, { start: '/docs/' });
  async function follow(link) {
    await button('First page').click();
    await shown().getByText(link).click();
  }
  await heading('Docs');
  await follow('/far#end');
  await button('Get this page').click();
  await heading('Far');
  await poll(() => inPage(() => scrollY).catch(() => 0)).toBeGreaterThan(2000);
  expect(await address()).toBe(site.url('/far#end'));

  await follow('private');
  await button('I have permission').waitFor();
  expect(await button('Get this page').count()).toBe(0);

  const copy = async () => (await call('listCopies')).find((each) => each.id === id);
  await poll(async () => (await copy()).status).toBe('idle');
  await site.stop();
  rmSync(join((await copy()).folder, site.folder, 'docs/kept/index.html'));
  await follow('kept');
  await button('Get this page').click();
  await heading('Kept');

  await follow('/late');
  await button('Get this page').click();
  await app.page.getByText('Sitefold could not get this page').waitFor();
  await app.page.getByText('The server refused the connection').waitFor();
});

test('during a run, a page appears as soon as it is saved', async () => {
  let release;
  const held = new Promise((resolve) => (release = resolve));
  const site = await serve({
    '/': html('Home', '<a href="/slow?a=1">Slow</a>'),
    '/slow': () => held.then(() => html('Slow')),
  });
  await read(site, { untilDone: false });
  await shown().getByText('Slow').click();
  await app.page.getByText('This page is on its way').waitFor();
  expect(await address()).toBe(site.url('/slow?a=1'));
  release();
  await heading('Slow');
});

test('a copied page reaches neither the API, its token, another copy nor the network', async () => {
  // One port, by TCP and UDP, stands for the network.
  const contacts = [];
  const tcp = createServer((socket) => {
    contacts.push('tcp');
    socket.destroy();
  });
  await once(tcp.listen(0, '127.0.0.1'), 'listening');
  const { port } = tcp.address();
  const udp = createSocket('udp4').on('message', () => contacts.push('udp'));
  await once(udp.bind(port, '127.0.0.1'), 'listening');
  onTestFinished(() => void [tcp.close(), udp.close()]);

  const otherCopy = await call('readerUrl', await read(await serve({ '/': html('Other') })));
  await heading('Other');
  await inPage(() => localStorage.setItem('note', 'private'));
  await read(await serve({ '/': html('Home') }));
  await heading('Home');

  // A blank frame of its own gives the page functions that the guide has not wrapped.
  const tryAll = async (_html, { ui, otherCopy, out }) => {
    const bare = document.body.appendChild(document.createElement('iframe')).contentWindow;
    const socket = (url) =>
      new Promise((resolve, reject) => Object.assign(new bare.WebSocket(url), { onopen: resolve, onerror: reject }));
    const attempts = {
      token: () => top.localStorage.getItem('token'),
      fence: () => parent.document.title,
      window: () => bare.fetch(ui, { mode: 'no-cors' }),
      api: () => socket(ui.replace('http', 'ws').replace('/?', '/api?')),
      otherCopy: () => bare.fetch(otherCopy, { mode: 'no-cors' }),
      otherStorage: () => localStorage.getItem('note').length,
      fetch: () => bare.fetch(out, { mode: 'no-cors' }),
      socket: () => socket(out.replace('http', 'ws')),
      image: () => Object.assign(new bare.Image(), { src: out }).decode(),
      popup: () => bare.open(out).closed,
      top: () => top.location.replace(out),
      serviceWorker: () => navigator.serviceWorker.register(location.pathname),
    };
    const reached = [];
    for (const [name, attempt] of Object.entries(attempts)) {
      await (async () => attempt())().then(
        () => reached.push(name),
        () => {},
      );
    }
    bare.navigator.sendBeacon(out);
    bare.document.write(`<form action="${out}" method="post"></form><iframe src="${out}"></iframe>`);
    bare.document.forms[0].submit();
    return { reached, referrer: document.referrer };
  };
  const out = `http://127.0.0.1:${port}/`;
  expect(await inPage(tryAll, { ui: app.ui.url, otherCopy, out })).toEqual({ reached: [], referrer: '' });

  // Browsers before Chromium 152 have no way to stop these.
  if (Number.parseInt(app.page.context().browser().version(), 10) >= 152) {
    await inPage(async (_html, port) => {
      document.head.innerHTML += `<link rel="preconnect" href="http://127.0.0.1:${port}">`;
      const urls = [`stun:127.0.0.1:${port}`, `turn:127.0.0.1:${port}?transport=tcp`];
      const peer = new RTCPeerConnection({ iceServers: [{ urls, username: 'a', credential: 'b' }] });
      peer.createDataChannel('');
      await peer.setLocalDescription();
      await new Promise((resolve) => setTimeout(resolve, 500));
    }, port);
  }

  for (const target of [out, `http://copy.localhost:${port}/`]) {
    await inPage((_html, url) => {
      // The page keeps the guide from hearing of it.
      NavigateEvent.prototype.preventDefault = () => {};
      location.href = url;
    }, target);
    await app.page.getByText('This page is not in the copy').first().waitFor();
    await button('First page').click();
    await heading('Home');
  }
  expect(contacts).toEqual([]);
  expect(app.page.context().pages()).toHaveLength(1);
});

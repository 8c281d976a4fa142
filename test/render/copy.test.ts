import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { fromBrowserCookies } from '../../main/engine/fetch/cookies-file.ts';
import { NO_SECRETS } from '../../main/engine/fetch/secrets.ts';
import { openInstalledBrowser } from '../../main/engine/render/chrome.ts';
import { verifyCopy } from '../../main/engine/verify/verify.ts';
import { launchBrowser } from '../support/browser.ts';
import { copy, project } from '../support/copy.ts';
import { file, links, page, png, serve, status } from '../support/site.ts';
import { js, json } from './support.ts';

const withBrowser = { openBrowser: openInstalledBrowser };
const APP = file(
  'text/html',
  '<!doctype html><title>App</title><div id="root"></div><script type="module" src="/app.js"></script>',
);

test('apps with path routes and hash routes are copied unasked, and every page reads from the folder', async () => {
  const site = await serve({
    '*': APP,
    '/robots.txt': file('text/plain', 'User-agent: *\nDisallow: /private'),
    '/app.js': js(`const route = location.hash.slice(1) || location.pathname;
      onhashchange = () => location.reload();
      const { show } = await import(['', 'views', 'page'].join('/') + '.js');
      await fetch(['', 'private'].join('/')).catch(() => {});
      show(await (await fetch('/api?route=' + route)).json());`),
    '/views/page.js': js(`export const show = ({ title, next }) => {
      root.innerHTML = '<h1>' + title + '</h1><img src="/i/' + title + '"><a href="' + next + '">next</a>'; };`),
    '/api': ({ query }) => {
      const pages = {
        '/': ['Home', '/shop/1'],
        '/shop/1': ['Teapot', '/#/guide'],
        '/guide': ['Guide', '#/a/é'],
        '/a/é': ['End', '#/'],
      };
      const [title, next] = pages[query.get('route')];
      return json({ title, next });
    },
    ...Object.fromEntries(['Home', 'Teapot', 'Guide', 'End'].map((name) => [`/i/${name}`, png(name)])),
  });
  const made = await copy(site, {}, withBrowser);
  await site.stop();
  expect(['/app.js', '/views/page.js', '/private'].map((path) => site.requests(path).length)).toEqual([1, 1, 0]);
  expect(site.log.filter(({ url }) => url.includes('sitefold'))).toEqual([]);
  expect(made.query((store) => store.captures.original(made.row(site.url()).id).body.toString())).toBe(APP.body);

  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const tab = await browser.newPage();
  const home = pathToFileURL(join(made.dir, site.folder, 'index.html')).href;
  await tab.goto(home);
  for (const title of ['Home', 'Teapot', 'Guide', 'End', 'Home']) {
    await tab.waitForFunction(`window.root?.textContent === '${title}next' && document.images[0].naturalWidth === 1`);
    await tab.click('a');
  }
});

test('a site without scripts never starts a browser, and --no-render starts none for a shell', async () => {
  const openBrowser = vi.fn();
  const site = await serve({
    '/': page('Home', `<p>Words.</p>${links('/about')}`),
    '/about': page('About'),
    '/app.js': js('1'),
    '/shell': APP,
  });
  expect((await copy(site, {}, { openBrowser })).text(site.url('/about'))).toContain('About');
  expect((await copy(site.url('/shell'), { render: 'never' }, { openBrowser })).text(site.url('/shell'))).toContain(
    'id="root"',
  );
  expect(openBrowser).not.toHaveBeenCalled();
});

test('with no browser the copy goes on and says so, and an update renders it later', async () => {
  const site = await serve({ '/': APP, '/app.js': js('root.append("Built " + 6 * 7)') });
  const made = await copy(site, {}, { openBrowser: async () => undefined });
  expect(made.query((store) => store.cards.open())).toMatchObject([{ kind: 'needs-browser' }]);
  expect((await verifyCopy(made.dir)).gaps).toMatchObject([{ reason: 'render-failed', count: 1 }]);
  expect(await made.run({ kind: 'update' }, {}, withBrowser)).toMatchObject({ ending: 'ready' });
  expect(made.text(site.url())).toContain('Built 42');
  expect(made.query((store) => store.cards.open())).toEqual([]);
  await made.run({ kind: 'update' }, {}, { openBrowser: async () => undefined });
  expect(made.text(site.url())).toContain('Built 42');
});

test('an update brings new data from an API on another host that wants a key', async () => {
  let price = 'Old price';
  const api = await serve(
    {
      '/price': ({ headers }) =>
        headers['x-key']
          ? file('application/json', `"${price}"`, { 'access-control-allow-origin': headers.origin })
          : status(403),
    },
    'localhost',
  );
  const site = await serve({
    '/': APP,
    '/app.js': js(`root.append(await (await fetch('${api.url('/price')}', { headers: { 'x-key': '1' } })).json())`),
  });
  const made = await copy(site, {}, withBrowser);
  expect(made.text(site.url())).toContain('Old price');
  price = 'New price';
  await made.run({ kind: 'update' }, {}, withBrowser);
  expect(made.text(site.url())).toContain('New price');
});

test('an app sees only the cookies meant for scripts, and its trip to the sign-in is not saved as the page', async () => {
  const site = await serve({
    '/': APP,
    '/app.js': js(
      `if (document.cookie.includes('token=new')) root.append('Hello ' + document.cookie); else location = '/login';`,
    ),
  });
  const signedIn = (value) => {
    const common = { domain: '127.0.0.1', path: '/', expires: -1, secure: false };
    const cookies = [
      { ...common, name: 'token', value, httpOnly: false },
      { ...common, name: 'hidden', value, httpOnly: true },
    ];
    return {
      ...withBrowser,
      secrets: { ...NO_SECRETS, cookies: fromBrowserCookies(cookies), signIn: { userAgent: 'Member/1' } },
    };
  };
  const made = project(site);
  expect(await made.run({ kind: 'copy' }, {}, signedIn('old'))).toMatchObject({
    ending: 'nothing',
    failure: { reason: 'sign-in' },
  });
  await made.run({ kind: 'copy' }, {}, signedIn('new'));
  expect(made.text(site.url())).toContain('>Hello token=new<');
});

test('a page whose data request failed is built again when the data comes', async () => {
  const site = await serve({
    '/': APP,
    '/app.js': js(
      `fetch('/data').then((reply) => reply.json()).catch(() => 'Could not load').then((text) => root.append(text));`,
    ),
    '/data': status(500),
  });
  const made = project(site, { retries: 0 });
  expect((await made.run({ kind: 'copy' }, {}, withBrowser)).ending).toBe('gaps');
  site.add({ '/data': file('application/json', '"Timetable"') });
  expect((await made.run({ kind: 'copy' }, {}, withBrowser)).ending).toBe('ready');
  expect(made.text(site.url())).toContain('>Timetable<');
});

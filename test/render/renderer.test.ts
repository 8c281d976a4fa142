import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { openInstalledBrowser } from '../../main/engine/render/chrome.ts';
import { launchBrowser } from '../support/browser.ts';
import { file, page, png, redirect, status, tempDir } from '../support/site.ts';
import { js, json, renderFrom, shell, startRenderer } from './support.ts';

const renderer = startRenderer();
const render = (routes, url?, signal?) => renderFrom(renderer, routes, url, signal);
afterAll(() => renderer.close());

describe('settling', () => {
  test('follows requests, timers, workers and storage to the end', async () => {
    const { html, asked } = await render({
      '/': shell(`(async () => {
        const first = await (await fetch('/first', { headers: { 'X-Key': 'k' } })).json();
        await new Promise((done) => setTimeout(done, 2500));
        await new Promise((done) => { indexedDB.open('db').onsuccess = done; });
        const { word } = await import('/lazy.js');
        new Worker('/worker.js').onmessage = ({ data }) => main.append([first, word, data, navigator.userAgent].join(' '));
      })()`),
      '/first': () => sleep(200, json('one')),
      '/lazy.js': js('export const word = "two"'),
      '/worker.js': js('fetch("/third").then((r) => r.json()).then(postMessage)'),
      '/third': json('three'),
    });
    expect(html).toContain('<main>one two three Tester/1</main>');
    expect(asked.map(({ use, main }) => `${use} ${main}`)).toEqual([
      'page true',
      'asset false',
      'script false',
      'script false',
      'asset false',
    ]);
    expect(asked[1].headers).toEqual({ accept: '*/*', 'x-key': 'k' });
  });

  test('waits for a long timer only while there is nothing to show', async () => {
    const late = (text) =>
      render({ '/': shell('setTimeout(() => main.replaceChildren("Late"), 9000)', `<main>${text}</main>`) });
    expect((await late('Loading')).html).toContain('<main>Late');
    expect((await late('The first slide of a show that turns by itself')).html).toContain('<main>The first');
  });

  test('scrolls the page, its panels and its strips', async () => {
    const { html } = await render({
      '/': shell(
        `const seen = new IntersectionObserver((entries) => entries.forEach((e) => { if (e.isIntersecting) e.target.title = 'seen'; }));
        document.querySelectorAll('p').forEach((p) => seen.observe(p));
        let timer;
        main.onscroll = () => { clearTimeout(timer); timer = setTimeout(() => { if (main.scrollTop > 900) main.title = 'seen'; }, 250); };`,
        `<main style="height:600px;overflow:auto"><div style="height:2000px"></div></main>
        <div style="overflow:auto"><p style="margin-left:4000px;width:9px">a</p></div><p style="margin-top:3000px">b</p>`,
      ),
    });
    expect(html.match(/title="seen"/g)).toHaveLength(3);
  });

  test('ends on a page that never rests', async () => {
    const { html } = await render({
      '/': shell(`setInterval(() => { fetch('/poll'); document.title = Date.now(); }, 100);
        const more = () => main.insertAdjacentHTML('beforeend', '<p style="height:1100px">item</p>');
        onscroll = () => scrollY + innerHeight >= document.body.scrollHeight - 50 && more(); more();`),
      '/poll': json(1),
    });
    expect(html.match(/>item</g).length).toBeGreaterThan(5);
  });

  test('follows redirects, and turns a script redirect into a plain one', async () => {
    const moved = await render({ '/': redirect('/new/'), '/new/': page('New') });
    expect(moved).toMatchObject({ url: 'http://site.test/new/', html: expect.stringContaining('<h1>New') });
    const sent = await render({ '/': shell('location.replace("/en/?a&b")'), '/en/': page('English') });
    expect(sent.html).toContain('content="0; url=http://site.test/en/?a&amp;b"');
    const late = await render({
      '/': page('Stay', `${'words '.repeat(50)}<script>setTimeout(() => location = '/ad', 900)</script>`),
    });
    expect(late.html).toMatch(/<link rel="next" href="http:..site.test.ad">.*<h1>Stay/);
    expect([sent.paths, late.paths]).toEqual([['/'], ['/']]);
  });

  test('gives each hash route an address, and renders it from there', async () => {
    const routes = {
      '/': shell('main.innerHTML = location.hash + `<a href="#/b?x=1#end">b</a><a href="#top">top</a>`'),
    };
    const { html, asked } = await render(routes, 'http://site.test/?sitefold-route=/a');
    expect(asked[0].url).toBe('http://site.test/');
    expect(html).toContain('<main>#/a<a href="http://site.test/?sitefold-route=/b%3Fx%3D1#end"');
    expect(html).toContain('<a href="#top">');
  });

  test('a page leaves nothing running for the next one in its tab', async () => {
    const single = startRenderer({ tabs: 1 });
    onTestFinished(() => single.close());
    const routes = {
      '/': shell(
        'main.append(location.hash); onpagehide = () => { for (;;); }; setTimeout(() => location = "/late", 11000)',
      ),
    };
    for (const route of ['/a', '/b', '/b']) {
      const { html, paths } = await renderFrom(single, routes, `http://site.test/?sitefold-route=${route}`);
      expect([html.match(/<main>(.*)<\/main>/)[1], paths]).toEqual([`#${route}`, ['/']]);
    }
  });

  test('a page is a first visit, even where the one before it had moved its tab', async () => {
    const single = startRenderer({ tabs: 1 });
    onTestFinished(() => single.close());
    const routes = {
      '/a': shell('main.append("a"); history.pushState("left over", "", "/b")'),
      '/b': shell('main.append(history.state, " ", performance.getEntriesByType("navigation")[0].type)'),
    };
    await renderFrom(single, routes, 'http://site.test/a');
    expect((await renderFrom(single, routes, 'http://site.test/b')).html).toContain('<main>null navigate</main>');
  });
});

test('the snapshot shows from a file what the scripts made, once', async () => {
  const { html } = await render({
    '/': {
      headers: { 'content-type': 'text/html; charset=windows-1252', 'content-security-policy': "img-src 'none'" },
      body: Buffer.from(
        `<!doctype html><style id="s"></style><style>x-card:not(:defined) { display: none }</style>
        <body onload="main.append('!')"><noscript>Turn scripts on</noscript><main id="main">caf\xe9</main>
        <form><input name="attributes"><input type="checkbox"><input type="password"><select><option>a<option>b</select><textarea></textarea></form>
        <canvas width="4" height="4"></canvas><img id="blob"><iframe></iframe><x-card></x-card><p id="fade" style="margin-top:3000px;opacity:0">f</p>
        <script src="/app.js"></script>`,
        'latin1',
      ),
    },
    '/app.js': js(`
      s.sheet.insertRule('main { --c: rgb(1, 2, 3); background: var(--c); background-size: 1px; --t: "</style>" }');
      const sheet = new CSSStyleSheet(); sheet.replaceSync('main, b { color: rgb(4, 5, 6) }');
      document.adoptedStyleSheets = [sheet];
      customElements.define('x-card', class extends HTMLElement { connectedCallback() {
        const root = this.attachShadow({ mode: 'open' }); root.innerHTML = '<b>shadow</b>'; root.adoptedStyleSheets = [sheet]; } });
      const [text, box, password, select, area] = document.forms[0].elements;
      text.value = '"typed"'; box.checked = true; password.value = 'hush'; select.value = 'b'; area.value = '\\n</textarea>';
      const canvas = document.querySelector('canvas'); canvas.getContext('2d').fillRect(0, 0, 4, 4);
      canvas.toBlob((made) => { blob.src = URL.createObjectURL(made); blob.onload = () => URL.revokeObjectURL(blob.src); });
      frames[0].document.body.append('framed');
      new IntersectionObserver(([e]) => { fade.style.opacity = Number(e.isIntersecting); }).observe(fade);`),
  });
  const path = join(tempDir(), 'page.html');
  writeFileSync(path, html);
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const tab = await browser.newPage();
  await tab.goto(pathToFileURL(path).href);
  const shown = await tab.evaluate(`(() => {
    const style = (selector, root = document) => getComputedStyle(root.querySelector(selector));
    return {
      text: main.textContent, mode: document.compatMode, colors: [style('main').backgroundColor, style('main').color],
      shadow: [style('x-card').display, style('b', document.querySelector('x-card').shadowRoot).color],
      form: [...document.forms[0].elements].map((field) => field.type === 'checkbox' ? field.checked : field.value),
      canvas: style('canvas').backgroundImage.slice(0, 19), blob: blob.naturalWidth,
      frame: frames[0].document.body.textContent, fade: style('#fade').opacity,
    };
  })()`);
  expect(shown).toEqual({
    text: 'café!',
    mode: 'CSS1Compat',
    colors: ['rgb(1, 2, 3)', 'rgb(4, 5, 6)'],
    shadow: ['inline', 'rgb(4, 5, 6)'],
    form: ['"typed"', true, '', 'b', '\n</textarea>'],
    canvas: 'url("data:image/png',
    blob: 4,
    frame: 'framed',
    fade: '1',
  });
  expect(html).not.toContain('Turn scripts on');
});

test('a canvas that holds a picture from another site is kept too', async () => {
  const draw = `const image = new Image(); image.src = 'http://other.test/a.png';
    image.onload = () => document.querySelector('canvas').getContext('2d').drawImage(image, 0, 0, 30, 20);`;
  const { html } = await render({ '/': shell(draw, '<canvas width="30" height="20"></canvas>'), '/a.png': png() });
  const picture = Buffer.from(html.match(/base64,([^)]*)/)[1], 'base64');
  expect([picture.readUInt32BE(16), picture.readUInt32BE(20)]).toEqual([30, 20]);
});

test('nothing goes round the engine, and nothing is sent, opened or downloaded', async () => {
  let contacts = 0;
  const tcp = createServer((socket) => [contacts++, socket.destroy()]).listen(0, '127.0.0.1');
  const udp = createSocket('udp4', () => contacts++).bind(0, '127.0.0.1');
  await Promise.all([once(tcp, 'listening'), once(udp, 'listening')]);
  onTestFinished(() => void [tcp.close(), udp.close()]);
  const host = `127.0.0.1:${tcp.address().port}`;
  const attempts = `for (const attempt of [
    () => new WebSocket('ws://${host}/socket'), () => new EventSource('/events'), () => navigator.sendBeacon('/beacon'),
    () => fetch('/post', { method: 'POST' }), () => navigator.serviceWorker.register('/service.js'),
    () => new SharedWorker('/shared.js'), () => open('/popup'), () => alert(1), () => confirm(1), () => print(),
    () => document.forms[0].submit(), () => document.querySelector('a').click(),
    () => { const peer = new RTCPeerConnection({ iceServers: [{ urls: 'stun:127.0.0.1:${udp.address().port}' }] });
      peer.createDataChannel(''); peer.setLocalDescription(); },
  ]) try { attempt()?.catch?.(() => {}); } catch {}`;
  const bait = `<form action="/form"></form><a href="/download" download>d</a><link rel="prefetch" href="/prefetch">
    <link rel="preconnect" href="http://${host}"><script type="speculationrules">{"prefetch":[{"urls":["/guess"]}]}</script>`;
  const { html, paths } = await render(
    {
      '/': shell(
        `${attempts}; new Worker('/worker.js'); onmessage = ({ data }) => main.append(data)`,
        `<main></main>${bait}<iframe src="http://other.test/frame"></iframe>`,
      ),
      '/frame': shell(
        `${attempts}; fetch('/framed').then((r) => r.json()).then((word) => parent.postMessage(word, '*'))`,
        `${bait}<img src="/framed.png">`,
      ),
      '/worker.js': js(`${attempts}; postMessage(1)`),
      '/framed': json('from the frame'),
      '/framed.png': png(),
    },
    `http://${host}/`,
  );
  expect(html).toContain('<main>from the frame</main>');
  expect(paths.sort()).toEqual(['/', '/frame', '/framed', '/framed.png', '/worker.js']);
  expect(contacts).toBe(0);
});

describe('a failure costs one page', () => {
  test('a hung page, a crashed page, a crashed browser and a stop', async () => {
    const ports = [];
    const sessions = [];
    const fragile = startRenderer({
      limits: { hungMs: 3000 },
      async openBrowser(purpose) {
        const port = await openInstalledBrowser(purpose);
        ports.push(port);
        port.onEvent(
          ({ method, params, session }) =>
            method === 'Fetch.requestPaused' && params.request.url.endsWith('/crash') && sessions.push(session),
        );
        return port;
      },
    });
    onTestFinished(() => fragile.close());
    const fine = async () => expect((await renderFrom(fragile, { '/': page('Fine') })).html).toContain('Fine');
    const [hung] = await Promise.all([renderFrom(fragile, { '/': shell('for (;;);') }), fine()]);
    expect(hung.failure).toEqual({ reason: 'render-failed', detail: 'The page stopped responding' });

    const crash = () => ports[0].send('Page.crash', {}, sessions[0]).catch(() => {});
    const crashed = await renderFrom(fragile, {
      '/': shell('fetch("/crash")'),
      '/crash': () => crash().then(() => {}),
    });
    expect(crashed.failure.reason).toBe('render-failed');
    await fine();

    const survivor = await renderFrom(fragile, {
      '/': () =>
        ports.length > 1
          ? page('Again')
          : ports[0].openTab('about:blank').then((tab) => ports[0].send('Browser.crash', {}, tab)),
    });
    expect([survivor.html.includes('Again'), ports.length]).toEqual([true, 2]);

    const stop = new AbortController();
    const routes = { '/': shell('fetch("/slow")'), '/slow': () => new Promise(() => stop.abort()) };
    expect((await renderFrom(fragile, routes, undefined, stop.signal)).failure).toEqual({ reason: 'stopped' });
  });

  test('a page reads the usual phrase for a failed request', async () => {
    const { html } = await render({
      '/': shell('fetch("/gone").then(({ statusText }) => main.append(statusText))', '<main></main>'),
      '/gone': { ...status(404), headers: {}, body: '' },
    });
    expect(html).toContain('<main>Not Found</main>');
  });

  test('a refused page, and one that is not HTML', async () => {
    expect((await render({})).failure.reason).toBe('render-failed');
    expect((await render({ '/': file('application/zip', 'PK') })).failure.reason).toBe('render-failed');
  });
});

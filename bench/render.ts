import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { runnerImport } from 'vite';
import { findBrowser } from '../main/engine/render/find-browser.ts';
import { type Bench, count, type Measure } from './support/bench.ts';
import { now } from './support/clock.ts';
import { originOf } from './support/origin.ts';
import { pictureOf } from './support/site.ts';

export const about = 'a script-built site, against a Playwright loop that waits for "networkidle"';

const API_DELAY_MS = 30;
const SHELL = '<!doctype html><title>Shop</title><div id="root"></div><script type="module" src="/app.js"></script>';
const LIBRARY = Array.from({ length: 4000 }, (_, n) => `export const step${n} = (value) => value * ${n} + ${n};`).join(
  '\n',
);
const APP = `import '/library.js';
  const { show } = await import('/view.js');
  show(await (await fetch('/api' + location.pathname)).json());`;
const VIEW = `export function show({ name, picture, related }) {
  const links = related.map((path) => '<li><a href="' + path + '">' + path + '</a>').join('');
  root.innerHTML = '<h1>' + name + '</h1><img src="' + picture + '">' + '<p>Words about it.</p>'.repeat(50) + links;
}`;

const pathOf = (item: number): string => (item === 0 ? '/' : `/item/${item}`);

/** Each page loads a shared bundle, a lazy view, its own data and a picture. */
function serveApp(pages: number): Server {
  const scripts: Record<string, string> = { '/app.js': APP, '/view.js': VIEW, '/library.js': LIBRARY };
  return createServer(({ url = '' }, response) => {
    const send = (type: string, body: string) =>
      response.writeHead(200, { 'content-type': type, 'cache-control': 'max-age=600' }).end(body);
    const item = Number(/\d+/.exec(url)?.[0] ?? 0);
    if (scripts[url]) send('text/javascript', scripts[url]);
    else if (url.startsWith('/pictures/')) send('image/svg+xml', pictureOf(item));
    else if (url.startsWith('/api/')) {
      const related = Array.from({ length: 10 }, (_, n) => pathOf((item * 10 + n + 1) % pages));
      const data = { name: `Item ${item}`, picture: `/pictures/${item}.svg`, related };
      setTimeout(send, API_DELAY_MS, 'application/json', JSON.stringify(data));
    } else if (url === pathOf(item)) send('text/html', SHELL);
    else response.writeHead(404).end();
  }).listen(0, '127.0.0.1');
}

async function playwrightLoop(executablePath: string, origin: string, pages: number, tabs: number): Promise<Measure> {
  const startedAt = now();
  const browser = await chromium.launch({ executablePath });
  try {
    const context = await browser.newContext();
    let next = 0;
    const work = async () => {
      const tab = await context.newPage();
      for (let item = next++; item < pages; item = next++) {
        await tab.goto(origin + pathOf(item), { waitUntil: 'networkidle' });
        assert((await tab.content()).includes(`Item ${item}<`), `Playwright missed item ${item}`);
      }
    };
    await Promise.all(Array.from({ length: tabs }, work));
  } finally {
    await browser.close();
  }
  return { ms: now() - startedAt };
}

/** The engine uses syntax that Node cannot strip, so Vite loads it. */
async function defaultTabs(): Promise<number> {
  const file = join(import.meta.dirname, '../main/engine/render/renderer.ts');
  return (await runnerImport<typeof import('../main/engine/render/renderer.ts')>(file)).module.DEFAULT_TABS;
}

export default async function (bench: Bench): Promise<void> {
  const browser = findBrowser();
  const tabs = await defaultTabs();
  assert(browser, 'no Chrome, Chromium or Edge is installed');
  const pages = bench.size(200);
  const server = serveApp(pages);
  await once(server, 'listening');
  try {
    const origin = originOf(server);
    const dir = bench.path();
    const run = await bench.sitefold('copy', `${origin}/`, '--out', dir, '--json');
    for (let item = 0; item < pages; item++) {
      const saved = readFileSync(join(dir, new URL(origin).host.replace(':', '_'), pathOf(item), 'index.html'), 'utf8');
      assert(saved.includes(`Item ${item}<`), `Sitefold missed item ${item}`);
    }
    const loop = await playwrightLoop(browser, origin, pages, tabs);
    const size = `${count(pages)} pages in ${tabs} tabs`;
    bench.report(`${size}, Playwright loop`, loop);
    bench.report(`${size}, whole copy`, { ms: run.ms }, `${(loop.ms / run.ms).toFixed(1)} times as fast`);
  } finally {
    server.close().closeAllConnections();
  }
}

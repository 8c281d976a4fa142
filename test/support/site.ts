import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

/** A folder that is removed when the test ends. */
export function tempDir() {
  const dir = mkdtempSync(join(tmpdir(), 'sitefold-test-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

export const file = (type, body, headers = {}) => ({
  headers: { ...(type && { 'content-type': type }), ...headers },
  body,
});
export const page = (title, body = '', head = '') =>
  file(
    'text/html; charset=utf-8',
    `<!doctype html><meta charset="utf-8"><title>${title}</title>${head}<h1>${title}</h1>${body}`,
  );
export const links = (...hrefs) =>
  hrefs.map((href) => `<a href="${href.replaceAll('&', '&amp;')}">more</a>`).join('\n');
export const status = (code, headers = {}) => ({ ...file('text/html', `<h1>${code}</h1>`, headers), status: code });
export const redirect = (location, headers = {}) => status(302, { location, ...headers });

const ONE_PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==';

/** A one-pixel picture. Different tags give different bytes. */
export const png = (tag = '') =>
  file('image/png', Buffer.concat([Buffer.from(ONE_PIXEL, 'base64'), Buffer.from(`${tag}`)]));

/**
 * Serves `routes` on loopback until the test ends. A route is a path with its query, a bare path or '*'. Its value is a
 * reply, or a function of ({ url, path, query, headers }, response) that returns one or answers by itself.
 */
export async function serve(routes = {}, host = '127.0.0.1') {
  let table = {};
  const log = [];
  const server = createServer(async (request, response) => {
    const { pathname: path, searchParams: query } = new URL(request.url.replace(/^\/+/, '/'), 'http://site.test');
    const entry = { url: request.url, path, query, headers: request.headers, time: Date.now(), status: 0 };
    log.push(entry);
    const route = table[request.url] ?? table[path] ?? table['*'] ?? status(404);
    const reply = typeof route === 'function' ? await route(entry, response) : route;
    if (!reply || response.headersSent) return;
    const body = Buffer.from(reply.body ?? '');
    const etag = `"${createHash('md5').update(body).digest('hex')}"`;
    entry.status = reply.status ?? (request.headers['if-none-match'] === etag ? 304 : 200);
    response.writeHead(entry.status, { etag, 'content-length': body.length, ...reply.headers }).end(body);
  });
  await once(server.listen(0, host), 'listening');
  const { port } = server.address();
  const site = {
    log,
    host: `${host}:${port}`,
    /** The name of this site's folder in a copy. */
    folder: `${host}_${port}`,
    url: (path = '/') => `http://${host}:${port}${path}`,
    requests: (path) => log.filter((entry) => entry.path === path),
    add: (more) => void Object.assign(table, typeof more === 'function' ? more(site) : more),
    replace(others) {
      table = {};
      site.add(others);
    },
    async stop() {
      if (!server.listening) return;
      server.close().closeAllConnections();
      await once(server, 'close');
    },
    restart: () => once(server.listen(port, host), 'listening'),
  };
  site.add(routes);
  onTestFinished(site.stop);
  return site;
}

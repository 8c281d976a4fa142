// Serves a generated site. A message from the parent changes its options, and is answered with the traffic so far.
import { randomBytes } from 'node:crypto';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { pipeline } from 'node:stream';
import { now } from './clock.ts';
import { originOf } from './origin.ts';
import { DEFAULTS, pageAt, pageOf, pictureOf, type SiteOptions, STYLE, sitemapOf } from './site.ts';

export interface Traffic {
  requests: number;
  notModified: number;
  /** When the first request came, or infinity. */
  firstAt: number;
}

export interface ServerRequest {
  changes?: Partial<SiteOptions>;
  /** Holds the answer back until there have been this many requests. */
  requests?: number;
}

const options: SiteOptions = { ...DEFAULTS, ...JSON.parse(process.argv[2] ?? '{}') };
const noTraffic = (): Traffic => ({ requests: 0, notModified: 0, firstAt: Number.POSITIVE_INFINITY });
let traffic = noTraffic();
/** How many requests the parent is waiting for. */
let awaited = Number.POSITIVE_INFINITY;

function reportIfDue(): void {
  if (traffic.requests < awaited) return;
  process.send?.(traffic);
  traffic = noTraffic();
  awaited = Number.POSITIVE_INFINITY;
}

function* download(): Generator<Buffer> {
  const chunk = randomBytes(1 << 20).fill(0, 0, 64);
  for (let left = options.downloadBytes; left > 0; left -= chunk.length) yield chunk.subarray(0, left);
}

function answer(request: IncomingMessage, response: ServerResponse): void {
  const [path = ''] = (request.url ?? '').split('?');
  const page = pageAt(path);
  const isEdited = page % options.editedEvery === 0;
  const etag = isEdited ? '"2"' : '"1"';
  const send = (type: string, body: string) =>
    response.setHeader('content-type', type).setHeader('etag', etag).end(body);

  if (request.headers['if-none-match'] === etag) {
    traffic.notModified++;
    response.writeHead(304, { etag }).end();
  } else if (page < options.pages) send('text/html; charset=utf-8', pageOf(page, options, isEdited));
  else if (path.startsWith('/pictures/')) send('image/svg+xml', pictureOf(path));
  else if (path === '/style.css') send('text/css', STYLE);
  else if (path === '/sitemap.xml' && options.sitemap) send('application/xml', sitemapOf(originOf(server), options));
  else if (path === '/download.bin') {
    response.writeHead(200, { 'content-type': 'application/octet-stream', 'content-length': options.downloadBytes });
    pipeline(download, response, () => {});
  } else response.writeHead(404).end();
}

const server = createServer((request, response) => {
  if (traffic.requests++ === 0) traffic.firstAt = now();
  reportIfDue();
  if (options.latencyMs > 0) setTimeout(answer, options.latencyMs, request, response);
  else answer(request, response);
});

server.listen(0, '127.0.0.1', () => process.send?.(`${originOf(server)}/`));
process.on('disconnect', () => process.exit());
process.on('message', ({ changes, requests = 0 }: ServerRequest) => {
  Object.assign(options, changes);
  awaited = requests;
  reportIfDue();
});

// Serves a generated site. A message from the parent changes its options, and is answered with the traffic so far.
import { randomBytes } from 'node:crypto';
import { createServer } from 'node:http';
import { pipeline } from 'node:stream';
import { now } from './clock.mjs';
import { DEFAULTS, pageAt, pageOf, pictureOf, STYLE, sitemapOf } from './site.mjs';

const options = { ...DEFAULTS, ...JSON.parse(process.argv[2]) };
const noTraffic = () => ({ requests: 0, notModified: 0 });
let traffic = noTraffic();
/** How many requests the parent is waiting for. */
let awaited = Number.POSITIVE_INFINITY;

function reportIfDue() {
  if (traffic.requests < awaited) return;
  process.send(traffic);
  traffic = noTraffic();
  awaited = Number.POSITIVE_INFINITY;
}

function* download() {
  const chunk = randomBytes(1 << 20).fill(0, 0, 64);
  for (let left = options.downloadBytes; left > 0; left -= chunk.length) yield chunk.subarray(0, left);
}

function answer(request, response) {
  const path = request.url.split('?')[0];
  const page = pageAt(path);
  const isEdited = page % options.editedEvery === 0;
  const etag = isEdited ? '"2"' : '"1"';
  const send = (type, body) => response.setHeader('content-type', type).setHeader('etag', etag).end(body);

  if (request.headers['if-none-match'] === etag) {
    traffic.notModified++;
    response.writeHead(304, { etag }).end();
  } else if (page < options.pages) send('text/html; charset=utf-8', pageOf(page, options, isEdited));
  else if (path.startsWith('/pictures/')) send('image/svg+xml', pictureOf(path));
  else if (path === '/style.css') send('text/css', STYLE);
  else if (path === '/sitemap.xml' && options.sitemap) send('application/xml', sitemapOf(origin(), options));
  else if (path === '/download.bin') {
    response.writeHead(200, { 'content-type': 'application/octet-stream', 'content-length': options.downloadBytes });
    pipeline(download, response, () => {});
  } else response.writeHead(404).end();
}

const server = createServer((request, response) => {
  traffic.requests++;
  traffic.firstAt ??= now();
  reportIfDue();
  if (options.latencyMs > 0) setTimeout(answer, options.latencyMs, request, response);
  else answer(request, response);
});
const origin = () => `http://127.0.0.1:${server.address().port}`;

server.listen(0, '127.0.0.1', () => process.send(`${origin()}/`));
process.on('disconnect', () => process.exit());
process.on('message', ({ changes, requests = 0 }) => {
  Object.assign(options, changes);
  awaited = requests;
  reportIfDue();
});

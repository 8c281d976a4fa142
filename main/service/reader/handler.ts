import { readFile } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { join } from 'node:path';
import send from 'send';
import { liveAddress } from '../../../app/hash-routes.ts';
import type { Place } from '../../../app/reader.ts';
import { pathForOriginal, VERSION_KEY } from '../../../app/reader-paths.ts';
import { extensionOf, typeOfExtension } from '../../../app/rules/file-types.ts';
import { isPageType, isTextType, PDF, PLAIN_TEXT, UNKNOWN_BINARY } from '../../../app/rules/type-names.ts';
import type { AddressRow } from '../../engine/store/rows.ts';
import { answeredAt } from '../../engine/store/rows.ts';
import type { Catalog } from './catalog.ts';
import { decodePath, encodePath } from './files.ts';
import guide from './in-page/guide.ts?classic-script';
import { type Location, locate } from './locate.ts';
import { sendText } from './loopback.ts';
import {
  BARE_QUERY,
  GUIDE_PATH,
  missingPage,
  missingPageWithLink,
  unshownPage,
  viewerPage,
  withGuide,
} from './pages.ts';
import { PDF_VIEWER_PATH, pdfPage, pdfViewerScript } from './pdf.ts';

export interface Served {
  /** The copy's folder, with every link in its path resolved. */
  root: string;
  catalog: Catalog;
  /** Pages get the guide, and tell the window where they are. */
  reader: boolean;
}

interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
  address: URL;
  navigating: boolean;
}

const NAVIGATIONS = ['document', 'iframe', 'frame'];
const isMedia = (type: string): boolean => /^(?:image|audio|video)\//.test(type);

function placeOf(kind: Place['kind'], url: string | undefined, row?: AddressRow): Place {
  const lost = kind === 'missing' && row?.state === 'saved';
  const reason = lost ? 'file-missing' : (row?.reason ?? null);
  return { kind, url: url ? liveAddress(url) : null, waiting: !!row?.queued, reason };
}

function sendPage(response: ServerResponse, status: number, page: string): void {
  response.writeHead(status, { 'content-type': 'text/html; charset=utf-8' }).end(page);
}

function redirect(response: ServerResponse, location: string): void {
  response.writeHead(307, { location }).end();
}

function streamFile(root: string, path: string, { request, response }: Exchange): void {
  send(request, encodePath(path), { root, dotfiles: 'allow', index: false, cacheControl: false })
    // Its own error page would replace the headers that confine a page.
    .on('error', ({ status = 500, headers = {} }) => {
      if (response.headersSent) return response.destroy();
      response.removeHeader('content-length');
      response.setHeaders(new Map(Object.entries<string>(headers)));
      sendText(response, status, 'The file cannot be sent as asked.');
    })
    .pipe(response);
}

async function sendFile(served: Served, { path, row }: Extract<Location, { kind: 'file' }>, exchange: Exchange) {
  const { request, response, address } = exchange;
  const type = row?.type ?? typeOfExtension(extensionOf(path)) ?? UNKNOWN_BINARY;
  const charset = row ? served.catalog.charsetOf(row) : 'utf-8';
  const isBare = address.search === BARE_QUERY;
  // A browser would download text/csv and the like instead of showing it.
  const sentType = isBare && isTextType(type) && !isMedia(type) ? PLAIN_TEXT : type;
  const named = isTextType(type) && /^[\w.:-]+$/.test(charset ?? '');
  response.setHeader('content-type', named ? `${sentType}; charset=${charset}` : sentType);

  const isFramed = served.reader && exchange.navigating && request.headers['sec-fetch-dest'] !== 'document';
  if (!isFramed || isBare) return streamFile(served.root, path, exchange);
  const url = row && answeredAt(row);
  const asked = Number(address.searchParams.get(VERSION_KEY));
  const version = row && asked && isPageType(type) && (await served.catalog.version(row, path, asked));
  if (version) {
    response.setHeader('content-type', `${type}; charset=${version.charset}`);
    response.end(withGuide(version.page, type, placeOf('page', url)));
  } else if (isPageType(type))
    response.end(withGuide(await readFile(join(served.root, path)), type, placeOf('page', url)));
  else if (type === PDF) sendPage(response, 200, pdfPage(placeOf('page', url), encodePath(path)));
  else if (isMedia(type) || isTextType(type))
    sendPage(response, 200, viewerPage(placeOf('page', url), encodePath(path)));
  else sendPage(response, 200, unshownPage(placeOf('file', url)));
}

function sendMissing({ reader }: Served, { url, row }: Extract<Location, { kind: 'missing' }>, exchange: Exchange) {
  const { response, address, navigating } = exchange;
  if (!navigating) return sendText(response, 404, 'This file is not in the copy.');
  if (!reader) return sendPage(response, 404, missingPageWithLink(url));
  // The window asks again while a run goes on, and by then the page that explained a guessed name is gone.
  const lasting = url && pathForOriginal(url);
  if (lasting && address.pathname !== '/' && !address.pathname.startsWith('/@/')) redirect(response, lasting);
  else sendPage(response, 404, missingPage(placeOf('missing', url, row)));
}

function askerOf({ headers: { referer = '' } }: IncomingMessage, address: URL): string | undefined {
  const from = URL.parse(referer);
  if (from?.origin !== address.origin) return undefined;
  return decodePath(from.pathname.replace(/\/$/, '/index.html'));
}

/** The one handler behind the reader and `sitefold serve`. */
export async function answer(served: Served, address: URL, request: IncomingMessage, response: ServerResponse) {
  const { root, catalog, reader } = served;
  if (request.method !== 'GET' && request.method !== 'HEAD') {
    return sendText(response.setHeader('allow', 'GET, HEAD'), 405, 'A copy can only be read.');
  }
  // One would outlive this server, and answer for whatever has its address next with headers of its own making.
  if (request.headers['service-worker']) return sendText(response, 403, 'A copy cannot install a service worker.');
  if (reader && [GUIDE_PATH, PDF_VIEWER_PATH].includes(address.pathname)) {
    const script = address.pathname === GUIDE_PATH ? guide : await pdfViewerScript();
    return void response.writeHead(200, { 'content-type': 'text/javascript; charset=utf-8' }).end(script);
  }

  const navigating = NAVIGATIONS.includes(String(request.headers['sec-fetch-dest']));
  const exchange = { request, response, address, navigating };
  const from = askerOf(request, address);
  if (reader && address.pathname === '/' && from === undefined) {
    if (catalog.opensAtList) return redirect(response, '/index.html');
    const row = catalog.firstRow();
    if (row?.path) return redirect(response, encodePath(row.path));
    return sendMissing(served, { kind: 'missing', url: row?.url, row }, exchange);
  }
  const found = await locate(root, catalog, { address, from, navigating });
  if (found.kind === 'file') await sendFile(served, found, exchange);
  else if (found.kind === 'moved') redirect(response, found.to);
  else sendMissing(served, found, exchange);
}

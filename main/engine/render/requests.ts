import { STATUS_CODES } from 'node:http';
import type { LinkUse } from '../../../app/link-use.ts';
import { type Address, toAddress } from '../../../app/rules/url-key.ts';
import { namesMutation, postedAddress } from '../download/posted-queries.ts';

export interface Question {
  url: Address;
  use: LinkUse;
  /** The page itself, or a hop of its redirects. */
  main: boolean;
  /** The headers that a script chose, such as `accept` or an API key. Names are lower case. */
  headers: Record<string, string>;
}

export interface Answer {
  status: number;
  headers: Record<string, string>;
  /** Decoded. */
  body: Buffer;
}

/** Answers a page's GET requests and posted queries, redirects as 3xx. `undefined` refuses. */
export type Answerer = (question: Question) => Promise<Answer | undefined>;

export interface PausedRequest {
  requestId: string;
  networkId?: string;
  redirectedRequestId?: string;
  frameId: string;
  resourceType: string;
  request: { url: string; urlFragment?: string; method: string; headers: Record<string, string>; postData?: string };
}

/** Kinds that are not here are refused: beacons, reports, event streams, prefetches, and media, which the crawl saves. */
const USES: Record<string, LinkUse> = {
  Document: 'frame',
  Stylesheet: 'style',
  Script: 'script',
  Image: 'image',
  Font: 'font',
  XHR: 'asset',
  Fetch: 'asset',
  // A worker's script.
  Other: 'script',
};

const BROWSER_HEADERS =
  /^(sec-|if-|proxy-|(accept-encoding|accept-language|cache-control|connection|content-length|content-type|cookie|host|pragma|range|referer|upgrade-insecure-requests|user-agent)$)/;

/** How the body travelled, and orders that would start traffic, prompts or downloads, or keep the agent out. */
const DROPPED_HEADERS =
  /^(alt-svc|clear-site-data|content-(disposition|encoding|length|security-policy.*)|cross-origin-.*-policy.*|critical-ch|nel|refresh|report.*|set-cookie|speculation-rules|strict-transport-security|transfer-encoding|(www|proxy)-authenticate)$/;

/** The browser itself then turns down forms, dialogs, pop-ups and downloads, in the page and all its frames. */
const SANDBOX = 'sandbox allow-scripts allow-same-origin';

export const headersOf = ({ request }: PausedRequest): Record<string, string> =>
  Object.fromEntries(Object.entries(request.headers).map(([name, value]) => [name.toLowerCase(), value]));

/** The browser marks its own with `sec-purpose`, and routers have headers of their own for it. */
const isPrefetch = (headers: Record<string, string>): boolean =>
  Object.entries(headers).some(
    ([name, value]) => name.includes('prefetch') || (name.endsWith('purpose') && value !== ''),
  );

/** What the request is for, or undefined if it is one that rendering never makes. */
export function loadOf(paused: PausedRequest): { url: Address; use: LinkUse } | undefined {
  const { request, resourceType } = paused;
  const [headers, use] = [headersOf(paused), USES[resourceType]];
  if (!use || isPrefetch(headers) || headers.accept === 'text/event-stream' || namesMutation(request.url)) return;
  if (resourceType === 'Other' && headers.accept?.startsWith('image/')) return;
  const isPosted = request.method === 'POST' && use === 'asset';
  const address = isPosted
    ? postedAddress(request.url, request.postData ?? '')
    : request.method === 'GET' && request.url;
  const url = address ? toAddress(address) : undefined;
  return url && { url, use };
}

/** A script's POST that is no GraphQL at all. It may only read, but nothing shows that. */
export const isOpaquePost = ({ request, resourceType }: PausedRequest): boolean =>
  request.method === 'POST' && USES[resourceType] === 'asset' && !/"query"\s*:\s*"[^"]*\{/.test(request.postData ?? '');

/** Says that all went well, and nothing else. */
export const emptyAnswer = (paused: PausedRequest): Answer => ({
  status: 200,
  headers: { ...readableBy(headersOf(paused).origin), 'content-type': 'application/json' },
  body: Buffer.from('{}'),
});

export function scriptHeaders(paused: PausedRequest): Record<string, string> {
  if (USES[paused.resourceType] !== 'asset') return {};
  return Object.fromEntries(Object.entries(headersOf(paused)).filter(([name]) => !BROWSER_HEADERS.test(name)));
}

/** A script's question whether it may send a GET or a POST. Whether it may read the answer is still for the site to say. */
export function preflightAnswer(paused: PausedRequest): Answer | undefined {
  const asked = headersOf(paused);
  if (paused.request.method !== 'OPTIONS' || !/^(GET|POST)$/.test(asked['access-control-request-method'] ?? ''))
    return undefined;
  const headers = {
    ...readableBy(asked.origin),
    'access-control-allow-headers': asked['access-control-request-headers'] ?? '',
  };
  return { status: 204, headers, body: Buffer.alloc(0) };
}

const readableBy = (origin: string | undefined): Record<string, string> =>
  origin ? { 'access-control-allow-origin': origin, 'access-control-allow-credentials': 'true' } : {};

/** The parameters of `Fetch.fulfillRequest`. */
export function fulfilment(paused: PausedRequest, { status, headers, body }: Answer): object {
  const use = USES[paused.resourceType];
  const kept = Object.fromEntries(Object.entries(headers).filter(([name]) => !DROPPED_HEADERS.test(name)));
  if (use === 'frame') Object.assign(kept, { 'content-security-policy': SANDBOX, link: '' });
  if (use === 'script' || use === 'style' || use === 'font') {
    // The crawl asks for these once, on behalf of no origin, so the site had no occasion to allow this one.
    Object.assign(kept, readableBy(headersOf(paused).origin));
    if (status === 200) kept['cache-control'] = 'max-age=86400';
  }
  const lines = Object.entries(kept).map(([name, value]) => `${name}: ${value.replace(/[\0\r\n]/g, ' ')}`);
  return {
    requestId: paused.requestId,
    responseCode: status,
    // Pages show this phrase, and the browser refuses an unusual status without one.
    responsePhrase: STATUS_CODES[status] ?? 'Unknown',
    binaryResponseHeaders: Buffer.from(lines.join('\0')).toString('base64'),
    body: body.toString('base64'),
  };
}

import type { Failure } from '../../../app/reasons.ts';
import { type Address, toAddress } from '../../../app/rules/url-key.ts';
import type { Client, Reply } from '../fetch/client.ts';

type RequestOptions = Parameters<Client['request']>[1];
export type Followed = { url: Address } & ({ reply: Reply } | { failure: Failure });

const REDIRECTS = new Set([301, 302, 303, 307, 308]);
export const MOST_REDIRECTS = 20;

export const isRedirect = (reply: Reply): boolean => REDIRECTS.has(reply.status) && 'location' in reply.headers;

/** Where a page's Refresh header sends a browser at once. A saved file has no header to do that. */
export function refreshTarget({ status, headers }: Reply, from: Address): Address | undefined {
  if (!headers.refresh || status !== 200 || !headers['content-type']?.includes('html')) return undefined;
  const target = /^\s*0(?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)/i.exec(headers.refresh)?.[1];
  return target ? toAddress(target, from) : undefined;
}

/** Some media servers answer 206 unasked, with a range that is the whole file. */
export function isWholeRange({ headers }: Reply): boolean {
  const [, last, size] = /^bytes 0-(\d+)\/(\d+)$/.exec(headers['content-range'] ?? '') ?? [];
  return Number(last) + 1 === Number(size) && headers['content-length'] === size;
}

/** Fetches something that is not itself copied, such as robots.txt or a sitemap, through its redirects. */
export async function fetchFollowing(client: Client, first: Address, options: RequestOptions = {}): Promise<Followed> {
  let url = first;
  for (let hop = 0; hop <= MOST_REDIRECTS; hop++) {
    // Only the address that the user typed is trusted to be private; where it leads is the site's word.
    const reply = await client.request(url, { ...options, start: options.start && hop === 0 });
    if ('failure' in reply) return { url, failure: reply.failure };
    if (!isRedirect(reply)) return { url, reply };
    reply.cancel();
    const next = toAddress(reply.headers.location ?? '', url);
    if (!next) return { url, failure: { reason: 'bad-redirect', status: reply.status } };
    url = next;
  }
  return { url, failure: { reason: 'redirect-loop' } };
}

/** Reads until the body ends or `limit` bytes are in hand. Rejects as `Reply.read` does. */
export async function readUpTo(reply: Reply, limit: number): Promise<{ bytes: Buffer; ended: boolean }> {
  const chunks: Buffer[] = [];
  let length = 0;
  let ended = false;
  while (length < limit && !ended) {
    const chunk = await reply.read();
    if (chunk) {
      chunks.push(chunk);
      length += chunk.length;
    } else ended = true;
  }
  return { bytes: chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks, length), ended };
}

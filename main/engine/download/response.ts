import type { Failure } from '../../../app/reasons.ts';
import type { Address } from '../../../app/rules/url-key.ts';
import type { Client, Reply, RequestOptions } from '../fetch/client.ts';

/** An answer whose body is still to be read or cancelled. */
export type SiteResponse = Reply & {
  /** The address that answered. */
  url: Address;
  /** When it was given, in ms since 1970. */
  date: number;
  /** Where a redirect leads. */
  location?: Address;
};

export type SourceRequest = RequestOptions & { url: Address };

/** Where responses come from. It makes one hop, and knows nothing of robots.txt, pace or retries. */
export interface ResponseSource {
  get(request: SourceRequest): Promise<(Reply & { date: number }) | { failure: Failure }>;
  /** Present on the network. Any other source has no site to be considerate of. */
  client?: Pick<Client, 'warm' | 'multiplexes' | 'holdsSession' | 'holdsCredentials'>;
}

export const networkSource = (client: Client): ResponseSource => ({
  client,
  async get(request) {
    const reply = await client.request(request.url, request);
    return 'failure' in reply ? reply : Object.assign(reply, { date: Date.now() });
  },
});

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

export async function* chunksOf(reply: Reply): AsyncGenerator<Buffer> {
  for (let chunk = await reply.read(); chunk; chunk = await reply.read()) yield chunk;
}

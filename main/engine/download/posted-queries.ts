/**
 * A GraphQL query only reads, though it is sent by POST. Each gets an address of its own, the endpoint's with the body
 * packed into one more key, and is then an ordinary file of the copy. The key is never sent to the site.
 */
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { POST_KEY as KEY } from '../../../app/hash-routes.ts';

const POSTED = new RegExp(`[?&]${KEY}=([\\w-]*)$`);
const LARGEST_BODY = 256 * 1024;
const FIELDS = new Set(['query', 'operationName', 'variables', 'extensions']);
const TOKENS = /"""(?:\\"""|(?!""")[\s\S])*"""|"(?:\\.|[^"\\\n\r])*"|#[^\n\r]*|[\s,\ufeff]+|\w+|[\s\S]/g;

/** Whether a GraphQL document has a query, and no definitions but queries and fragments. */
export function isQuery(document: string): boolean {
  let [depth, queries, isBetweenDefinitions] = [0, 0, true];
  for (const [token] of document.matchAll(TOKENS)) {
    if (/^[#\s,\ufeff]/.test(token)) continue;
    // An unfinished string, which a server might end elsewhere than here.
    if (token === '"') return false;
    if (isBetweenDefinitions && !/^(query|fragment|\{)$/.test(token)) return false;
    if (isBetweenDefinitions && token !== 'fragment') queries++;
    if (token === '{' || token === '(') depth++;
    if (token === '}' || token === ')') depth--;
    if (depth < 0) return false;
    isBetweenDefinitions = token === '}' && depth === 0;
  }
  return queries > 0 && isBetweenDefinitions;
}

/** The body as it would be sent on, if all that it holds is queries. One that is named only by a hash could be anything. */
function readOnlyBody(body: string): string | undefined {
  try {
    const parsed: unknown = body.length <= LARGEST_BODY && JSON.parse(body);
    const operations = [parsed].flat() as { query?: unknown }[];
    const reads = (operation: { query?: unknown }): boolean =>
      Object.keys(operation).every((field) => FIELDS.has(field)) &&
      typeof operation.query === 'string' &&
      isQuery(operation.query);
    return operations.length > 0 && operations.every(reads) ? JSON.stringify(parsed) : undefined;
  } catch {
    return undefined;
  }
}

/** Whether an address itself asks a GraphQL server for anything but a query, which some would carry out on a GET too. */
export const namesMutation = (url: string): boolean => {
  const document = URL.parse(url)?.searchParams.get('query') ?? '';
  return /\b(mutation|subscription)\b[^{]*\{/.test(document) && !isQuery(document);
};

/** The address for a POST, or undefined if it might change something. */
export function postedAddress(endpoint: string, body: string): string | undefined {
  const query = readOnlyBody(body);
  // A server may prefer an operation that the address names to the one in the body.
  if (!query || /[?&](query|documentId|extensions|id)=/.test(endpoint)) return undefined;
  return `${endpoint}${endpoint.includes('?') ? '&' : '?'}${KEY}=${deflateRawSync(query).toString('base64url')}`;
}

/** The POST that an address stands for. It is judged again, since a page could link to such an address. */
export function postedQuery<Text extends string>(address: Text): { url: Text; body: string } | undefined {
  const packed = address.includes(KEY) ? POSTED.exec(address)?.[1] : undefined;
  if (packed === undefined) return undefined;
  try {
    const url = address.replace(POSTED, '') as Text;
    const body = inflateRawSync(Buffer.from(packed, 'base64url'), { maxOutputLength: 4 * LARGEST_BODY }).toString();
    return postedAddress(url, body) ? { url, body: readOnlyBody(body) as string } : undefined;
  } catch {
    return undefined;
  }
}

import { type Piece, piecePath } from '../format.ts';
import { fileAddress, find, noteMissed, original } from './addresses.ts';
import { bytesOf, load } from './pieces.ts';
import { type Answer, notFound, type Question } from './requests.ts';

const nativeFetch = window.fetch.bind(window);

function canonical(body: string): string {
  try {
    return JSON.stringify(JSON.parse(body));
  } catch {
    return body;
  }
}

async function wholeAnswer({ url, method, body }: Question): Promise<Answer | undefined> {
  if (!/^(GET|HEAD|POST)$/.test(method)) return undefined;
  // A static file is the same whatever its query. An API's second page is not its first.
  const exact = !/\.(?!php|aspx?|jsp|cgi)\w+$/.test(original(url)?.pathname ?? '');
  const entry = await find(url, { body: body === undefined ? undefined : canonical(body), exact });
  if (!entry) return undefined;
  const piece = await load<Piece>(piecePath(entry[2]));
  if (piece) return { url: piece.url, status: 200, headers: piece.headers, body: bytesOf(piece) };
  // No script was seen to read this file, so it has no piece. A server can still send it.
  const response = location.protocol === 'file:' ? undefined : await nativeFetch(fileAddress(entry[2]));
  const headers = { 'content-type': response?.headers.get('content-type') ?? '' };
  return (
    response && { url: entry[1], status: response.status, headers, body: new Uint8Array(await response.arrayBuffer()) }
  );
}

/** What the site said when it was copied, or else 404. */
export async function answer(question: Question): Promise<Answer> {
  const found = await wholeAnswer(question);
  if (!found) {
    if (!question.isPrefetch) noteMissed(question.url, question.method === 'GET' ? 'asset' : 'other');
    return notFound(original(question.url)?.href ?? '');
  }
  const [, first, last] = /^bytes=(\d+)-(\d*)$/.exec(question.range ?? '') ?? [];
  if (first === undefined) return found;
  const body = found.body.slice(Number(first), last ? Number(last) + 1 : undefined);
  const range = `bytes ${first}-${Number(first) + body.length - 1}/${found.body.length}`;
  return { ...found, status: 206, headers: { ...found.headers, 'content-range': range }, body };
}

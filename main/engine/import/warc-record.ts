import { type Capture, type Extent, type Finding, headersIn } from './capture.ts';

/** A record's own fields and the response's headers both lie within this. */
export const HEAD_BYTES = 256 * 1024;

const KNOWN_TYPE = /^(?:warcinfo|response|resource|request|metadata|revisit|conversion|continuation)$/i;

export interface RecordHead {
  fields: Record<string, string>;
  /** Where the block begins and ends, from the start of the record. */
  blockAt: number;
  end: number;
}

/** Where the empty line after some headers ends. Careless writers leave out the carriage returns. */
function endOfHeaders(bytes: Buffer, from: number): number | undefined {
  for (let at = bytes.indexOf(10, from); at >= 0; at = bytes.indexOf(10, at + 1)) {
    if (bytes[at + 1] === 10) return at + 2;
    if (bytes[at + 1] === 13 && bytes[at + 2] === 10) return at + 3;
  }
  return undefined;
}

/** Undefined unless `bytes` open with a record. */
export function recordHeadOf(bytes: Buffer): RecordHead | undefined {
  const blockAt = bytes.toString('latin1', 0, 5) === 'WARC/' && endOfHeaders(bytes.subarray(0, HEAD_BYTES), 0);
  const fields = blockAt ? headersIn(bytes.toString('utf8', 0, blockAt)) : {};
  const length = fields['content-length'] ?? '';
  const isAnswer = /^(?:response|revisit)$/.test(fields['warc-type'] ?? '');
  if (!KNOWN_TYPE.test(fields['warc-type'] ?? '') || (isAnswer && !fields['warc-target-uri']?.includes(':')))
    return undefined;
  return blockAt && /^\d{1,15}$/.test(length) ? { fields, blockAt, end: blockAt + Number(length) } : undefined;
}

/** wget writes addresses as the first standard's grammar had them. */
const bare = (address = ''): string => address.replace(/^<(.*)>$/, '$1');

/** What a record says of an address. `bytes` are its opening, and `extentOf` places a part of it in the file. */
export function findingOf(
  bytes: Buffer,
  { fields, blockAt, end }: RecordHead,
  extentOf: (from: number, to: number) => Extent,
  fault = fields['warc-truncated'] || fields['warc-segment-number']
    ? 'the archive holds only its beginning'
    : undefined,
): Finding | undefined {
  const [type, url] = [fields['warc-type']?.toLowerCase(), bare(fields['warc-target-uri'])];
  if (!/^https?:\/\//i.test(url)) return undefined;
  const ids = [fields['warc-record-id'], fields['warc-concurrent-to']].filter((id) => id !== undefined);
  const block = bytes.subarray(blockAt, Math.min(end, HEAD_BYTES));
  if (type === 'request')
    return block.length === 0 || block.toString('latin1', 0, 4) === 'GET ' ? undefined : { notGet: ids };

  const date = Date.parse(fields['warc-date'] ?? '') || Date.now();
  const known = { url, date, ids, fault, digest: fields['warc-payload-digest']?.toLowerCase() };
  if (type === 'resource') {
    const headers = { 'content-type': fields['content-type'] ?? '' };
    return { capture: { ...known, status: 200, headers, body: extentOf(blockAt, end) } };
  }
  if (type !== 'response' && type !== 'revisit') return undefined;

  const headLength = endOfHeaders(block, 0) ?? block.length;
  const head = block.toString('latin1', 0, headLength);
  const status = Number(/^HTTP\/\S+ +(\d{3})/.exec(head)?.[1] ?? 0);
  const capture: Capture = { ...known, status, headers: headersIn(head) };
  if (type === 'response')
    return status ? { capture: { ...capture, body: extentOf(blockAt + headLength, end) } } : undefined;
  const repeats = bare(fields['warc-refers-to-target-uri']) || url;
  // Sitefold's own mark of an address that shares another's file.
  if (fields['sitefold-folded']) return { capture: { url, date, status: 302, headers: { location: repeats } } };
  return { capture: { ...capture, repeats } };
}

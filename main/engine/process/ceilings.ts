import type { Settings } from '../../../app/project.ts';
import type { Failure } from '../../../app/reasons.ts';
import { isPageType, isTextType } from '../../../app/rules/type-names.ts';
import type { Ceiling } from '../download/body.ts';
import type { Reply } from '../fetch/client.ts';

const MIB = 2 ** 20;
/** A document has to fit in memory to be scanned. */
export const LARGEST_DOCUMENT = 64 * MIB;
/** For bodies whose decoded size is not declared: endless streams and compression bombs. */
const LARGEST_UNDECLARED_TEXT = 256 * MIB;
const LARGEST_UNDECLARED = 1024 * MIB;
const LONGEST_UNDECLARED_MS = 10 * 60_000;
const LIVE_STREAM = /^(text\/event-stream|multipart\/x-mixed-replace)/i;

const tooLarge = (detail?: string): Failure => ({ reason: 'file-too-large', detail });

export const NO_CEILING: Ceiling = { bytes: Number.POSITIVE_INFINITY, failure: tooLarge() };

/** Judged on headers alone, as a live stream may never send enough bytes to tell its type by. */
export function liveStreamIn({ headers }: Reply): Failure | undefined {
  const isLive = LIVE_STREAM.test(headers['content-type'] ?? '') || 'icy-name' in headers || 'icy-br' in headers;
  return isLive && !('content-length' in headers) ? tooLarge('It is a live stream.') : undefined;
}

/** How much of one body is read before it is given up. */
export function ceilingFor(
  { maxFileSize, maxSize }: Settings,
  { headers, encoded }: Reply,
  type: string,
  room?: Ceiling,
): Ceiling {
  const ceilings = room ? [room] : [NO_CEILING];
  const isDeclared = 'content-length' in headers;
  if (maxSize !== null) ceilings.push({ bytes: maxSize, failure: { reason: 'size-limit' } });
  if (isPageType(type) || type === 'text/css') {
    ceilings.push({
      bytes: LARGEST_DOCUMENT,
      failure: tooLarge('Links cannot be mended in a document of more than 64 MiB.'),
    });
  }
  if (maxFileSize !== null) ceilings.push({ bytes: maxFileSize, failure: tooLarge() });
  else if (encoded || !isDeclared) {
    const bytes = isTextType(type) ? LARGEST_UNDECLARED_TEXT : LARGEST_UNDECLARED;
    ceilings.push({ bytes, failure: tooLarge(`It declared no size, and ran past ${bytes / MIB} MiB or 10 minutes.`) });
  }
  const lowest = ceilings.reduce((a, b) => (b.bytes < a.bytes ? b : a));
  return isDeclared ? lowest : { ...lowest, deadline: Date.now() + LONGEST_UNDECLARED_MS };
}

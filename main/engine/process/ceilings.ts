import type { Settings } from '../../../app/project.ts';
import type { Failure } from '../../../app/reasons.ts';
import { isPageType } from '../../../app/rules/type-names.ts';
import type { Ceiling } from '../download/body.ts';
import type { Reply } from '../fetch/client.ts';

const MIB = 2 ** 20;
/** A document has to fit in memory to be scanned, and in one string however high the limit is set. */
const LARGEST_DOCUMENT = { unasked: 64 * MIB, ever: 500 * MIB };
/** For bodies whose decoded size is not declared: endless streams and compression bombs. */
const LARGEST_UNDECLARED = 4096 * MIB;
const MOST_UNDECLARED_MINUTES = 120;
const LIVE_STREAM = /^(text\/event-stream|multipart\/x-mixed-replace)/i;

export const NO_CEILING: Ceiling = { bytes: Number.POSITIVE_INFINITY, failure: { reason: 'file-too-large' } };

/** What meets a limit that the user did not set is a gap. */
export const isBuiltIn = ({ reason }: Failure): boolean => reason === 'past-size-limit' || reason === 'past-time-limit';

const builtIn = (bytes: number, kind: string): Ceiling => ({
  bytes,
  failure: { reason: 'past-size-limit', detail: `${Math.round(bytes / MIB)} MiB for ${kind}` },
});

export const largestDocument = ({ maxFileSize }: Settings): number =>
  Math.min(Math.max(LARGEST_DOCUMENT.unasked, maxFileSize ?? 0), LARGEST_DOCUMENT.ever);

/** Judged on headers alone, as a live stream may never send enough bytes to tell its type by. */
export function liveStreamIn({ headers }: Reply): Failure | undefined {
  const isLive = LIVE_STREAM.test(headers['content-type'] ?? '') || 'icy-name' in headers || 'icy-br' in headers;
  return isLive && !('content-length' in headers) ? { reason: 'live-stream' } : undefined;
}

/** How much of one body is read before it is given up. */
export function ceilingFor(settings: Settings, { headers, encoded }: Reply, type: string, room = NO_CEILING): Ceiling {
  const { maxFileSize, maxSize, maxFileMinutes } = settings;
  const ceilings = [room];
  const isDeclared = 'content-length' in headers;
  if (maxSize !== null) ceilings.push({ bytes: maxSize, failure: { reason: 'size-limit' } });
  if (maxFileSize !== null) ceilings.push({ ...NO_CEILING, bytes: maxFileSize });
  else if (encoded || !isDeclared) ceilings.push(builtIn(LARGEST_UNDECLARED, 'one that declares no size'));
  if (isPageType(type) || type === 'text/css')
    ceilings.push(builtIn(largestDocument(settings), 'a page or a stylesheet'));
  const lowest = ceilings.reduce((a, b) => (b.bytes < a.bytes ? b : a));
  return isDeclared
    ? lowest
    : { ...lowest, deadline: Date.now() + (maxFileMinutes ?? MOST_UNDECLARED_MINUTES) * 60_000 };
}

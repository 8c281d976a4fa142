import type { Failure } from '../../../app/reasons.ts';
import { isPageType, isTextType } from '../../../app/rules/type-names.ts';
import type { Reply } from '../fetch/client.ts';
import { guessPath } from '../mirror/names.ts';
import type { AddressRow } from '../store/rows.ts';
import type { Workspace } from '../workspace.ts';
import type { Ceiling } from './download.ts';

const MIB = 2 ** 20;
/** A document has to fit in memory to be scanned. */
export const LARGEST_DOCUMENT = 64 * MIB;
/** For bodies whose decoded size is not declared: endless streams and compression bombs. */
const LARGEST_UNDECLARED_TEXT = 256 * MIB;
const LARGEST_UNDECLARED = 1024 * MIB;
const LONGEST_UNDECLARED_MS = 10 * 60_000;
const LIVE_STREAM = /^(text\/event-stream|multipart\/x-mixed-replace)/i;

const tooLarge = (detail?: string): Failure => ({ reason: 'file-too-large', detail });

/** Judged on headers alone, as a live stream may never send enough bytes to tell its type by. */
export function liveStreamIn({ headers }: Reply): Failure | undefined {
  const isLive = LIVE_STREAM.test(headers['content-type'] ?? '') || 'icy-name' in headers || 'icy-br' in headers;
  return isLive && !('content-length' in headers) ? tooLarge('It is a live stream.') : undefined;
}

/** The user's limits on a whole copy. They never touch what is already saved. */
export class Limits {
  readonly #workspace: Workspace;
  /** Once a page has not fitted, the rest are not downloaded just to find that out again. */
  #isFull = false;

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  /** Before a request, by the look of the address; after it, by the `file` that came. */
  exceededBy(row: AddressRow, file?: { type: string; size: number }): Failure | undefined {
    const { store, settings } = this.#workspace;
    const { maxPages, maxSize } = settings;
    if ((maxPages === null && maxSize === null) || row.state === 'saved' || row.override === 'include')
      return undefined;
    const { pages, bytes } = store.counts();
    const isPage = row.use === 'page' && (file ? isPageType(file.type) : guessPath(row.key, row.use).endsWith('.html'));
    if (isPage && maxPages !== null && pages >= maxPages) return { reason: 'page-limit' };
    if (maxSize === null) return undefined;
    const fits = bytes + (file?.size ?? 1) <= maxSize;
    this.#isFull ||= isPage && !fits;
    return !fits || (this.#isFull && row.use === 'page') ? { reason: 'size-limit' } : undefined;
  }

  /** How much of one body is read before it is given up. */
  ceilingFor(row: AddressRow, { headers, encoded }: Reply, type: string): Ceiling {
    const { maxFileSize, maxSize } = this.#workspace.settings;
    const ceilings: Ceiling[] = [{ bytes: Number.POSITIVE_INFINITY, failure: tooLarge() }];
    if (row.override === 'include') return ceilings[0] as Ceiling;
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
      ceilings.push({
        bytes,
        failure: tooLarge(`It declared no size, and ran past ${bytes / MIB} MiB or 10 minutes.`),
      });
    }
    const lowest = ceilings.reduce((a, b) => (b.bytes < a.bytes ? b : a));
    return isDeclared ? lowest : { ...lowest, deadline: Date.now() + LONGEST_UNDECLARED_MS };
  }
}

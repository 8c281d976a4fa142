import type { Failure } from '../../../app/reasons.ts';
import { extensionOf } from '../../../app/rules/file-types.ts';
import { holds, LARGE_FILES_DECISION } from '../../../app/rules/learned.ts';
import { partsOf } from '../../../app/rules/spelling.ts';
import { isPageType } from '../../../app/rules/type-names.ts';
import type { Address } from '../../../app/rules/url-key.ts';
import type { Ceiling } from '../download/body.ts';
import { guessPath } from '../mirror/names.ts';
import type { AddressRow } from '../store/rows.ts';
import type { Admitting } from './admission.ts';

/** What the files that pages link to on other hosts may take, until the user has been asked. */
const MOST_BYTES_ELSEWHERE = 2 ** 30;
/** Once this many files with one extension have not fitted, the rest are not requested just to find that out again. */
const MOST_MISFITS = 2;
const TOO_MUCH_ELSEWHERE = { reason: 'too-much-elsewhere', rule: LARGE_FILES_DECISION } as const;

const looksLikeAPage = ({ key, use }: AddressRow): boolean => use === 'page' && guessPath(key, use).endsWith('.html');
const kindOf = ({ key }: AddressRow): string => extensionOf(partsOf(key).path);

/** The limits on a whole copy. They never touch what is already saved. */
export class Limits {
  /** A page has not fitted. */
  #isFull = false;
  readonly #misfits = new Map<string, number>();
  #bytesElsewhere?: number;

  constructor(private readonly copy: Admitting) {}

  /** False while the pages on their way may be the last that the limit allows. */
  get hasRoom(): boolean {
    const { maxPages } = this.copy.rules.settings;
    const left = maxPages === null ? 0 : maxPages - this.#pages();
    return left <= 0 || left > this.copy.admission.underWay.size;
  }

  /** Before a request, by the look of the address; after it, by the `file` that came. */
  exceededBy(row: AddressRow, file?: { type: string; size: number }): Failure | undefined {
    const { maxPages, maxSize } = this.copy.rules.settings;
    if (row.state === 'saved' || row.override === 'include') return undefined;
    const ceiling = this.ceilingFor(row);
    if (maxPages === null && !ceiling) return undefined;
    const isPage = file ? row.use === 'page' && isPageType(file.type) : looksLikeAPage(row);
    if (isPage && maxPages !== null && this.#pages() >= maxPages) return { reason: 'page-limit' };
    if (ceiling && (file?.size ?? 1) > ceiling.bytes) return ceiling.failure;
    const isHopeless = (this.#isFull && row.use === 'page') || (this.#misfits.get(kindOf(row)) ?? 0) >= MOST_MISFITS;
    return maxSize !== null && !file && isHopeless ? { reason: 'size-limit' } : undefined;
  }

  /** How large this row's file may be, so that a larger one is given up at once. */
  ceilingFor(row: AddressRow): Ceiling | undefined {
    const { store, rules } = this.copy;
    const { maxSize, included } = rules.settings;
    if (row.state === 'saved' || row.override === 'include') return undefined;
    const own: Ceiling | undefined =
      maxSize === null
        ? undefined
        : { bytes: maxSize - store.ledger.counts().bytes, failure: { reason: 'size-limit' } };
    if (!this.#isElsewhere(row) || !holds({ included }, LARGE_FILES_DECISION)) return own;
    this.#bytesElsewhere ??= store.files
      .linkedBytes()
      .reduce((sum, { origin, bytes }) => (rules.isHome(`${origin}/` as Address) ? sum : sum + bytes), 0);
    const bytes = MOST_BYTES_ELSEWHERE - this.#bytesElsewhere;
    return own && own.bytes < bytes ? own : { bytes, failure: TOO_MUCH_ELSEWHERE };
  }

  /** Takes each row once its outcome is written. */
  observe(row: AddressRow): void {
    const { state, reason, bytes } = row;
    if (state === 'saved' && this.#bytesElsewhere !== undefined && this.#isElsewhere(row))
      this.#bytesElsewhere += bytes;
    if (reason === 'too-much-elsewhere')
      this.copy.store.cards.raise({ id: LARGE_FILES_DECISION, kind: 'large-linked-files', url: row.url });
    else if (reason === 'size-limit' && looksLikeAPage(row)) this.#isFull = true;
    else if (reason === 'size-limit') this.#misfits.set(kindOf(row), (this.#misfits.get(kindOf(row)) ?? 0) + 1);
  }

  /** A job for documents alone saves no page, and still reads them. */
  #pages(): number {
    const { store, rules } = this.copy;
    const readsMore = rules.settings.allowTypes.length > 0 || rules.filters.needsResponse;
    return readsMore ? store.ledger.pagesRead() : store.ledger.counts().pages;
  }

  #isElsewhere({ use, source, url, origin }: AddressRow): boolean {
    if (this.copy.rules.roots[0]?.startsWith(`${origin}/`)) return false;
    return (
      (use === 'page' ? source !== 'start' : use === 'asset' && source === 'redirect') && !this.copy.rules.isHome(url)
    );
  }
}

import type { Failure } from '../../../app/reasons.ts';
import { isPageType } from '../../../app/rules/type-names.ts';
import { guessPath } from '../mirror/names.ts';
import type { AddressRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import type { Rules } from './rules.ts';

/** The user's limits on a whole copy. They never touch what is already saved. */
export class Limits {
  /** Once a page has not fitted, the rest are not downloaded just to find that out again. */
  #isFull = false;

  constructor(
    private readonly ledger: Store['ledger'],
    private readonly rules: Rules,
  ) {}

  /** Before a request, by the look of the address; after it, by the `file` that came. */
  exceededBy(row: AddressRow, file?: { type: string; size: number }): Failure | undefined {
    const { maxPages, maxSize } = this.rules.settings;
    if ((maxPages === null && maxSize === null) || row.state === 'saved' || row.override === 'include')
      return undefined;
    const { pages, bytes } = this.ledger.counts();
    const isPage = row.use === 'page' && (file ? isPageType(file.type) : guessPath(row.key, row.use).endsWith('.html'));
    if (isPage && maxPages !== null && pages >= maxPages) return { reason: 'page-limit' };
    if (maxSize === null) return undefined;
    const fits = bytes + (file?.size ?? 1) <= maxSize;
    this.#isFull ||= isPage && !fits;
    return !fits || (this.#isFull && row.use === 'page') ? { reason: 'size-limit' } : undefined;
  }
}

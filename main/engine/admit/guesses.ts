import { type Address, toAddress } from '../../../app/rules/url-key.ts';
import type { Scan } from '../links/scan.ts';
import type { Addresses } from '../store/addresses.ts';
import { type AddressRow, answeredAt, originOf } from '../store/rows.ts';
import type { Admission } from './admission.ts';
import type { Rules } from './rules.ts';

const MOST_GUESSES = 1000;

/** Tries the files that a site's own scripts seem to name. */
export class Guesses {
  readonly #tried = new Set<Address>();

  constructor(
    private readonly addresses: Addresses,
    private readonly rules: Rules,
    private readonly admission: Admission,
  ) {}

  tryThose(row: AddressRow, { references }: Scan, base: Address): void {
    const { addresses, rules, admission } = this;
    const guesses = references.filter(({ kind }) => kind === 'guess');
    if (guesses.length === 0 || this.#tried.size >= MOST_GUESSES) return;
    // A script's names mean something beside the script, or beside the page that runs it.
    const page = addresses.pageBehind(row);
    if (!page || originOf(answeredAt(page)) !== originOf(answeredAt(row))) return;
    if (page.use !== 'page' && !rules.scope.contains(page.url)) return;
    for (const { value, use } of guesses) {
      for (const from of page === row ? [base] : [base, answeredAt(page)]) {
        const url = toAddress(value.replace(/\?.*/s, ''), from);
        if (!url || originOf(url) !== originOf(from) || this.#tried.has(url) || this.#tried.size >= MOST_GUESSES)
          continue;
        // A menu names many pages that links lead to anyway, and those cost no request.
        if (!addresses.leader(rules.keys.keyOf(url))) this.#tried.add(url);
        admission.link(url, use, 'guess', row);
      }
    }
  }
}

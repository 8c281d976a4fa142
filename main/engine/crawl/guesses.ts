import { type Address, toAddress } from '../../../app/rules/url-key.ts';
import type { Scan } from '../links/scan.ts';
import { answeredAt, originOf } from '../store/addresses.ts';
import type { AddressRow } from '../store/rows.ts';
import type { Workspace } from '../workspace.ts';

const MOST_GUESSES = 1000;

/** Tries the files that a site's own scripts seem to name. */
export class Guesses {
  readonly #workspace: Workspace;
  readonly #tried = new Set<Address>();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  tryThose(row: AddressRow, { references }: Scan, base: Address): void {
    const { store, admission, keys } = this.#workspace;
    const guesses = references.filter(({ kind }) => kind === 'guess');
    if (guesses.length === 0 || this.#tried.size >= MOST_GUESSES) return;
    // A script's names mean something beside the script, or beside the page that runs it.
    let page: AddressRow | undefined = row;
    for (let hop = 0; page && page.type !== 'text/html' && hop < 8; hop++) page = store.address(page.referrer ?? 0);
    const isOwn =
      page &&
      originOf(answeredAt(page)) === originOf(answeredAt(row)) &&
      (page.use === 'page' || this.#workspace.scope.contains(page.url));
    if (!page || !isOwn) return;
    for (const { value, use } of guesses) {
      for (const from of page === row ? [base] : [base, answeredAt(page)]) {
        const url = toAddress(value.replace(/\?.*/s, ''), from);
        if (!url || originOf(url) !== originOf(from) || this.#tried.has(url) || this.#tried.size >= MOST_GUESSES)
          continue;
        // A menu names many pages that links lead to anyway, and those cost no request.
        if (!store.leader(keys.keyOf(url))) this.#tried.add(url);
        admission.link(url, use, 'guess', row);
      }
    }
  }
}

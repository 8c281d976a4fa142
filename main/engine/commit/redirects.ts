import { typeOfExtension } from '../../../app/rules/file-types.ts';
import { isPageType } from '../../../app/rules/type-names.ts';
import type { Address } from '../../../app/rules/url-key.ts';
import type { Admitting } from '../admit/admission.ts';
import type { Rules } from '../admit/rules.ts';
import type { Starts } from '../admit/starts.ts';
import { type Failed, MOST_REDIRECTS } from '../download/downloader.ts';
import type { Redirected } from '../process/outcome.ts';
import { LONGEST_CHAIN } from '../store/addresses.ts';
import { type AddressRow, answeredAt, type Sighting } from '../store/rows.ts';
import { captureRedirect, factsOfRedirect } from './capture.ts';
import type { Rechecks } from './recheck.ts';

/** A row to ask for at once, under `url` if that is not its own address. */
export interface Next {
  row: AddressRow;
  url?: Address;
  /** Even if it is out already. */
  again?: boolean;
}

/** How often an address is asked again after a redirect that came back to it. */
export const MOST_BOUNCES = 2;

/** A link to `report.pdf` that redirects to a file server means that file, wherever it is kept. */
function namesADownload(url: Address): boolean {
  const type = typeOfExtension(/\.(\w+)$/.exec(new URL(url).pathname)?.[1]?.toLowerCase() ?? '');
  return type !== undefined && !isPageType(type);
}

export function sightingOfTarget({ scope }: Rules, row: AddressRow, to: Address): Sighting {
  // An update does not follow a start address to wherever the name has been sold or parked.
  const staysStart = row.source === 'start' && row.state !== 'saved' && row.state !== 'redirected';
  const isDownload =
    row.use === 'page' && !staysStart && !scope.contains(to) && (namesADownload(row.url) || namesADownload(to));
  const source = staysStart ? 'start' : row.source === 'guess' ? 'guess' : 'redirect';
  return { use: isDownload ? 'asset' : row.use, source, referrer: row.id, depth: row.depth, hops: row.hops + 1 };
}

/** Each hop of a redirect to another key is a row of its own. */
export class Redirects {
  /** For each row, how often a redirect has come back to it. */
  readonly #bounces = new Map<number, number>();

  constructor(
    private readonly parts: Admitting & { starts: Starts },
    private readonly rechecks: Rechecks,
  ) {}

  commit(row: AddressRow, redirect: Redirected): Next[] | Failed {
    const { store, rules, admission, starts } = this.parts;
    const { url, to, status } = redirect;
    const fail = (reason: 'redirect-loop'): Failed => ({ kind: 'failed', url, failure: { reason, status } });
    if (row.hops >= MOST_REDIRECTS * (row.use === 'page' ? 1 : 2)) return fail('redirect-loop');

    const sighting = sightingOfTarget(rules, row, to);
    const target = admission.admit(to, sighting);
    if (target.override === 'bounce' && target.state === 'redirected') {
      return this.#mayBounce(row) ? [{ row, again: true }] : fail('redirect-loop');
    }
    const first = this.#cycleThrough(target, row);
    // The site has turned its redirect around, which the other end will show when its turn comes.
    const isTurned = first?.state === 'redirected' && row.state === 'saved';
    if (first && !isTurned)
      return this.#mayBounce(first) ? this.#comeBack(row, first, redirect) : fail('redirect-loop');

    this.#record(row, target, redirect);
    const next = store.addresses.destination(target);
    if (sighting.source === 'start' && next.state === 'saved' && !next.queued) starts.answered(next, answeredAt(next));
    return next.queued ? [{ row: next }] : [];
  }

  #mayBounce({ id }: AddressRow): boolean {
    const count = (this.#bounces.get(id) ?? 0) + 1;
    this.#bounces.set(id, count);
    return count <= MOST_BOUNCES;
  }

  /** The first row that a redirect to `target` passes through, if it comes back to `row`. */
  #cycleThrough(target: AddressRow, row: AddressRow): AddressRow | undefined {
    const { addresses } = this.parts.store;
    let first: AddressRow | undefined;
    for (let [at, steps] = [target as AddressRow | undefined, 0]; at && steps < LONGEST_CHAIN; steps++) {
      if (at.id === row.id) return first;
      if (!at.folded) first ??= at;
      at = at.folded ? addresses.leader(at.key) : at.state === 'redirected' ? addresses.byId(at.redirectTo) : undefined;
    }
    return undefined;
  }

  /** `first` led to `row`, which leads back: either a cookie has been set on the way, or it is a loop. */
  #comeBack(row: AddressRow, first: AddressRow, { to, status }: Redirected): Next[] {
    const { addresses, queue } = this.parts.store;
    addresses.markBounce(row, first.id, status);
    // Others that were sent the same way before the cookie was set have not moved either.
    const others = [...addresses.leadingOn('redirected', row.id)].filter(({ id }) => id !== first.id);
    for (const each of [first, ...others]) queue.addAfresh(each);
    return [{ row: first, url: to, again: true }, ...others.map((other) => ({ row: other, again: true }))];
  }

  #record(row: AddressRow, target: AddressRow, redirect: Redirected): void {
    const { store, admission } = this.parts;
    if (row.state === 'saved') return this.rechecks.redirected(row, target, redirect);
    if (row.state === 'redirected' && row.redirectTo === target.id && row.capture) return store.queue.remove(row);
    store.history.willAlter(row);
    store.addresses.markRedirected(
      row,
      target.id,
      captureRedirect(store, row, redirect),
      factsOfRedirect(row, redirect),
    );
    admission.refresh(row);
  }
}

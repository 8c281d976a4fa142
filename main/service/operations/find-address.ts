import { addressProblem, startCandidates } from '../../../app/addresses.ts';
import { Refusal } from '../../../app/errors.ts';
import { routeAddress } from '../../../app/hash-routes.ts';
import type { Settings } from '../../../app/project.ts';
import { type Address, keyMaker, toAddress } from '../../../app/rules/url-key.ts';
import type { AddressRow } from '../../engine/store/rows.ts';
import type { Store } from '../../engine/store/store.ts';
import { firstAddress } from '../setup.ts';

/** What a typed address means in this copy, where a path will do, the `row` that answers for it, and its `own`. */
export function findAddress(
  store: Store,
  settings: Settings,
  typed: string,
): { url: Address; row?: AddressRow; own?: AddressRow } {
  const { keyOf } = keyMaker(settings, store.meta.get('learned'));
  const text = routeAddress(typed) ?? typed;
  const onSite = /^\/(?!\/)/.test(text) && toAddress(text, store.addresses.roots()?.[0] ?? firstAddress(settings));
  const candidates = (onSite ? [onSite] : startCandidates(text)).map((url) => ({
    url,
    row: store.addresses.leader(keyOf(url)),
  }));
  // Typed without a scheme, it means the one that the copy knows its site by.
  const known = [...candidates.map(({ row }) => row?.url), ...(store.addresses.roots() ?? [])];
  const isKnownSite = (url: Address): boolean => known.some((other) => other?.startsWith(`${new URL(url).origin}/`));
  const found =
    candidates.find(({ url, row }) => row?.url === url) ??
    candidates.find(({ url }) => isKnownSite(url)) ??
    candidates.find(({ row }) => row) ??
    candidates[0];
  if (!found) throw new Refusal('bad-input', addressProblem(typed) ?? `"${typed}" is not a web address.`);
  return { url: found.url, row: found.row && store.addresses.destination(found.row), own: found.row };
}

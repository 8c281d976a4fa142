import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { diffArrays } from 'diff';
import type { VersionPair } from '../../../app/history.ts';
import type { DiffPart } from '../../../app/ledger.ts';
import { isPageType } from '../../../app/rules/type-names.ts';
import { blocksOf } from '../compare/own-text.ts';
import type { CaptureRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import { sizeOnDisk } from '../verify/saved-file.ts';
import { versionAt } from './versions.ts';

/** Diffing is quadratic in the changes. A page with more than this is shown as replaced whole. */
const MOST_CHANGED_LINES = 2000;
const LARGEST_PICTURE = 8 * 2 ** 20;

/** The two versions that matter most: the one shown and a held one, else the last change to it. */
function lastChange(store: Store, id: number): (CaptureRow | undefined)[] {
  const { addresses, captures, history } = store;
  const [shown, offer] = [versionAt(store, id), store.offers.of(id)];
  const target = addresses.byId(offer?.redirectTo);
  if (offer?.capture)
    return [shown, target ? versionAt(store, addresses.destination(target).id) : captures.byId(offer.capture)];
  const change = history.changeOf(id);
  const earlier = captures.byId((change?.movedFrom ? history.changeOf(change.movedFrom) : change)?.wasCapture);
  return [earlier, shown];
}

/** How a page's visible text differs between two versions. Empty unless it has both. */
export function pageDiff(store: Store, id: number, versions = lastChange(store, id)): DiffPart[] {
  const [earlier, current] = versions.map((version) => store.captures.sourceOf(version));
  if (!earlier || !current) return [];
  const [before, after] = [blocksOf(earlier), blocksOf(current)];
  const changes = diffArrays(before, after, { maxEditLength: MOST_CHANGED_LINES }) ?? [
    { value: before, added: false, removed: true },
    { value: after, added: true, removed: false },
  ];
  return changes
    .filter(({ value }) => value.length > 0)
    .map(({ value, added, removed }) => ({
      kind: added ? 'added' : removed ? 'removed' : 'same',
      text: value.join('\n'),
    }));
}

/** The versions of `pageDiff`, with what can be shown of a file that is no page. */
export function versionPair(dir: string, store: Store, id: number): VersionPair {
  const versions = lastChange(store, id).filter((version) => version !== undefined);
  const sides = versions.map((version) => {
    const { type, address } = version;
    const { size = 0, file } = store.captures.body(version.body) ?? {};
    const row = store.addresses.byId(address);
    const path = file ?? (row?.capture === version.id ? row.path : null);
    const isShown = /^image\/[\w+.-]+$/.test(type ?? '') && size <= LARGEST_PICTURE;
    const bytes =
      isShown &&
      (store.captures.read(version).body ?? (path && sizeOnDisk(dir, path) === size && readFileSync(join(dir, path))));
    return { type, bytes: size, picture: bytes ? `data:${type};base64,${bytes.toString('base64')}` : undefined };
  });
  return { parts: versions.every(({ type }) => isPageType(type ?? '')) ? pageDiff(store, id, versions) : [], sides };
}

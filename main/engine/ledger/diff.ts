import { diffArrays } from 'diff';
import type { DiffPart } from '../../../app/ledger.ts';
import { blocksOf } from '../compare/own-text.ts';
import type { CaptureRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import { versionAt } from './versions.ts';

/** Diffing is quadratic in the changes. A page with more than this is shown as replaced whole. */
const MOST_CHANGED_LINES = 2000;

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

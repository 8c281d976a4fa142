import { diffArrays } from 'diff';
import type { DiffPart } from '../../../app/ledger.ts';
import { pageText } from '../links/text.ts';
import type { DocumentSource } from '../store/originals.ts';
import type { Store } from '../store/store.ts';

/** Diffing is quadratic in the changes. A page with more than this is shown as replaced whole. */
const MOST_CHANGED_LINES = 2000;

const linesOf = ({ bytes, charset }: DocumentSource): string[] =>
  pageText(bytes, charset).text.split('\n').filter(Boolean);

/** How the last update changed a page's visible text. Empty if there is no earlier version of it. */
export function pageDiff(store: Store, id: number): DiffPart[] {
  const earlier = store.responses.source(id, 'previous_responses');
  const current = store.responses.source(id);
  if (!earlier || !current) return [];
  const before = linesOf(earlier);
  const after = linesOf(current);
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

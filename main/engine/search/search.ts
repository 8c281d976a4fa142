import { Refusal } from '../../../app/errors.ts';
import { liveAddress } from '../../../app/hash-routes.ts';
import type { SearchHit } from '../../../app/ledger.ts';
import { PDF } from '../../../app/rules/type-names.ts';
import { readProject } from '../project.ts';
import { explainFault } from '../store/faults.ts';
import { Store } from '../store/store.ts';
import type { OnProgress } from '../verify/steps.ts';
import { PAGE_BREAK } from './pdf-text.ts';
import { titleOf } from './readable.ts';
import { bestOf, snippetOf } from './snippet.ts';
import { TextIndex } from './text-index.ts';
import { parseQuery } from './words.ts';

const DEFAULT_LIMIT = 20;

/** Calls `use` with an index that is up to date. A damaged index is built anew. */
async function withIndex<Result>(
  dir: string,
  onProgress: OnProgress | undefined,
  use: (index: TextIndex, store: Store) => Result,
): Promise<Result> {
  readProject(dir);
  using store = Store.read(dir);
  const attempt = async (): Promise<Result> => {
    using index = new TextIndex(dir);
    await index.refresh(store, onProgress);
    return use(index, store);
  };
  try {
    return await attempt().catch((error: unknown) => {
      const fault = explainFault(error, dir);
      if (!(fault instanceof Refusal && fault.code === 'project-damaged')) throw error;
      TextIndex.discard(dir);
      return attempt();
    });
  } catch (error) {
    throw explainFault(error, dir);
  }
}

export const refreshIndex = (dir: string, onProgress?: OnProgress): Promise<void> =>
  withIndex(dir, onProgress, () => {});

/** The pages that hold all of `words`, best first. */
export function searchCopy(
  dir: string,
  words: string,
  { limit = DEFAULT_LIMIT, onProgress }: { limit?: number; onProgress?: OnProgress } = {},
): Promise<SearchHit[]> {
  const phrases = parseQuery(words);
  return withIndex(dir, onProgress, (index, store) =>
    (phrases.length > 0 ? index.find(phrases, limit) : []).flatMap((id) => {
      const row = store.addresses.byId(id);
      if (!row?.path) return [];
      const pages = row.type === PDF ? index.text(id).split(PAGE_BREAK) : [index.text(id)];
      const best = row.type === PDF ? bestOf(pages, phrases) : undefined;
      const hit = { url: liveAddress(row.url), path: row.path, title: titleOf(row) };
      return [
        { ...hit, snippet: snippetOf(pages[best ?? 0] ?? '', phrases), ...(best !== undefined && { page: best + 1 }) },
      ];
    }),
  );
}

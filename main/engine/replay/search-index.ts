import { crc32 } from 'node:zlib';
import { isPageType } from '../../../app/rules/type-names.ts';
import { Scratch } from '../export/scratch.ts';
import { SearchPieces } from '../export/search-pieces.ts';
import { titleOf } from '../search/readable.ts';
import { type MaybePage, withTexts } from '../search/texts.ts';
import type { SavedRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import type { DerivedFiles } from './derived-files.ts';
import { SEARCH_PATH } from './format.ts';

const isSearched = ({ type, use }: SavedRow): boolean => isPageType(type) && use === 'page';

function* pagesOf(store: Store): Generator<MaybePage & { row: SavedRow }> {
  for (const row of store.files.all()) if (isSearched(row)) yield { row, page: store.captures.source(row.id) };
}

/** The index that answers a site's search box. It is the one that an export's entry page searches. */
export async function writeSearchIndex(store: Store, files: DerivedFiles, version: string): Promise<void> {
  let sum = crc32(version);
  for (const { stamp } of store.files.readableStamps()) sum = crc32(stamp, sum);
  const stamp = String(sum);
  if (files.keep(SEARCH_PATH, stamp)) return;
  await Scratch.lend(async (scratch) => {
    const search = new SearchPieces(scratch, async (name, script) =>
      files.put(`${SEARCH_PATH}/${name}.js`, stamp, () => `\ufeff${script}`),
    );
    for await (const [{ row }, { text }] of withTexts(pagesOf(store))) await search.add(row.path, titleOf(row), text);
    await search.finish();
  });
}

import { isPageType } from '../../../app/rules/type-names.ts';
import { titleOf } from '../search/readable.ts';
import { type MaybePage, withTexts } from '../search/texts.ts';
import type { SavedRow } from '../store/rows.ts';
import { readSaved, streamSaved, WHOLE_READ_BYTES } from '../verify/saved-file.ts';
import { entryPage } from './entry-page.ts';
import searchScript from './page/main.ts?classic-script';
import { SEARCH_FOLDER } from './page/pieces.ts';
import { Scratch } from './scratch.ts';
import { SearchPieces } from './search-pieces.ts';
import type { ExportedCopy } from './source.ts';
import type { ZipEntry, ZipWriter } from './zip-writer.ts';

/** Types whose bytes are compressed already. */
const PACKED = /^(?:video|audio)\/|^image\/(?:jpeg|png|gif|webp|avif|jxl)|woff|zip|openxml|opendocument|zstd|rar|xz|7z/;

/** Where the files go: a ZIP file or a folder. */
export type Sink = Pick<ZipWriter, 'add' | 'addStream'> & Partial<Pick<ZipWriter, 'addDeflated'>>;

const entryOf = (row: SavedRow): ZipEntry => ({
  name: row.path,
  modified: new Date(row.fetchedAt ?? Date.now()),
  compress: !PACKED.test(row.type ?? ''),
});

/** Yields the files that a reader may search for. Writes all files but the pages that are yet to be deflated. */
async function* writeFiles(
  { dir, store, steps }: ExportedCopy,
  sink: Sink,
): AsyncGenerator<MaybePage & { row: SavedRow }> {
  for (const row of store.files.all()) {
    const isPage = isPageType(row.type);
    const deflate = isPage && sink.addDeflated !== undefined;
    const bytes = isPage || row.bytes <= WHOLE_READ_BYTES ? readSaved(dir, row) : undefined;
    if (!bytes) await sink.addStream(entryOf(row), row.bytes, streamSaved(dir, row, steps.signal));
    else if (!deflate) await sink.add(entryOf(row), bytes);
    if (isPage || row.use === 'page') yield { row, page: isPage && bytes ? { bytes, deflate } : undefined };
    await steps.take();
  }
}

/** Writes the copy's files as they are, and beside them an entry page with its search. */
export function writeSite(source: ExportedCopy, sink: Sink): Promise<void> {
  const now = new Date();
  const addText = (name: string, text: string): Promise<void> =>
    sink.add({ name, modified: now, compress: true }, Buffer.from(text));

  return Scratch.lend(async (scratch) => {
    const search = new SearchPieces(scratch, async (name, script) => {
      await addText(`${SEARCH_FOLDER}/${name}.js`, script);
      await source.steps.take(0);
    });
    await addText('index.html', entryPage(source));
    await addText(`${SEARCH_FOLDER}/search.js`, searchScript);
    for await (const [{ row }, { text, deflated }] of withTexts(writeFiles(source, sink))) {
      if (deflated) await sink.addDeflated?.(entryOf(row), { size: row.bytes, checksum: row.checksum ?? 0 }, deflated);
      await search.add(row.path, titleOf(row), text);
    }
    await search.finish();
  });
}

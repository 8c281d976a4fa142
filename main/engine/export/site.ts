import { isPageType } from '../../../app/rules/type-names.ts';
import { pageText } from '../links/text.ts';
import { titleOf } from '../search/readable.ts';
import { readSaved, savedRows, streamSaved, WHOLE_READ_BYTES } from '../verify/saved-file.ts';
import { entryPage } from './entry-page.ts';
import searchScript from './page/main.ts?classic-script';
import { SEARCH_FOLDER } from './page/pieces.ts';
import { Scratch } from './scratch.ts';
import { SearchPieces } from './search-pieces.ts';
import type { Source } from './source.ts';
import type { ZipWriter } from './zip-writer.ts';

/** Types whose bytes are compressed already. */
const PACKED = /^(?:video|audio)\/|^image\/(?:jpeg|png|gif|webp|avif|jxl)|woff|zip|openxml|opendocument|zstd|rar|xz|7z/;

/** Where the files go: a ZIP file or a folder. */
export type Sink = Pick<ZipWriter, 'add' | 'addStream'>;

/** Writes the copy's files as they are, and beside them an entry page with its search. */
export function writeSite(source: Source, sink: Sink): Promise<void> {
  const { dir, store, steps } = source;
  const now = new Date();
  const addText = (name: string, text: string): Promise<void> =>
    sink.add({ name, modified: now, compress: true }, Buffer.from(text));

  return Scratch.lend(async (scratch) => {
    const search = new SearchPieces(scratch, async (name, script) => {
      await addText(`${SEARCH_FOLDER}/${name}.js`, script);
      await steps.take(0);
    });
    await addText('index.html', entryPage(source));
    await addText(`${SEARCH_FOLDER}/search.js`, searchScript);
    for (const row of savedRows(store)) {
      const isPage = isPageType(row.type);
      const entry = {
        name: row.path,
        modified: new Date(row.fetchedAt ?? now),
        compress: !PACKED.test(row.type ?? ''),
      };
      const bytes = isPage || row.bytes <= WHOLE_READ_BYTES ? readSaved(dir, row) : undefined;
      await (bytes ? sink.add(entry, bytes) : sink.addStream(entry, row.bytes, streamSaved(dir, row, steps.signal)));
      if (isPage || row.use === 'page')
        await search.add(row.path, titleOf(row), isPage && bytes ? pageText(bytes).text : '');
      await steps.take();
    }
    await search.finish();
  });
}

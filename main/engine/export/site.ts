import { extensionOf, typeOfExtension } from '../../../app/rules/file-types.ts';
import { isPageType, UNKNOWN_BINARY } from '../../../app/rules/type-names.ts';
import { titleOf } from '../search/readable.ts';
import { type MaybePage, withTexts } from '../search/texts.ts';
import { entryPage } from './entry-page.ts';
import type { OpenFile } from './files.ts';
import searchScript from './page/main.ts?classic-script';
import { SEARCH_FOLDER } from './page/pieces.ts';
import { Scratch } from './scratch.ts';
import { SearchPieces } from './search-pieces.ts';
import type { ExportedCopy } from './source.ts';
import type { ZipEntry, ZipWriter } from './zip-writer.ts';

/** Types whose bytes are compressed already. */
const PACKED = /^(?:video|audio)\/|^image\/(?:jpeg|png|gif|webp|avif|jxl)|woff|zip|openxml|opendocument|zstd|rar|xz|7z/;
/** What script-built pages need to run offline. */
const DERIVED_FOLDER = '_sitefold';

export interface SiteEntry extends ZipEntry {
  type: string;
  /** Set on what a reader may look for. */
  title?: string;
}

/** Where the files go: a folder, a ZIP file or a ZIM file. */
export interface Sink {
  add(entry: SiteEntry, bytes: Buffer): Promise<void>;
  addStream(entry: SiteEntry, size: number, chunks: AsyncIterable<Buffer>): Promise<void>;
  addDeflated?: ZipWriter['addDeflated'];
}

export function entryFor(name: string, type?: string | null, modified = new Date()): SiteEntry {
  type ??= typeOfExtension(extensionOf(name)) ?? UNKNOWN_BINARY;
  return { name, type, modified, compress: !PACKED.test(type) };
}

export const addFile = (sink: Sink, entry: SiteEntry, { size, bytes, chunks }: OpenFile): Promise<void> =>
  bytes ? sink.add(entry, bytes) : sink.addStream(entry, size, chunks());

type Listed = MaybePage & { entry: SiteEntry & { title: string }; size: number };

/** Yields the files that a reader may search for. Writes all files but the pages that are yet to be deflated. */
async function* writeFiles({ store, files, steps }: ExportedCopy, sink: Sink): AsyncGenerator<Listed> {
  for (const row of store.files.all()) {
    const file = files.open(row);
    if (file) {
      const bytes = isPageType(row.type) ? file.bytes : undefined;
      const deflate = bytes && sink.addDeflated !== undefined;
      const entry = entryFor(row.path, row.type, new Date(row.fetchedAt ?? Date.now()));
      const listed = bytes || row.use === 'page' ? { ...entry, title: titleOf(row) } : undefined;
      if (!deflate) await addFile(sink, listed ?? entry, file);
      if (listed) yield { entry: listed, size: file.size, page: bytes && { bytes, deflate } };
    }
    await steps.take();
  }
  for (const [path, file] of files.derived(DERIVED_FOLDER)) {
    await addFile(sink, entryFor(path), file);
    await steps.take(0);
  }
}

/** Writes the copy's files as they are, and beside them an entry page with its search. */
export function writeSite(source: ExportedCopy, sink: Sink): Promise<void> {
  const addText = (name: string, text: string, title?: string): Promise<void> =>
    sink.add({ ...entryFor(name), title }, Buffer.from(text));

  return Scratch.lend(async (scratch) => {
    const search = new SearchPieces(scratch, async (name, script) => {
      await addText(`${SEARCH_FOLDER}/${name}.js`, script);
      await source.steps.take(0);
    });
    await addText('index.html', entryPage(source), 'Contents and search');
    await addText(`${SEARCH_FOLDER}/search.js`, searchScript);
    for await (const [{ entry, size }, { text, deflated, checksum = 0 }] of withTexts(writeFiles(source, sink))) {
      if (deflated) await sink.addDeflated?.(entry, { size, checksum }, deflated);
      await search.add(entry.name, entry.title, text);
    }
    await search.finish();
  });
}

import { escapeUTF8 } from 'entities/escape';
import type { Place } from '../../../app/reader.ts';
import { READER_PREFIX } from '../../../app/reader-paths.ts';
import style from './in-page/pdf-viewer.css?raw';
import { BARE_QUERY, notice } from './pages.ts';

export const PDF_VIEWER_PATH = `${READER_PREFIX}pdf-viewer.js`;

export const pdfViewerScript = async (): Promise<string> =>
  (await import('./in-page/pdf-viewer.ts?classic-script')).default;

/** A browser's own viewer does not run in a sandboxed frame. */
export const pdfPage = (place: Place, href: string): string =>
  notice(
    place,
    `<style>${style}</style><main data-src="${escapeUTF8(href + BARE_QUERY)}"></main><script src="${PDF_VIEWER_PATH}"></script>`,
  );

/** Between the pages of a PDF's text. */
export const PAGE_BREAK = '\f';

/** A PDF is read whole, and the text of some thousands of pages fits in this. */
export const LARGEST_PDF_BYTES = 256 * 2 ** 20;
const MOST_CHARACTERS = 20_000_000;

/** As much of a PDF's text as can be read. A scan, or a file that needs a password, has none. */
export async function pdfText(bytes: Buffer, betweenPages: () => Promise<void>): Promise<string> {
  const { getDocumentProxy } = await import('unpdf');
  const pdf = await getDocumentProxy(bytes, { verbosity: 0 }).catch(() => undefined);
  if (!pdf) return '';
  const textOf = async (number: number): Promise<string> => {
    const page = await pdf.getPage(number);
    const { items } = await page.getTextContent();
    page.cleanup();
    const lines = items.map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : '')).join('');
    // A word that is broken at the end of a line is found whole.
    return lines.replaceAll(PAGE_BREAK, ' ').replace(/(?<=\p{Ll})[-\u00ad]\n(?=\p{Ll})/gu, '');
  };
  try {
    const pages: string[] = [];
    for (let characters = 0; pages.length < pdf.numPages && characters < MOST_CHARACTERS; ) {
      const text = await textOf(pages.length + 1).catch(() => '');
      pages.push(text);
      characters += text.length + 100;
      await betweenPages();
    }
    return pages.join(PAGE_BREAK);
  } finally {
    await pdf.loadingTask.destroy();
  }
}

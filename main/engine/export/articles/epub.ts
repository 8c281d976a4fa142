import { SVG } from '../../../../app/rules/type-names.ts';
import { formatDay } from '../../../../app/wording.ts';
import type { SavedRow } from '../../store/rows.ts';
import { languageOf } from '../dom.ts';
import { Output } from '../output.ts';
import { Scratch } from '../scratch.ts';
import { addFile, entryFor } from '../site.ts';
import { type Exported, type ExportedCopy, summaryOf } from '../source.ts';
import { ZipWriter } from '../zip-writer.ts';
import { type Article, Articles, type Heading, liveAddressOf } from './articles.ts';
import style from './epub.css?raw';
import { elementsIn, escapeXml, markupOf, text } from './tree.ts';

const XML = '<?xml version="1.0" encoding="utf-8"?>\n';
const XHTML = 'application/xhtml+xml';
/** The pictures that every reader must show. */
const EXTENSIONS = new Map([
  ['image/png', 'png'],
  ['image/jpeg', 'jpg'],
  ['image/gif', 'gif'],
  ['image/webp', 'webp'],
]);
const CONTAINER = `${XML}<container version="1.0" xmlns="urn:oasis:names:tc:opendocument:xmlns:container">
<rootfiles><rootfile full-path="EPUB/package.opf" media-type="application/oebps-package+xml"/></rootfiles>
</container>`;

const pageName = (id: number): string => `page-${id}.xhtml`;

function xhtml({ title, lang = 'en', dir }: Pick<Article, 'title' | 'lang' | 'dir'>, body: string): string {
  return `${XML}<!DOCTYPE html>
<html xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops" lang="${lang}" xml:lang="${lang}"${dir ? ` dir="${dir}"` : ''}>
<head><title>${escapeXml(title)}</title><link rel="stylesheet" href="style.css"/></head>
<body>${body}</body>
</html>`;
}

/** Browsers let these stand in an address, and EPUB does not. */
function strictAddress(url: string): string {
  const [, origin = '', rest = '', fragment = ''] = /^((?:\w+:\/\/[^/]*)?)([^#]*)(#.*)?$/s.exec(url) ?? [];
  const strict = (part: string): string =>
    part.replace(/%(?![\da-f]{2})|[^\w%!$&'()*+,./:;=?@~-]/giu, (odd) => encodeURIComponent(odd.toWellFormed()));
  return origin + strict(rest) + (fragment && `#${strict(fragment.slice(1))}`);
}

function chapter(article: Article): string {
  for (const node of elementsIn(article.nodes)) {
    const { href, src, alt } = node.properties;
    if (typeof href === 'string') node.properties.href = strictAddress(href);
    // A book shows only the pictures that it holds.
    if (typeof src === 'string' && !/^(?:picture-|data:image\/(?:png|jpeg|gif|svg\+xml);base64,)/.test(src)) {
      Object.assign(node, { tagName: 'span', properties: {}, children: [text(String(alt))] });
    }
  }
  const url = liveAddressOf(article.row);
  const from = `<p class="source"><a href="${escapeXml(strictAddress(url))}">${escapeXml(url)}</a></p>`;
  return xhtml(article, article.nodes.map(markupOf).join('') + from);
}

/** Nests the entries by depth. `list` is what opens and closes the entries below one. */
function nested(contents: Heading[], open: (heading: Heading) => string, close: string, list = ['', '']): string {
  const lines = contents.map((heading, at) => {
    const climb = heading.depth - (contents[at + 1]?.depth ?? 0);
    return open(heading) + (climb < 0 ? list[0] : close + (list[1] + close).repeat(climb));
  });
  return lines.join('\n');
}

export async function writeEpub(source: ExportedCopy, draft: string): Promise<Exported> {
  const { title, start, date } = summaryOf(source);
  const lang = languageOf(source);
  const identifier = `urn:uuid:${source.project.id}`;
  const host = start ? new URL(start.url).host : title;
  let files = 0;

  async function write(zip: ZipWriter, scratch: Scratch): Promise<void> {
    const manifest: string[] = [];
    const listed = (name: string, type: string, properties = ''): string => {
      manifest.push(`<item id="${name}" href="${name}" media-type="${type}"${properties}/>`);
      return `EPUB/${name}`;
    };
    const put = (name: string, content: string): Promise<void> =>
      zip.add({ name, modified: date, compress: name !== 'mimetype' }, Buffer.from(content));
    const pictures = new Map<number, string>();

    async function picture(row: SavedRow): Promise<string | undefined> {
      const extension = EXTENSIONS.get(row.type ?? '');
      const file = !pictures.has(row.id) && (extension || row.type === SVG) ? source.files.open(row) : undefined;
      // As a file of the book a drawing would have to be valid, which few on the web are.
      if (!extension) return file?.bytes && `data:${SVG};base64,${file.bytes.toString('base64')}`;
      if (file) {
        pictures.set(row.id, `picture-${row.id}.${extension}`);
        await addFile(
          zip,
          entryFor(listed(`picture-${row.id}.${extension}`, row.type as string), row.type, date),
          file,
        );
      }
      return pictures.get(row.id);
    }

    await put('mimetype', 'application/epub+zip');
    await put('META-INF/container.xml', CONTAINER);
    await put(listed('style.css', 'text/css'), style);
    const articles = await Articles.of(source, scratch);
    const contents = articles.contents();
    for (const { id } of contents) {
      const article = await articles.finished(id, {
        page: (_, to) => pageName(to.id),
        file: async (_, to, isPicture) => (isPicture ? picture(to) : undefined),
      });
      await put(listed(pageName(id), XHTML), chapter({ ...article, lang: article.lang ?? lang }));
    }
    files = contents.length + pictures.size;

    const links = nested(
      contents,
      (each) => `<li><a href="${pageName(each.id)}">${escapeXml(each.title)}</a>`,
      '</li>',
      ['<ol>', '</ol>'],
    );
    const opening = `<h1>${escapeXml(title)}</h1><p>Copied from ${escapeXml(host)} on ${formatDay(date)}</p>`;
    await put(
      listed('contents.xhtml', XHTML, ' properties="nav"'),
      xhtml({ title, lang }, `${opening}<nav epub:type="toc"><ol>${links}</ol></nav>`),
    );
    // For readers that know only EPUB 2.
    const points = nested(
      contents,
      (each) =>
        `<navPoint id="to-${each.id}"><navLabel><text>${escapeXml(each.title)}</text></navLabel><content src="${pageName(each.id)}"/>`,
      '</navPoint>',
    );
    await put(
      listed('toc.ncx', 'application/x-dtbncx+xml'),
      `${XML}<ncx xmlns="http://www.daisy.org/z3986/2005/ncx/" version="2005-1">
<head><meta name="dtb:uid" content="${identifier}"/></head><docTitle><text>${escapeXml(title)}</text></docTitle>
<navMap>${points}</navMap></ncx>`,
    );
    const spine = ['contents.xhtml', ...contents.map(({ id }) => pageName(id))];
    await put(
      'EPUB/package.opf',
      `${XML}<package xmlns="http://www.idpf.org/2007/opf" version="3.0" unique-identifier="book">
<metadata xmlns:dc="http://purl.org/dc/elements/1.1/">
<dc:identifier id="book">${identifier}</dc:identifier><dc:title>${escapeXml(title)}</dc:title>
<dc:language>${lang}</dc:language><dc:creator>${escapeXml(host)}</dc:creator>
<meta property="dcterms:modified">${date.toISOString().replace(/\.\d+/, '')}</meta>
</metadata>
<manifest>${manifest.join('\n')}</manifest>
<spine toc="toc.ncx">${spine.map((name) => `<itemref idref="${name}"/>`).join('\n')}</spine>
</package>`,
    );
    await zip.finish();
  }

  const bytes = await Scratch.lend((scratch) => Output.to(draft, (output) => write(new ZipWriter(output), scratch)));
  return { files, bytes };
}

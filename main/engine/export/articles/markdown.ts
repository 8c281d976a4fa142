import type { Element } from 'hast';
import { defaultHandlers, type Handle, toMdast } from 'hast-util-to-mdast';
import { gfmToMarkdown } from 'mdast-util-gfm';
import { toMarkdown } from 'mdast-util-to-markdown';
import { caseless, hrefBetween } from '../../mirror/names.ts';
import { markOf } from '../../mirror/portable.ts';
import { intoFolder } from '../folder.ts';
import { Scratch } from '../scratch.ts';
import { addFile, entryFor, type Sink } from '../site.ts';
import { type Exported, type ExportedCopy, summaryOf } from '../source.ts';
import { Articles, type Heading, liveAddressOf } from './articles.ts';
import { element, elementsIn, isNamed, markupOf, type Node, text } from './tree.ts';

const CONTENTS = 'index.md';

/** Markdown has no way to say these, and passes HTML through. A blank line would end it. */
const asHtml: Handle = (_, node) => ({ type: 'html', value: markupOf(node).replaceAll('\n', '&#10;') });

const isSpanning = ({ properties: { colSpan, rowSpan } }: Element): boolean =>
  Number(colSpan) > 1 || Number(rowSpan) > 1;

/** A cell of a Markdown table is one line. */
function isSimple(table: Element): boolean {
  const holdsLines = (cell: Element): boolean => cell.children.filter((child) => isNamed(child, 'p', 'div')).length > 1;
  return !elementsIn(table.children).some(
    (node) => isSpanning(node) || holdsLines(node) || /^(?:pre|[uod]l|table|blockquote|h\d)$/.test(node.tagName),
  );
}

const HANDLERS: Record<string, Handle> = {
  span: asHtml,
  sub: asHtml,
  sup: asHtml,
  table: (state, node) => (isSimple(node) ? defaultHandlers.table(state, node) : asHtml(state, node, undefined)),
  // Terms in bold, each followed by its definition. As list items, long definitions would be indented throughout.
  dl: (state, node) => state.toFlow(state.all(node)),
  dt: (state, node) => defaultHandlers.p(state, element('p', [element('strong', node.children)])),
  dd: (state, node) => state.toFlow(state.all(node)),
  // Anchors and links inside code have no place in a code span.
  code: (state, node) => {
    const kept = elementsIn(node.children).filter((inner) => isNamed(inner, 'span', 'a'));
    const [anchors, links] = [
      kept.filter((inner) => inner.tagName === 'span'),
      kept.filter((inner) => inner.tagName === 'a'),
    ];
    const code = defaultHandlers.code(state, node);
    const url = links.length === 1 ? String(links[0]?.properties.href) : undefined;
    return [...state.all(element('p', anchors)), url ? { type: 'link', url, children: [code] } : code];
  },
};

function markdownOf(children: Node[]): string {
  const tree = toMdast({ type: 'root', children }, { handlers: HANDLERS, document: true });
  return toMarkdown(tree, { bullet: '-', extensions: [gfmToMarkdown({ tablePipeAlign: false })] });
}

function contentsList(contents: Heading[], pathOf: (path: string) => string): Element {
  const lists = [element('ul')];
  for (const { path, title, depth } of contents) {
    if (depth === lists.length) {
      const above = lists.at(-1)?.children.at(-1) as Element;
      lists.push(element('ul'));
      above.children.push(lists[depth] as Element);
    }
    lists.length = depth + 1;
    lists[depth]?.children.push(
      element('li', [element('a', [text(title)], { href: hrefBetween(CONTENTS, pathOf(path)) })]),
    );
  }
  return lists[0] as Element;
}

async function writeNotes(source: ExportedCopy, sink: Sink, scratch: Scratch): Promise<void> {
  const { store, files, project } = source;
  function pathOf(page: string): string {
    const stem = page.replace(/\.html$/, '');
    const isFree = stem !== page && !store.files.idsAtOrBelow(caseless(`${stem}.md`)).length;
    return isFree ? `${stem}.md` : `${page.replace(/\.\w+$/, '')}${markOf(page)}.md`;
  }
  const put = (path: string, content: string): Promise<void> => sink.add(entryFor(path), Buffer.from(content));
  const copied = new Set<number>();

  const articles = await Articles.of(source, scratch);
  const contents = articles.contents();
  for (const { id } of contents) {
    const { row, title, nodes } = await articles.finished(id, {
      page: (from, to) => hrefBetween(from.path, pathOf(to.path)),
      async file(from, to) {
        const file = copied.has(to.id) ? undefined : files.open(to);
        if (file) await addFile(sink, entryFor(to.path), file);
        if (file) copied.add(to.id);
        return copied.has(to.id) ? hrefBetween(from.path, to.path) : undefined;
      },
    });
    const date = new Date(row.fetchedAt ?? project.createdAt).toISOString();
    // A JSON string is a YAML string too.
    const about = `---\ntitle: ${JSON.stringify(title)}\nurl: ${JSON.stringify(liveAddressOf(row))}\ndate: ${date}\n---\n\n`;
    await put(pathOf(row.path), about + markdownOf(nodes));
  }
  await put(CONTENTS, markdownOf([element('h1', [text(summaryOf(source).title)]), contentsList(contents, pathOf)]));
}

export const writeMarkdown = (source: ExportedCopy, draft: string): Promise<Exported> =>
  Scratch.lend((scratch) => intoFolder(draft, (sink) => writeNotes(source, sink, scratch)));

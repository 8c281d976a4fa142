import { escapeUTF8 as escaped } from 'entities/escape';
import { counted, formatBytes, formatCount, formatDay } from '../../../app/wording.ts';
import { hrefBetween } from '../mirror/names.ts';
import { contentsOf, type Section } from './contents.ts';
import { SEARCH_FOLDER } from './page/pieces.ts';
import style from './page/style.css?raw';
import { type ExportedCopy, summaryOf } from './source.ts';

/** A short table of contents is shown unfolded. */
const MOST_UNFOLDED = 30;

const hrefOf = (path: string): string => escaped(hrefBetween('index.html', path));

function sectionMarkup({ name, count, pages }: Section, open: boolean): string {
  const items = pages.map(({ title, path }) => `<li><a href="${hrefOf(path)}" dir="auto">${escaped(title)}</a></li>`);
  if (count > pages.length)
    items.push(`<li><small>and ${formatCount(count - pages.length)} more, which the search finds</small></li>`);
  return `<details${open ? ' open' : ''}><summary>${escaped(name || 'Main pages')} <small>${formatCount(count)}</small></summary>
<ul>${items.join('\n')}</ul></details>`;
}

/** The `index.html` of an exported folder or ZIP file. Everything but its search works without scripts. */
export function entryPage(source: ExportedCopy): string {
  const { title, start, date } = summaryOf(source);
  const { saved, pages, bytes } = source.store.ledger.counts();
  const sections = contentsOf(source.store);
  const isShort = sections.reduce((sum, { count }) => sum + count, 0) <= MOST_UNFOLDED;
  const isOpen = ({ count }: Section, at: number): boolean =>
    isShort || sections.length === 1 || (at === 0 && count <= MOST_UNFOLDED);
  const figures = [...(pages > 0 ? [counted(pages, 'page')] : []), counted(saved, 'file'), formatBytes(bytes)];
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${escaped(title)}</title>
<style>${style}</style>
<header>
<p>Offline copy${start ? ` of ${escaped(new URL(start.url).host)}` : ''}</p>
<h1 dir="auto">${escaped(title)}</h1>
<p>Copied on <time datetime="${date.toISOString()}">${formatDay(date)}</time> · ${figures.join(' · ')}</p>
${start ? `<a id="start" href="${hrefOf(start.path)}">Open the site</a>` : ''}
</header>
<main>
<form id="search" role="search" hidden>
<input id="words" type="search" aria-label="Search this copy" placeholder="Search this copy" autocomplete="off">
</form>
<p id="status" role="status"></p>
<ol id="results" aria-label="Results"></ol>
<button id="more" type="button" hidden>More results</button>
<nav id="contents" aria-labelledby="contents-title">
<h2 id="contents-title">Contents</h2>
${sections.map((section, at) => sectionMarkup(section, isOpen(section, at))).join('\n')}
</nav>
</main>
<footer>Made with Sitefold. This copy works without a network, wherever it is moved.</footer>
<script src="${SEARCH_FOLDER}/search.js"></script>
</html>
`;
}

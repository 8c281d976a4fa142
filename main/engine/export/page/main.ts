/** The search on the entry page of an exported copy. It runs in the reader's browser. */
import { snippetOf } from '../../search/snippet.ts';
import { type Phrase, parseQuery } from '../../search/words.ts';
import { find, listingOf } from './find.ts';
import type { Listing } from './pieces.ts';

const RESULTS_AT_ONCE = 15;
const TYPING_PAUSE_MS = 80;

const byId = <Kind extends HTMLElement>(id: string): Kind => document.getElementById(id) as Kind;
const form = byId<HTMLFormElement>('search');
const input = byId<HTMLInputElement>('words');
const [status, results, more, contents] = [byId('status'), byId('results'), byId('more'), byId('contents')];

function element(tag: string, children: (Node | string)[], properties: object = {}): HTMLElement {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function result([href, title, text]: Listing, phrases: Phrase[]): HTMLElement {
  const snippet = snippetOf(text, phrases).map((part) => (part.match ? element('mark', [part.text]) : part.text));
  return element('li', [
    element('a', [title], { href, dir: 'auto' }),
    element('small', [decodeURIComponent(href)]),
    element('p', snippet, { dir: 'auto' }),
  ]);
}

async function show(query: string, count: number): Promise<void> {
  const phrases = parseQuery(query);
  const pages = phrases.length > 0 ? await find(phrases) : [];
  const listings = await Promise.all(pages.slice(0, count).map(listingOf));
  if (input.value !== query) return;
  const found = pages.length === 1 ? '1 page' : `${pages.length.toLocaleString('en-US')} pages`;
  const sentence = pages.length > 0 ? found : 'No page has all of these words. Try fewer, or check their spelling.';
  status.textContent = query.trim() ? sentence : '';
  results.replaceChildren(...listings.map((listing) => result(listing, phrases)));
  contents.hidden = query.trim() !== '';
  more.hidden = pages.length <= count;
}

function search(count: number = RESULTS_AT_ONCE): void {
  // Kept in the address, so that Back returns to the results.
  history.replaceState(null, '', `#${encodeURIComponent(input.value)}`);
  show(input.value, count).catch((error: Error) => {
    status.textContent = `The search cannot run: ${error.message}. If this is a ZIP file, unpack all of it first.`;
  });
}

let typing: ReturnType<typeof setTimeout> | undefined;
input.addEventListener('input', () => {
  clearTimeout(typing);
  typing = setTimeout(search, TYPING_PAUSE_MS);
});
form.addEventListener('submit', (event) => {
  event.preventDefault();
  search();
});
more.addEventListener('click', () => search(results.children.length + 2 * RESULTS_AT_ONCE));

form.hidden = false;
input.value = new URLSearchParams(`words=${location.hash.slice(1)}`).get('words') ?? '';
if (input.value) search();
else input.focus();

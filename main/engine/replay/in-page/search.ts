/** Shows what Sitefold's index finds, under a search box whose own search cannot work in the copy. */
import { find, listingOf, readPiecesFrom } from '../../export/page/find.ts';
import type { Listing } from '../../export/page/pieces.ts';
import { liveSearchBoxOf } from '../../render/in-page/search-box.ts';
import { snippetOf } from '../../search/snippet.ts';
import { type Phrase, parseQuery } from '../../search/words.ts';
import { RUNTIME, SEARCH_PATH } from '../format.ts';
import { FOLDER, ROOT } from './pieces.ts';

export interface SearchPanel {
  show(field: HTMLInputElement): void;
  hide(): void;
}

const MOST_RESULTS = 20;
const STYLE = `
  section { all: initial; display: block; box-sizing: border-box; max-height: inherit; overflow: auto; padding: 6px;
    color-scheme: light dark; background: Canvas; color: CanvasText; font: 14px/1.4 system-ui, sans-serif;
    border: 1px solid #8886; border-radius: 8px; box-shadow: 0 8px 24px #0004 }
  a { display: block; padding: 6px 8px; border-radius: 4px; color: inherit; text-decoration: none; overflow-wrap: anywhere }
  a:hover, a:focus { background: #8883 }
  b { display: block; color: LinkText }
  p { margin: 6px 8px; font-size: 12px; opacity: 0.75 }`;

function element<Name extends keyof HTMLElementTagNameMap>(
  name: Name,
  children: (Node | string)[],
  properties: object = {},
) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

const list = element('section', [], { ariaLabel: 'Results from this copy' });
const host = element('div', [], { popover: 'manual' });
host.attachShadow({ mode: 'open' }).append(element('style', [STYLE]), list);
let box: HTMLInputElement | undefined;
let shownQuery = '';

function result([href, title, text]: Listing, phrases: Phrase[]): HTMLElement {
  const snippet = snippetOf(text, phrases).map((part) => (part.match ? element('mark', [part.text]) : part.text));
  return element('a', [element('b', [title]), ...snippet], { href: ROOT + href, dir: 'auto' });
}

function hide(): void {
  box = undefined;
  host.remove();
}

async function show(field: HTMLInputElement): Promise<void> {
  const query = field.value;
  const phrases = parseQuery(query);
  if (phrases.length === 0) return hide();
  box = field;
  const pages = await find(phrases);
  const listings = await Promise.all(pages.slice(0, MOST_RESULTS).map(listingOf));
  // A list that is drawn again would slip away under the pointer.
  if (box !== field || field.value !== query || (host.isConnected && query === shownQuery)) return;
  shownQuery = query;
  const count = pages.length === 1 ? '1 page' : `${pages.length.toLocaleString('en-US')} pages`;
  const status = element(
    'p',
    [pages.length > 0 ? `${count} in this copy` : 'No page in this copy has all of these words.'],
    { role: 'status' },
  );
  list.replaceChildren(status, ...listings.map((listing) => result(listing, phrases)));

  // Outside a modal dialog, nothing can be clicked.
  (field.closest('dialog') ?? document.documentElement).append(host);
  const { left, bottom, width: own } = field.getBoundingClientRect();
  const width = Math.min(Math.max(own, 420), innerWidth - 16);
  const top = Math.max(8, Math.min(bottom + 4, innerHeight - 200));
  host.style.cssText = `position:fixed;inset:auto;margin:0;padding:0;border:0;background:none;overflow:visible;top:${top}px;
    left:${Math.max(8, Math.min(left, innerWidth - width - 8))}px;width:${width}px;max-height:${innerHeight - top - 8}px`;
  host.showPopover();
}

function onKey(event: KeyboardEvent): void {
  if (!box || !host.isConnected) return;
  const stops = [box, ...list.querySelectorAll('a')];
  const at = stops.indexOf(event.composedPath()[0] as HTMLInputElement);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === 'Escape') {
    if (at > 0) box.focus();
    hide();
  } else if (step && at >= 0) {
    event.preventDefault();
    event.stopImmediatePropagation();
    stops[at + step]?.focus();
  }
}

readPiecesFrom(FOLDER + SEARCH_PATH);
addEventListener('keydown', onKey, true);
addEventListener('input', (event) => box && event.composedPath()[0] === box && void show(box), true);
addEventListener(
  'pointerdown',
  (event) => event.composedPath().some((node) => node === host || node === box) || hide(),
  true,
);
// A site may close its search when the box loses the focus.
host.addEventListener('mousedown', (event) => event.preventDefault());

const panel: SearchPanel = { show: (field) => void show(field), hide };
const replay: { deliver(panel: SearchPanel): void } | undefined = Reflect.get(window, RUNTIME);
if (replay) replay.deliver(panel);
else {
  addEventListener(
    'submit',
    (event) => {
      const field = liveSearchBoxOf(event, location.href);
      if (!field) return;
      event.preventDefault();
      panel.show(field);
    },
    true,
  );
}

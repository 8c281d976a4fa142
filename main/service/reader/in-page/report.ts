import type { FrameMessage, Place, Reveal } from '../../../../app/reader.ts';
import { shortcutOf } from '../../../../app/reader-paths.ts';
import { copiedParent } from './navigation.ts';

const tell = (message: FrameMessage): void => parent.postMessage(message, '*');

/** Scrolls to the first match and marks it, which an unfocused frame's selection would do only faintly. */
function highlight(words: string): void {
  const selection = getSelection();
  if (!(window as Window & { find?(words: string): boolean }).find?.(words) || !selection?.rangeCount) return;
  const style = new CSSStyleSheet();
  style.replaceSync('::highlight(sitefold) { background: #ffe066; color: #000 }');
  document.adoptedStyleSheets.push(style);
  CSS.highlights.set('sitefold', new Highlight(selection.getRangeAt(0)));
  selection.removeAllRanges();
}

function reveal(request: Reveal): void {
  if ('top' in request) scrollTo({ top: request.top, behavior: 'instant' });
  else highlight(request.words);
}

/** Keeps the window's address bar and history in step with the outermost page. */
export function reportToWindow(place: Place): void {
  if (copiedParent(window)) return;
  const loadedAt = new URL(location.href);
  const hostFolder = /^\/[^/]*/.exec(loadedAt.pathname)?.[0] ?? '';

  /** Scripts can move a page to another path or fragment without loading anything. */
  function originalNow(): string | null {
    if (!place.url) return null;
    const { pathname, search, hash } = location;
    if (pathname === loadedAt.pathname) return hash ? new URL(hash, place.url).href : place.url;
    const path = pathname.startsWith(`${hostFolder}/`) ? pathname.slice(hostFolder.length) : pathname;
    return new URL(place.url).origin + path + search + hash;
  }
  const arrive = (how?: NavigationType | null) =>
    tell({ say: 'arrived', place: { ...place, url: originalNow() }, href: location.href, how: how ?? 'push' });

  arrive(window.navigation?.activation?.navigationType);
  if (window.navigation) navigation.addEventListener('currententrychange', (event) => arrive(event.navigationType));
  else addEventListener('hashchange', () => arrive());

  addEventListener('load', () => tell({ say: 'loaded' }));
  for (const type of ['scroll', 'click']) addEventListener(type, () => tell({ say: 'scrolled', top: scrollY }));
  addEventListener('keydown', (event) => {
    const shortcut = shortcutOf(event, (event.target as Element).matches(':read-write'));
    if (!shortcut || event.defaultPrevented) return;
    event.preventDefault();
    tell({ say: 'shortcut', shortcut });
  });
  // Captured and stopped, so that the page's own listeners never hear from the window.
  addEventListener(
    'message',
    (event: MessageEvent<{ sitefoldReveal?: Reveal } | null>) => {
      const request = event.data?.sitefoldReveal;
      if (!request) return;
      event.stopImmediatePropagation();
      reveal(request);
    },
    true,
  );
}

import type { Activity } from './activity.ts';
import type { Records } from './records.ts';

/**
 * Shows the page to itself a screen at a time, then returns to the top. It yields after each move, so that the
 * page can react. Both the moves and the times that the page may grow at its end are capped.
 */
export function* scrollThrough(activity: Activity, records: Records, screens: number): Generator<void> {
  const MOST_GROWTHS = 15;
  const MOST_VISITS = 30;
  const all = [...document.querySelectorAll('body, body *')];
  const isPanel = (element: Element): boolean =>
    element.clientHeight > innerHeight / 3 &&
    element.scrollHeight > element.clientHeight + 50 &&
    /auto|scroll/.test(getComputedStyle(element).overflowY);
  const panels = [...new Set([document.scrollingElement ?? document.documentElement, ...all.filter(isPanel)])];
  const moved = new Map<Element, { top: number; left: number }>();
  const noteStart = (element: Element): void => {
    if (!moved.has(element)) moved.set(element, { top: element.scrollTop, left: element.scrollLeft });
  };
  const seen = new Set<Element>();
  const noteSeen = (): void => {
    for (const element of activity.awaited) {
      const box = element.getBoundingClientRect();
      if (box.bottom >= 0 && box.top <= innerHeight && box.right >= 0 && box.left <= innerWidth) seen.add(element);
    }
  };
  activity.restyled.clear();
  noteSeen();

  for (const panel of panels.slice(0, 4)) {
    let growths = 0;
    for (let moves = 0; moves < screens + 40 && growths < MOST_GROWTHS; moves++) {
      const { scrollTop, scrollHeight, clientHeight } = panel;
      if (scrollTop + clientHeight >= scrollHeight - 1) break;
      noteStart(panel);
      panel.scrollTo({ top: scrollTop + Math.max(clientHeight, scrollHeight / screens), behavior: 'instant' });
      if (panel.scrollTop === scrollTop) break;
      noteSeen();
      yield;
      if (panel.scrollHeight > scrollHeight && panel.scrollTop + 2 * clientHeight >= scrollHeight) growths++;
    }
  }

  // What the screens passed over: the far end of a sideways strip, or the gaps in a very long page.
  let visits = 0;
  const UNFILLED = 'img:not([src], [srcset]), img[src=""]';
  for (const element of new Set([...activity.awaited, ...document.querySelectorAll(UNFILLED)])) {
    const isAwaited = activity.awaited.has(element) || element.matches(UNFILLED);
    if (seen.has(element) || !isAwaited || !element.checkVisibility()) continue;
    if (++visits > MOST_VISITS) break;
    for (let parent = element.parentElement; parent; parent = parent.parentElement) noteStart(parent);
    element.scrollIntoView({ block: 'start', inline: 'start', behavior: 'instant' });
    noteSeen();
    yield;
  }
  if (moved.size === 0) return;

  const isOpaque = (element: Element): boolean => getComputedStyle(element).opacity !== '0';
  const shown = [...activity.restyled]
    .filter(isOpaque)
    .map(
      (element) => [element, { class: element.getAttribute('class'), style: element.getAttribute('style') }] as const,
    );
  for (const [element, start] of moved) element.scrollTo({ ...start, behavior: 'instant' });
  yield;
  // Content that fades in on scrolling often fades out again, and no script will bring it back in the copy.
  for (const [element, attributes] of shown) {
    if (!isOpaque(element) && element.getBoundingClientRect().top > innerHeight) {
      records.revealed.set(element, attributes);
    }
  }
}

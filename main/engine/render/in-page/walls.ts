import type { Records } from './records.ts';

/** A snapshot has no scripts to close a notice that covers it. So the notice is hidden, and nothing is agreed to. */
export function hideWalls(records: Records): void {
  const addStyle = (element: Element, style: string, more = {}): unknown =>
    records.revealed.set(element, { style: `${element.getAttribute('style') ?? ''};${style}`, ...more });
  // biome-ignore lint/performance/useDomNodeTextContent: only visible text counts
  const lengthOf = (element: Element | null): number => (element as HTMLElement | null)?.innerText?.trim().length ?? 0;
  const floating = [...document.querySelectorAll('body *')].filter(
    (element) => getComputedStyle(element).position === 'fixed' && element.checkVisibility(),
  );
  const covers = (element: Element): boolean => {
    const { width, height } = element.getBoundingClientRect();
    return width > 0.9 * innerWidth && height > 0.9 * innerHeight;
  };
  const DIALOG = 'dialog, [role=dialog], [role=alertdialog], [aria-modal=true]';
  const walls = floating.filter((element) => {
    const outside = lengthOf(document.body) - lengthOf(element);
    if (element.matches(DIALOG) || element.querySelector(DIALOG)?.checkVisibility())
      return outside > 0 && !element.querySelector('main');
    return covers(element) && outside > lengthOf(element) && element.querySelector('button, iframe') !== null;
  });
  if (walls.length === 0) return;
  const backdrops = floating.filter((element) => covers(element) && element.childElementCount === 0);
  for (const element of [...walls, ...backdrops]) addStyle(element, 'display:none!important');
  for (const element of document.querySelectorAll('[inert]')) records.revealed.set(element, { inert: null });
  for (const element of [document.documentElement, document.body]) {
    if (getComputedStyle(element).overflowY === 'hidden')
      addStyle(element, 'overflow:visible!important;position:static!important');
  }
}

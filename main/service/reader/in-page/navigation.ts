import { RUNTIME } from '../../../engine/replay/format.ts';
import { localise } from './requests.ts';

const GO = Symbol.for('sitefold.go');
type Guided = Window & { [GO]?: typeof move };

function move(frame: Window, url: string): void {
  frame.location.href = url;
}

/** The window above this one, if that is part of the copy too. */
export function copiedParent(inner: Window): Window | undefined {
  try {
    return inner.parent !== inner && inner.parent.location.origin === location.origin ? inner.parent : undefined;
  } catch {
    return undefined;
  }
}

function outermost(inner: Window): Window {
  const parent = copiedParent(inner);
  return parent ? outermost(parent) : inner;
}

function frameNamed(name: string, within: Window): Window | undefined {
  try {
    if (within.name === name) return within;
  } catch {
    return undefined;
  }
  return Array.from({ length: within.length }, (_, at) => frameNamed(name, within[at] as Window)).find(Boolean);
}

/** The reader has no tabs, so whatever would open one replaces the page. */
function frameFor(target: string): Window {
  if (target === '' || target === '_self') return window;
  if (target === '_parent') return copiedParent(window) ?? window;
  return frameNamed(target, outermost(window)) ?? outermost(window);
}

/** The sandbox lets no frame move its parent or a sibling, so the outermost page's guide is asked to. */
function go(url: string, target: string): void {
  const top: Guided = outermost(window);
  top[GO]?.(frameFor(target), localise(new URL(url, document.baseURI).href));
}

const targetOf = (element: Element): string =>
  element.getAttribute('target') ?? document.querySelector('base[target]')?.getAttribute('target') ?? '';

function followLink(event: MouseEvent): void {
  const link = event
    .composedPath()
    .find((node) => node instanceof HTMLAnchorElement || node instanceof HTMLAreaElement);
  if (!link?.href || event.defaultPrevented || event.button > 1 || link.protocol === 'javascript:') return;
  const wantsTab = event.button === 1 || event.ctrlKey || event.metaKey || event.shiftKey;
  const isOrdinary = link.origin === location.origin && !targetOf(link) && !link.hasAttribute('download');
  if (isOrdinary && !wantsTab) return;
  event.preventDefault();
  if (/^https?:$/.test(link.protocol)) go(link.href, targetOf(link));
}

function submitForm(event: SubmitEvent): void {
  const form = event.target as HTMLFormElement;
  const method = form.getAttribute('method')?.toLowerCase() ?? 'get';
  // Replay knows the page's original address, and can answer a search.
  if (event.defaultPrevented || method === 'dialog' || (method === 'get' && RUNTIME in window)) return;
  const action = new URL(form.getAttribute('action') ?? '', document.baseURI);
  if (!/^https?:$/.test(action.protocol)) return;
  event.preventDefault();
  // What a form posts, a password perhaps, must not end up in an address.
  if (method !== 'post') {
    const fields = [...new FormData(form, event.submitter)].map(([name, value]) => [name, String(value)]);
    action.search = String(new URLSearchParams(fields));
  }
  go(action.href, targetOf(form));
}

/** Sends links, forms and scripts that lead online to the copy instead, which says so if it lacks the page. */
export function steerNavigation(): void {
  (window as Guided)[GO] = move;
  addEventListener('click', followLink);
  addEventListener('auxclick', followLink);
  addEventListener('submit', submitForm);
  window.open = (url, target) => {
    // Without a click behind it, a pop-up would take the page away from its reader.
    if (url && navigator.userActivation.isActive) go(String(url), target ?? '_blank');
    return null;
  };
  window.navigation?.addEventListener('navigate', (event) => {
    const { url } = event.destination;
    const local = localise(url);
    if (local === url || !event.cancelable) return;
    event.preventDefault();
    if (event.navigationType === 'push') location.assign(local);
    else location.replace(local);
  });
}

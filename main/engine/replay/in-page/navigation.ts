/** Every move to another page is a real load of that page's file, so a router never needs the next page's data. */
import { fileAddress, find, findNow, here, isLoadable, original, ownPath, ownRoute, staying } from './addresses.ts';
import { disguise, writtenValue } from './elements.ts';

const real = window.location;
/** A link that says it is a control is left to its script. */
const CONTROL = '[role=button], [role=tab], [aria-haspopup], [aria-expanded], [aria-controls], [download], [onclick]';
const NOT_A_PAGE = /\.(?!html?$|php$|aspx?$|jsp$)[a-z][a-z\d]{1,4}$/i;

const withoutFragment = ({ href }: URL): string => href.replace(/#.*/s, '');

/** Where the browser has to go for an address: to its file, or online if it has none. */
export async function destinationOf(value: string): Promise<string> {
  if (!isLoadable(value) && !value.startsWith('#')) return value;
  const entry = await find(value);
  const url = original(value);
  if (!url) return value;
  if (withoutFragment(url) === withoutFragment(here())) return real.href.replace(/#.*/s, '') + url.hash;
  if (!entry) return url.href;
  return fileAddress(entry[2]) + (url.search === new URL(entry[1]).search ? '' : url.search) + url.hash;
}

export function go(value: unknown, how: 'assign' | 'replace' = 'assign'): void {
  void destinationOf(String(value)).then((address) => real[how](address));
}

function steerHistory(): void {
  const { pushState, replaceState } = History.prototype;
  for (const [name, native] of Object.entries({ pushState, replaceState })) {
    History.prototype[name as 'pushState'] = function (state, title, value) {
      const url = value == null ? undefined : original(String(value));
      const from = withoutFragment(here());
      if (!url) return native.call(this, state, title);
      const mayLeave = native === pushState && withoutFragment(url) !== from;
      const isElsewhere = (path: string | undefined): boolean => path !== undefined && path !== ownPath;
      const entry = mayLeave ? findNow(url.href, { exact: true }) : null;
      if (isElsewhere(entry?.[2])) return go(url);
      native.call(this, state, title, staying(url));
      if (entry !== undefined) return;
      void find(url.href, { exact: true }).then((found) => {
        // The entry that was just pushed is replaced, and going back must load this page afresh.
        if (found && isElsewhere(found[2])) real.replace(fileAddress(found[2]) + url.hash);
      });
    };
  }
  // A page that was left halfway through a route change would come back from the browser's cache in that state.
  addEventListener('pageshow', ({ persisted }) => persisted && real.reload());
  if (ownRoute && !/^#[/!]/.test(real.hash)) replaceState.call(history, null, '', ownRoute);
}

function linkIn(event: Event): { link: Element; href: string } | undefined {
  const link = event
    .composedPath()
    .find((node): node is Element => node instanceof Element && node.matches('a[href], area[href]'));
  const href = link && writtenValue(link, 'href');
  return link && href && isLoadable(href) ? { link, href } : undefined;
}

const opensElsewhere = (event: MouseEvent, link: Element): boolean =>
  event.button !== 0 ||
  event.ctrlKey ||
  event.metaKey ||
  event.shiftKey ||
  link.matches('[target]:not([target=_self]), [download]');

/** Takes a click on a link to another saved page before the site's router can. */
function takeClick(event: MouseEvent): void {
  const { link, href } = linkIn(event) ?? {};
  const url = href && original(href);
  if (!link || !url || opensElsewhere(event, link) || link.matches(CONTROL) || NOT_A_PAGE.test(url.pathname)) return;
  if (withoutFragment(url) === withoutFragment(here()) || findNow(href) === null) return;
  event.stopImmediatePropagation();
  event.preventDefault();
  go(href);
}

/** What no script has dealt with goes where the link leads on the site. */
function finishClick(event: MouseEvent): void {
  const { link, href } = linkIn(event) ?? {};
  if (!link || !href || event.defaultPrevented || opensElsewhere(event, link)) return;
  event.preventDefault();
  go(href);
}

/** A new tab or a download uses the attribute itself, so that is set right as the pointer or the focus arrives. */
async function prepareLink(event: Event): Promise<void> {
  const { link, href } = linkIn(event) ?? {};
  if (!link || !href || !/^(\/|https?:)/i.test(href)) return;
  const address = await destinationOf(href);
  if (writtenValue(link, 'href') === href) disguise(link, 'href', href, address);
}

function submitForm(event: SubmitEvent): void {
  const form = event.target as HTMLFormElement;
  const url = original(form.getAttribute('action') ?? '');
  if (event.defaultPrevented || !url?.host || (form.getAttribute('method') ?? 'get').toLowerCase() !== 'get') return;
  event.preventDefault();
  url.search = String(
    new URLSearchParams([...new FormData(form, event.submitter)].map(([name, value]) => [name, String(value)])),
  );
  go(url);
}

export function steerNavigation(): void {
  steerHistory();
  addEventListener('click', takeClick, true);
  // Added anew for each click, so that it comes after the site's own listeners.
  addEventListener(
    'click',
    () => {
      removeEventListener('click', finishClick);
      addEventListener('click', finishClick);
    },
    true,
  );
  addEventListener('submit', submitForm);
  for (const type of ['pointerover', 'focusin']) addEventListener(type, prepareLink, true);
  const { open } = window;
  window.open = (url, ...rest) => {
    const entry = url && isLoadable(String(url)) ? findNow(String(url)) : null;
    const wanted = url ? original(String(url)) : undefined;
    return open(entry ? fileAddress(entry[2]) + (wanted?.hash ?? '') : (wanted ?? url), ...rest);
  };
}

/** Lets Sitefold's index answer the site's search box, when the site's own search lacks something. */

import { liveSearchBoxOf, searchBoxOf } from '../../render/in-page/search-box.ts';
import { findNow, here, missed } from './addresses.ts';
import { load } from './pieces.ts';
import type { SearchPanel } from './search.ts';

/** How long the site's own search has, after the last key. */
const PATIENCE_MS = 900;
const wait = window.setTimeout.bind(window);

const results = (): Element[] =>
  [...document.querySelectorAll('a[href], [role=option]')].filter((link) => link.checkVisibility());

export function standInForSearch(): void {
  let panel: Promise<SearchPanel | undefined> | undefined;
  let timer = 0;
  let before: { links: Set<Element>; at: number } | undefined;
  const show = (field: HTMLInputElement): void => {
    panel ??= load<SearchPanel>('search.js');
    void panel.then((loaded) => loaded?.show(field));
  };

  function judge(field: HTMLInputElement, since: NonNullable<typeof before>): void {
    const requests = missed.filter(({ use }) => use !== 'image');
    const lacksSome = requests.some(
      ({ url, at }) => at > since.at && url.startsWith(`${here().origin}/`) && !findNow(url.replace(/\?.*/, '')),
    );
    const hasAnswered = results().some((link) => !since.links.has(link));
    if (hasAnswered ? lacksSome : requests.length > 0) show(field);
    else void panel?.then((loaded) => loaded?.hide());
  }

  function onInput(event: Event): void {
    const field = searchBoxOf(event);
    if (!field) return;
    clearTimeout(timer);
    const since = before ?? { links: new Set(results()), at: performance.now() };
    before = field.value === '' ? undefined : since;
    // A slow search may still answer, or only then turn out to lack something.
    const look = (times: number): void => {
      judge(field, since);
      if (times > 1) timer = wait(look, PATIENCE_MS, times - 1);
    };
    timer = wait(look, PATIENCE_MS, 2);
  }

  function onSubmit(event: SubmitEvent): void {
    const field = liveSearchBoxOf(event, here().href);
    if (!field || event.defaultPrevented) return;
    event.preventDefault();
    clearTimeout(timer);
    show(field);
  }

  addEventListener('input', onInput, true);
  addEventListener('submit', onSubmit);
}

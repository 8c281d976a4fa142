/** The field that an event happened in, if it is a site's search box. */
export function searchBoxOf(event: Event): HTMLInputElement | undefined {
  const [field] = event.composedPath();
  return field instanceof HTMLInputElement && isSearchBox(field) ? field : undefined;
}

/** By what it is declared to be, or by the names that search forms have always given their one field. */
export function isSearchBox(field: HTMLInputElement): boolean {
  if (field.type !== 'text') return field.type === 'search';
  const declared = '[role=searchbox], [enterkeyhint=search], [inputmode=search], [role=search] *, search *';
  return (
    field.matches(declared) ||
    /^(q|s|query|k(ey)?w(ords?)?)$/i.test(field.name) ||
    /search/i.test(field.name + field.id + field.className)
  );
}

/** The search box of a form that is being sent to the site's server. A static page answers with its own scripts. */
export function liveSearchBoxOf({ target }: SubmitEvent, page: string): HTMLInputElement | undefined {
  const form = target as HTMLFormElement;
  const action = URL.parse(form.getAttribute('action') ?? '', page);
  const isLive =
    !/\.html?$/.test(action?.pathname ?? '') && (form.getAttribute('method') ?? 'get').toLowerCase() === 'get';
  return isLive ? [...form.querySelectorAll('input')].find(isSearchBox) : undefined;
}

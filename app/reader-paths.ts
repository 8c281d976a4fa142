/** The reader's own paths start with this. No host folder can have such a name. */
export const READER_PREFIX = '/@/';

/** The path at which the reader answers for an original address: `/@/https/example.com/a?b`. */
export const pathForOriginal = (url: string): string => READER_PREFIX + url.replace('://', '/');

export const originalAtPath = (path: string): string | undefined =>
  /^\/@\/https?\//.test(path) ? path.slice(READER_PREFIX.length).replace('/', '://') : undefined;

/** The reader's keys, which work whether the window or the page has the focus. */
export function shortcutOf(key: { key: string; altKey: boolean; ctrlKey: boolean; metaKey: boolean }, typing: boolean) {
  if ((key.ctrlKey || key.metaKey) && key.key === 'k') return 'search';
  // On macOS these keys move by a word in a text field.
  if (!key.altKey || typing) return undefined;
  if (key.key === 'ArrowLeft') return 'back';
  return key.key === 'ArrowRight' ? 'forward' : undefined;
}

/** The query key that asks for one version of a page, by its id. */
export const VERSION_KEY = '@version';

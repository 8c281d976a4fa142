const dates = new Intl.DateTimeFormat('en', { dateStyle: 'medium' });

export const day = (isoTime: string): string => dates.format(new Date(isoTime));

const moments = new Intl.DateTimeFormat('en', { dateStyle: 'medium', timeStyle: 'short' });

export const moment = (isoTime: string): string => moments.format(new Date(isoTime));

/** An address as people say it: no scheme, and no slash after a bare host. */
export const shortUrl = (url: string): string => url.replace(/^https?:\/\//, '').replace(/^([^/]+)\/$/, '$1');

/** A path with its letters as they are read, not as they are sent. */
export function readable(path: string): string {
  try {
    return decodeURI(path);
  } catch {
    return path;
  }
}

export const linesOf = (text: string): string[] =>
  text
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter(Boolean);

const dates = new Intl.DateTimeFormat('en', { dateStyle: 'medium' });

export const day = (isoTime: string): string => dates.format(new Date(isoTime));

/** An address as people say it: no scheme, and no slash after a bare host. */
export const shortUrl = (url: string): string => url.replace(/^https?:\/\//, '').replace(/^([^/]+)\/$/, '$1');

export const linesOf = (text: string): string[] =>
  text
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter(Boolean);

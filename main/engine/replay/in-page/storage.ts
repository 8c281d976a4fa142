import { LARGEST_STORED_VALUE } from '../format.ts';
import { here } from './addresses.ts';

/** A file has no cookies, so a notice that was closed would be back on every page. */
function keepCookies(): void {
  const name = `sitefold-cookies ${here().host}`;
  const read = (): Record<string, string> => JSON.parse(localStorage.getItem(name) ?? '{}');
  Object.defineProperty(document, 'cookie', {
    configurable: true,
    get: () => Object.values(read()).join('; '),
    set(line) {
      const [pair = '', ...rest] = String(line)
        .split(';')
        .map((part) => part.trim());
      const key = pair.split('=', 1)[0] as string;
      const cookies = { ...read(), [key]: pair };
      const hasEnded = (part: string): boolean =>
        /^max-age=(0|-)/i.test(part) ||
        (/^expires=/i.test(part) && Date.parse(part.slice('expires='.length)) < Date.now());
      if (rest.some(hasEnded)) delete cookies[key];
      localStorage.setItem(name, JSON.stringify(cookies));
    },
  });
}

export function prepareStorage(): void {
  const { setItem } = Storage.prototype;
  Storage.prototype.setItem = function (key, value) {
    if (String(value).length <= LARGEST_STORED_VALUE) setItem.call(this, key, value);
  };
  if (location.protocol === 'file:') keepCookies();
}

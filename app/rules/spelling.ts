const VARIES = /%(?:[0-9a-f]{2})?|[^\w\-.~!$&()*+,;=:@/?]/giu;
const MAY_VARY = /[^\w\-.~!$&()*+,;=:@/?]/;
const PLAIN = /[\w\-.~!()*]/;

function respellOne(text: string): string {
  if (text.length === 3) {
    const character = String.fromCharCode(Number.parseInt(text.slice(1), 16));
    return PLAIN.test(character) ? character : text.toUpperCase();
  }
  return text === "'" ? '%27' : encodeURIComponent(text.toWellFormed());
}

/**
 * One spelling for a path or query that has several: `%7e` is `~`, `%c3` is `%C3`, `[` is `%5B`.
 * An escaped separator, such as `%2F` or `%26`, means something else than the bare one and stays.
 */
export function respell(text: string): string {
  return MAY_VARY.test(text) ? text.replace(VARIES, respellOne) : text;
}

/** Undoes percent-encoding. Text that is not UTF-8 stays encoded. */
export function percentDecoded(text: string): string {
  if (!text.includes('%')) return text;
  try {
    return decodeURIComponent(respell(text));
  } catch {
    return respell(text);
  }
}

export interface AddressParts {
  scheme: string;
  /** With its port, unless that is the default. */
  host: string;
  path: string;
  /** Without the `?`. */
  query: string;
}

/** Takes apart an address or a key. Both are already normal, so this is far cheaper than `new URL`. */
export function partsOf(address: string): AddressParts {
  const hostStart = address.indexOf(':') + 3;
  const pathStart = address.indexOf('/', hostStart);
  const mark = address.indexOf('?', pathStart);
  return {
    scheme: address.slice(0, hostStart - 3),
    host: address.slice(hostStart, pathStart),
    path: mark < 0 ? address.slice(pathStart) : address.slice(pathStart, mark),
    query: mark < 0 ? '' : address.slice(mark + 1),
  };
}

export function withSingleSlashes(path: string): string {
  return path.includes('//') ? path.replace(/\/{2,}/g, '/') : path;
}

/** The key of a query's field: all before its first `=`. */
export function fieldName(field: string): string {
  const end = field.indexOf('=');
  return end < 0 ? field : field.slice(0, end);
}

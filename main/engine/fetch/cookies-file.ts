import { domainToASCII } from 'node:url';
import { Refusal } from '../../../app/errors.ts';
import { savedText } from './saved-text.ts';
import { headerBytes, type StoredCookie } from './secrets.ts';

/** A cookie as the DevTools protocol reports it. */
interface BrowserCookie {
  name: string;
  value: string;
  /** Starts with a dot when subdomains share the cookie. */
  domain: string;
  path: string;
  secure: boolean;
  httpOnly?: boolean;
  /** Seconds since 1970; negative for a session cookie. */
  expires?: number;
}

const HTTP_ONLY_MARK = /^#HttpOnly_/i;
const FLAG = /^(?:true|false)$/i;

const bareDomain = (domain: string): string =>
  domainToASCII(domain.replace(/^\./, '').replace(/:\d+$/, '')).replace(/^\[|\]$/g, '');

/** Editors and chat programs turn tabs into spaces, and pad with more tabs. */
function fieldsOf(line: string): string[] {
  const tabbed = line.split('\t').map((field) => field.trim());
  const fields = tabbed.length === 6 || tabbed.length === 7 ? tabbed : line.split(/\s+/);
  return [...fields.slice(0, 6), fields.slice(6).join(' ')];
}

function parseLine(line: string): StoredCookie | undefined {
  const [host = '', subdomains = '', path = '', secure = '', expiry = '', name = '', value = ''] = fieldsOf(line);
  const [domain, expires] = [bareDomain(host), Number(expiry)];
  const wellFormed = domain !== '' && FLAG.test(subdomains) && path.startsWith('/') && FLAG.test(secure);
  if (!wellFormed || Number.isNaN(expires) || name + value === '' || /\p{Cc}/u.test(name + value)) return undefined;
  return {
    name: headerBytes(name),
    value: headerBytes(value),
    domain,
    hostOnly: subdomains.toLowerCase() === 'false',
    path,
    secure: secure.toLowerCase() === 'true',
    expires: expires > 0 ? expires : null,
  };
}

/** Reads the Netscape cookies.txt format. A refusal names the line but never shows it: it holds a secret. */
export function parseCookiesFile(file: Uint8Array | string): StoredCookie[] {
  const text = (typeof file === 'string' ? file : savedText(file)).trimEnd();
  if (text === '') throw new Refusal('bad-input', 'The cookie file is empty. Export it again.');
  if (/^\s*[[{]\s*[{"\]]/.test(text)) {
    throw new Refusal('bad-input', 'The cookie file is JSON. Export it in the Netscape cookies.txt format.');
  }
  return text.split(/\r\n?|\n/).flatMap((raw, index) => {
    const line = raw.trim().replace(HTTP_ONLY_MARK, '');
    if (line === '' || /^(?:#|```)/.test(line)) return [];
    const cookie = parseLine(line);
    if (cookie) return [{ ...cookie, httpOnly: HTTP_ONLY_MARK.test(raw.trim()) }];
    throw new Refusal(
      'bad-input',
      `Line ${index + 1} of the cookie file is not in the Netscape cookies.txt format: ` +
        'domain, TRUE or FALSE, path, TRUE or FALSE, expiry in seconds, name and value, separated by tabs.',
    );
  });
}

export function fromBrowserCookies(cookies: readonly BrowserCookie[]): StoredCookie[] {
  return cookies.map(({ name, value, domain, path, secure, httpOnly = true, expires = -1 }) => ({
    name: headerBytes(name),
    value: headerBytes(value),
    domain: bareDomain(domain),
    hostOnly: !domain.startsWith('.'),
    path,
    secure,
    httpOnly,
    expires: expires > 0 ? expires : null,
  }));
}

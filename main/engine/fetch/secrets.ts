import { unescape as percentDecode } from 'node:querystring';
import { parseTyped, startCandidates } from '../../../app/addresses.ts';
import { Refusal } from '../../../app/errors.ts';
import type { SettingsInput } from '../../../app/project.ts';

export interface StoredCookie {
  /** Name and value hold one character for each byte on the wire. */
  name: string;
  value: string;
  domain: string;
  hostOnly: boolean;
  path: string;
  secure: boolean;
  /** Hidden from a page's scripts. */
  httpOnly?: boolean;
  /** Seconds since 1970, or null for a session cookie. */
  expires: number | null;
}

/** What a copy needs but its folder must never hold. Plain JSON. */
export interface Secrets {
  headers: [string, string][];
  /** `user:password` by origin. */
  credentials: Record<string, string>;
  /** The proxy's address with its user and password, so that no other proxy is given them. */
  proxyCredentials?: string;
  cookies: StoredCookie[];
  signIn?: { userAgent: string };
  importedCookies?: boolean;
}

export const NO_SECRETS: Secrets = { headers: [], credentials: {}, cookies: [] };

const PROXY_SCHEME = /^(?:https?|socks(?:4a?|5h?)?):$/;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const TRANSPORT_HEADER =
  /^(?:connection|content-length|expect|keep-alive|proxy-connection|te|transfer-encoding|upgrade)$/i;

/** Text as a header carries it: UTF-8, one character for each byte. */
export const headerBytes = (text: string): string => Buffer.from(text).toString('latin1');

export const basicAuthorization = (login: string): string => `Basic ${Buffer.from(login).toString('base64')}`;

/** The decoded `user:password` of an address, if it has one. */
export const loginOf = ({ username, password }: URL): string | undefined =>
  username || password ? percentDecode(`${username}:${password}`) : undefined;

/** A bare `host:port` is an HTTP proxy. */
export function parseProxy(text: string): URL | undefined {
  const full = text.includes('://') ? text.trim() : `http://${text.trim()}`;
  const url = URL.parse(full);
  return url?.hostname && PROXY_SCHEME.test(url.protocol) ? url : undefined;
}

/** Moves every `user:password` out of the settings, which are shared with the folder. */
export function takeSecrets(
  input: Partial<SettingsInput>,
  held: Secrets,
): { settings: Partial<SettingsInput>; secrets: Secrets } {
  const settings = { ...input };
  const secrets = { ...held, credentials: { ...held.credentials } };

  const withoutLogin = (typed: string): string => {
    const parsed = typed.includes('@') ? parseTyped(typed) : undefined;
    const login = parsed && loginOf(parsed.url);
    if (!login) return typed;
    const candidates = startCandidates(typed);
    for (const address of candidates) secrets.credentials[new URL(address).origin] = login;
    const [first = ''] = candidates;
    return parsed.hasScheme ? first : first.replace('https://', '');
  };
  if (input.startUrls) settings.startUrls = input.startUrls.map(withoutLogin);
  if (input.sitemapUrls) settings.sitemapUrls = input.sitemapUrls.map(withoutLogin);

  if (input.proxy === null) delete secrets.proxyCredentials;
  if (input.proxy) {
    const proxy = parseProxy(input.proxy);
    if (!proxy) {
      throw new Refusal('bad-input', 'The proxy must be an address such as http://host:8080 or socks5://host:1080.');
    }
    if (loginOf(proxy)) secrets.proxyCredentials = proxy.href;
    settings.proxy = `${proxy.protocol}//${proxy.host}`;
  }
  return { settings, secrets };
}

/** Reads lines of `Name: value`. A refusal never shows a value. */
export function parseHeaderLines(lines: readonly string[]): [string, string][] {
  return lines
    .filter((line) => line.trim() !== '')
    .map((line, index) => {
      const colon = line.indexOf(':');
      const [name, value] = [line.slice(0, Math.max(colon, 0)).trim(), line.slice(colon + 1).trim()];
      if (!HEADER_NAME.test(name)) {
        throw new Refusal('bad-input', `Header ${index + 1} is not of the form "Name: value".`);
      }
      if (/[^\P{Cc}\t]/u.test(value)) {
        throw new Refusal('bad-input', `The ${name} header holds a line break or another control character.`);
      }
      if (TRANSPORT_HEADER.test(name)) {
        throw new Refusal('bad-input', `The ${name} header belongs to the connection and cannot be set.`);
      }
      return [name, value];
    });
}

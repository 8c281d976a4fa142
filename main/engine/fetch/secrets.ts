import { unescape as percentDecode } from 'node:querystring';
import { parseTyped } from '../../../app/addresses.ts';
import { Refusal } from '../../../app/errors.ts';
import type { SettingsInput } from '../../../app/project.ts';
import { type Tokens, takeTokens } from './address-tokens.ts';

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
  /** From the queries of start and sitemap addresses. */
  tokens?: Tokens;
  cookies: StoredCookie[];
  signIn?: { userAgent: string };
  importedCookies?: boolean;
}

export const NO_SECRETS: Secrets = { headers: [], credentials: {}, cookies: [] };

const PROXY_SCHEME = /^(?:https?|socks(?:4a?|5h?)?):$/;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const TRANSPORT_HEADER =
  /^(?:connection|content-length|expect|keep-alive|proxy-connection|te|transfer-encoding|upgrade)$/i;

/** These say what is wanted, not who is asking. */
const PREFERENCE_HEADER = /^(?:accept(?:-.*)?|cache-control|dnt|host|origin|pragma|referer|sec-.*|user-agent)$/i;
/** What is left of a value that the shell has split at a space. */
const SPLIT_VALUE = /^(?:basic|bearer|digest|token|negotiate|ntlm|oauth|api-?key|jwt|bot|ssws)?$/i;

export const credentialHeaders = ({ headers }: Secrets): Secrets['headers'] =>
  headers.filter(([name]) => !PREFERENCE_HEADER.test(name));

/** Whether the user gave anything by which a site would know them. */
export function hasCredentials(secrets: Secrets): boolean {
  const { credentials, tokens, signIn, importedCookies } = secrets;
  return Boolean(
    credentialHeaders(secrets).length || Object.keys({ ...credentials, ...tokens }).length || signIn || importedCookies,
  );
}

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

/**
 * A `/`, `?` or `#` in a password ends the host early, so that `ann:2024/hush@host` reads as port 2024 of a host "ann".
 * The problem never shows the address.
 */
export function passwordProblem(typed: string): string | undefined {
  const text = typed.replace(/^[\s"'<“‘]*(?:[a-z\d]+:\/\/)?/i, '');
  const [, name = '', port = '', path = ''] = /^([^/?#\\:[]+):([^/?#\\]*)([/?#\\].*@.*)$/s.exec(text) ?? [];
  // The password has ended, and a host follows it.
  if (!path || /@(?:localhost$|.*[.:])/.test(port)) return undefined;
  const [before, after] = [path.slice(0, path.lastIndexOf('@')), path.slice(path.lastIndexOf('@') + 1)];
  const namesAHost = /^(?:localhost|\[.+\]|\d+(?:\.\d+){3}|(?:[\w-]+\.)+[a-z]{2,})(?::\d+)?(?:[/?#]|$)/i.test(after);
  const isUsualPath = /\/$|[?&][\w.-]+=[^&]*$/.test(before) || /^\d(?:\.\d)?x\./.test(after);
  if (port.includes('@') && !namesAHost) return undefined;
  const isPort = /^\d+$/.test(port);
  if (isPort && /^(?:localhost|[\d.]+)$/i.test(name)) return undefined;
  if (isPort && (name.includes('.') ? isUsualPath || !namesAHost : isUsualPath && !namesAHost)) return undefined;
  return 'an address seems to hold a password with /, ? or # in it. Write those as %2F, %3F and %23. If it holds no password, write its @ as %40';
}

/** Moves every `user:password` and token out of the settings, which are shared with the folder. */
export function takeSecrets<Input extends Partial<SettingsInput>>(
  input: Input,
  held: Secrets,
): { settings: Input; secrets: Secrets } {
  const settings = { ...input };
  const secrets = { ...held, credentials: { ...held.credentials } };
  const tokens: Tokens = {};

  const withoutSecrets = (typed: string): string => {
    const parsed = /[@=]/.test(typed) ? parseTyped(typed) : undefined;
    if (!parsed) return typed;
    const { url, hasScheme } = parsed;
    const [login, query] = [loginOf(url), takeTokens(url, tokens)];
    if (!login && query === url.search) return typed;
    if (login) secrets.credentials[url.origin] = login;
    Object.assign(url, { username: '', password: '', search: query });
    return hasScheme ? url.href : url.href.replace('https://', '');
  };
  if (input.startUrls) settings.startUrls = input.startUrls.map(withoutSecrets);
  if (input.sitemapUrls) settings.sitemapUrls = input.sitemapUrls.map(withoutSecrets);
  if (Object.keys(tokens).length > 0) secrets.tokens = { ...held.tokens, ...tokens };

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
      if (SPLIT_VALUE.test(value)) {
        throw new Refusal(
          'bad-input',
          `Header ${index + 1} lacks its value. In a terminal, put quotes around the whole of 'Name: value'.`,
        );
      }
      return [name, value];
    });
}

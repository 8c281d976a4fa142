import { startCandidates } from '../../../app/addresses.ts';
import type { LinkUse } from '../../../app/link-use.ts';
import type { Settings } from '../../../app/project.ts';
import { wwwTwin } from '../../../app/rules/hosts.ts';
import { version } from '../../../package.json';
import { hasStandIn, type Token, withTokens } from './address-tokens.ts';
import type { Jar } from './cookie-jar.ts';
import { Echoes } from './echoes.ts';
import {
  basicAuthorization,
  credentialHeaders,
  hasCredentials,
  headerBytes,
  type Secrets,
  type StoredCookie,
} from './secrets.ts';
import { bareHost, copiedHosts, isWithin, sameSiteOrigins } from './sites.ts';

const PAGE_TYPES = 'text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8';
const ACCEPT: Partial<Record<LinkUse, string>> = {
  page: PAGE_TYPES,
  frame: PAGE_TYPES,
  image: 'image/*,*/*;q=0.8',
  style: 'text/css,*/*;q=0.1',
};
const LONGEST_REFERRER = 4096;

/** A site may tie a session to the browser that signed in, so that browser's name is kept. */
export const userAgentOf = (settings: Pick<Settings, 'userAgent'>, secrets: Secrets): string =>
  settings.userAgent ?? secrets.signIn?.userAgent ?? `Mozilla/5.0 (compatible; Sitefold/${version})`;

/** Of a normalised address, without the cost of parsing it. */
export const originOf = (address: string): string => address.slice(0, address.indexOf('/', 8));

const isPlain = (address: string): boolean => address.startsWith('http:');
const withScheme = (scheme: string, origin: string): string => scheme + origin.slice(origin.indexOf(':'));

/** As browsers do: the whole address within an origin, the origin to others, nothing from https down to http. */
function refererFor(origin: string, referrer: string): string | undefined {
  const from = originOf(referrer);
  if (from === origin && referrer.length <= LONGEST_REFERRER) return referrer;
  return isPlain(origin) && !isPlain(from) ? undefined : `${from}/`;
}

interface Occasion {
  use?: LinkUse;
  referrer?: string;
  guest?: boolean;
  /** Those of the caller, which may be a page's script. */
  headers?: Record<string, string>;
}

interface Presented {
  path: string;
  headers: Record<string, string>;
}

/** Who the site sees: decides which headers, credentials and cookies go to which origin. */
export class Visitor {
  #settings!: Settings;
  #secrets!: Secrets;
  #userAgent = '';
  #jar: Jar | undefined;
  /** The origins that get the user's own headers. */
  #homes = new Set<string>();
  /** Whether the user chose plain http for any start address. */
  #startsPlain = false;
  #copiedHosts: Set<string> | undefined;
  #echoes: Echoes | undefined;
  /** The http side of addresses typed without a scheme. One becomes a home only when a guest's copy starts there. */
  fallbacks = new Set<string>();
  /** Every address that a start address may mean. */
  typedAddresses = new Set<string>();
  /** Every origin that a start address may mean. */
  typedOrigins = new Set<string>();

  constructor(settings: Settings, secrets: Secrets) {
    this.#secrets = secrets;
    this.configure(settings);
  }

  configure(settings: Settings): void {
    const before = this.#settings?.startUrls;
    this.#settings = settings;
    this.#nameSelf();
    this.#copiedHosts = undefined;
    if (before?.join('\n') !== settings.startUrls.join('\n')) this.#readStarts();
  }

  #readStarts(): void {
    const candidates = this.#settings.startUrls.map(startCandidates);
    this.typedAddresses = new Set(candidates.flat());
    this.typedOrigins = new Set(candidates.flat().map(originOf));
    this.#homes = new Set(candidates.flatMap((addresses) => addresses.slice(0, 1).map(originOf)));
    this.fallbacks = this.typedOrigins.difference(this.#homes);
    this.#startsPlain = this.#homes.values().some(isPlain);
  }

  get hasCredentials(): boolean {
    return hasCredentials(this.#secrets);
  }

  get echoes(): Echoes {
    this.#echoes ??= new Echoes(this.#secrets);
    return this.#echoes;
  }

  setSecrets(secrets: Secrets): void {
    this.#secrets = secrets;
    this.#jar = undefined;
    this.#echoes = undefined;
    if (this.hasCredentials) this.#readStarts();
    this.#nameSelf();
  }

  secrets(): Secrets {
    return this.#jar ? { ...this.#secrets, cookies: this.#jar.stored() } : this.#secrets;
  }

  noteStart(origin: string): void {
    if (!this.fallbacks.has(origin) || this.hasCredentials) return;
    this.#homes.add(origin);
    this.#startsPlain = true;
  }

  /** Whether `openJar` must come before the next request. Most copies never load the cookie library. */
  get needsJar(): boolean {
    return !this.#jar && this.#secrets.cookies.length > 0;
  }

  async openJar(): Promise<Jar> {
    if (this.#jar) return this.#jar;
    const { Jar } = await import('./cookie-jar.ts');
    this.#jar ??= new Jar(this.#secrets.cookies);
    return this.#jar;
  }

  holdsSession(url: string): boolean {
    return this.holdsCredentials(url) || this.#holdsCookies(url);
  }

  holdsCredentials(url: string): boolean {
    const origin = originOf(url);
    if (this.#loginFor(origin) || (credentialHeaders(this.#secrets).length > 0 && this.#isHome(origin))) return true;
    if (hasStandIn(url) && this.#filled(url, origin) !== this.#filled(url, origin, true)) return true;
    const { signIn, importedCookies } = this.#secrets;
    return Boolean(signIn || importedCookies) && this.#cameWithCookies(url) && this.#holdsCookies(url);
  }

  /** Whether the user's cookies are all for this address's `www.` twin, or for its https side. */
  cookiesJustMiss(url: string): boolean {
    if (!this.#secrets.importedCookies) return false;
    const host = bareHost(url);
    const near = this.#secrets.cookies.filter(({ domain }) => isWithin(host, domain) || domain === wwwTwin(host));
    const fits = ({ domain, hostOnly, secure }: StoredCookie): boolean =>
      (hostOnly ? host === domain : isWithin(host, domain)) && !(secure && isPlain(url));
    return near.length > 0 && !near.some(fits);
  }

  /** What goes on the wire for an address. */
  present(url: string, origin: string, occasion: Occasion): Presented {
    const { guest } = occasion;
    const headers = this.#headersFor(url, origin, occasion);
    for (const [name, value] of Object.entries(occasion.headers ?? {})) {
      headers[name.toLowerCase()] = this.#filled(value, origin, guest);
    }
    return { path: this.#filled(url.slice(origin.length), origin, guest), headers };
  }

  #filled(text: string, origin: string, guest = false): string {
    if (!hasStandIn(text)) return text;
    const isFor = (token: Token): boolean => !guest && sameSiteOrigins(origin).includes(token.origin);
    return withTokens(text, this.#secrets.tokens ?? {}, isFor);
  }

  #headersFor(url: string, origin: string, { use = 'page', referrer, guest }: Occasion): Record<string, string> {
    const headers: Record<string, string> = {
      'user-agent': this.#userAgent,
      accept: ACCEPT[use] ?? '*/*',
      'accept-encoding': 'gzip, deflate, br, zstd',
    };
    const referer = referrer && refererFor(origin, referrer);
    if (referer) headers.referer = referer;
    if (guest) return headers;
    const login = this.#loginFor(origin);
    if (login) headers.authorization = basicAuthorization(login);
    if (this.#secrets.headers.length > 0 && this.#isHome(origin)) Object.assign(headers, this.#ownHeaders());
    const downgraded =
      isPlain(origin) && !this.#isHome(origin) && (!this.#startsPlain || this.#isHome(withScheme('https', origin)));
    const cookies = use === 'frame' && this.#isOtherSite(url) ? '' : this.#jar?.header(url, downgraded);
    if (cookies) headers.cookie = headers.cookie ? `${headers.cookie}; ${cookies}` : cookies;
    return headers;
  }

  /** A neighbour such as the user's webmail may share the site's cookies, and a frame would put it in the copy. */
  #isOtherSite(url: string): boolean {
    const { signIn, importedCookies } = this.#secrets;
    if (!(signIn || importedCookies) || this.#settings.scope === 'domain') return false;
    this.#copiedHosts ??= copiedHosts(this.#settings);
    return !this.#copiedHosts.has(bareHost(url));
  }

  #cameWithCookies(url: string): boolean {
    const host = bareHost(url);
    return this.#secrets.cookies.some(({ domain }) => isWithin(host, domain));
  }

  #holdsCookies(url: string): boolean {
    return this.#jar ? this.#jar.header(url, false) !== '' : this.#cameWithCookies(url);
  }

  #nameSelf(): void {
    this.#userAgent = headerBytes(userAgentOf(this.#settings, this.#secrets).replace(/\p{Cc}+/gu, ' '));
  }

  #isHome(origin: string): boolean {
    return this.#homes.has(origin) || sameSiteOrigins(origin).some((same) => this.#homes.has(same));
  }

  #loginFor(origin: string): string | undefined {
    const { credentials } = this.#secrets;
    if (this.fallbacks.has(origin) || Object.keys(credentials).length === 0) return undefined;
    return sameSiteOrigins(origin)
      .map((same) => credentials[same])
      .find(Boolean);
  }

  #ownHeaders(): Record<string, string> {
    const own = new Map<string, string>();
    for (const [typed, text] of this.#secrets.headers) {
      const [name, value] = [typed.toLowerCase(), headerBytes(text)];
      own.set(name, own.has(name) ? `${own.get(name)}${name === 'cookie' ? ';' : ','} ${value}` : value);
    }
    return Object.fromEntries(own);
  }
}

import { Cookie, CookieJar, MemoryCookieStore } from 'tough-cookie';
import type { StoredCookie } from './secrets.ts';

/** A browser's limits. Without them a site could grow the jar, and every request, without end. */
const MOST_BYTES = 4096;
const MOST_PER_DOMAIN = 180;
const LATEST_DATE_MS = 8.64e15;

/** tough-cookie decodes an address's path but not a cookie's, where browsers compare both as they are sent. */
const keepingEscapes = (url: string): string => url.replaceAll('%', '%25');
const asSent = (path: string): string => path.toWellFormed().replace(/[^!-~]+/g, encodeURIComponent);

/** The cookies of one copy, under a browser's rules. */
export class Jar {
  readonly #store = new MemoryCookieStore();
  readonly #jar = new CookieJar(this.#store, { looseMode: true, allowSecureOnLocal: false });
  /** Cookies that arrived over plain http, and so are no secret from the network. */
  readonly #plain = new WeakSet<Cookie>();

  constructor(cookies: StoredCookie[]) {
    for (const { name, expires, path, httpOnly = true, ...rest } of cookies) {
      const until = expires === null ? 'Infinity' : new Date(Math.min(expires * 1000, LATEST_DATE_MS));
      this.#store.putCookie(new Cookie({ ...rest, key: name, path: asSent(path), httpOnly, expires: until }), () => {});
    }
  }

  accept(url: string, lines: string[]): void {
    for (const line of lines) {
      const cookie = Cookie.parse(line, { loose: true });
      if (!cookie || cookie.key.length + cookie.value.length > MOST_BYTES) continue;
      // tough-cookie counts Max-Age from the last use, which would keep a cookie alive for ever.
      if (typeof cookie.maxAge === 'number') {
        cookie.expires = new Date(Math.min(Date.now() + Math.max(cookie.maxAge, -1) * 1000, LATEST_DATE_MS));
        cookie.maxAge = null;
      }
      // It also refuses a Domain that is an IP address, even the host's own.
      if (cookie.domain === new URL(url).hostname && /^[\d.]+$|^[^.]+$/.test(cookie.domain)) cookie.domain = null;
      cookie.path &&= asSent(Buffer.from(cookie.path, 'latin1').toString());
      const kept = this.#jar.setCookieSync(cookie, keepingEscapes(url), { ignoreError: true });
      if (!kept?.domain) continue;
      if (url.startsWith('http:')) this.#plain.add(kept);
      this.#trim(kept.domain);
    }
  }

  /** The Cookie header for an address. `plainOnly` holds back what was not itself received over plain http. */
  header(url: string, plainOnly: boolean): string {
    return this.#jar
      .getCookiesSync(keepingEscapes(url), { sort: true })
      .filter((cookie) => !plainOnly || this.#plain.has(cookie))
      .map((cookie) => cookie.cookieString())
      .join('; ');
  }

  stored(): StoredCookie[] {
    return Object.keys(this.#store.idx)
      .flatMap((domain) => this.#cookiesOf(domain))
      .filter((cookie) => cookie.TTL() > 0)
      .map(({ key, value, domain, hostOnly, path, secure, httpOnly, expires }) => ({
        name: key,
        value,
        domain: domain ?? '',
        hostOnly: hostOnly ?? false,
        path: path ?? '/',
        secure,
        httpOnly,
        expires: expires instanceof Date ? expires.getTime() / 1000 : null,
      }));
  }

  #cookiesOf(domain: string): Cookie[] {
    return Object.values(this.#store.idx[domain] ?? {}).flatMap((byName) => Object.values(byName));
  }

  /** Drops the newest beyond the limit: the oldest are the ones that hold the sign-in. */
  #trim(domain: string): void {
    const cookies = this.#cookiesOf(domain).sort((a, b) => a.creationIndex - b.creationIndex);
    const paths = this.#store.idx[domain] ?? {};
    const expired = cookies.filter((cookie) => cookie.TTL() <= 0);
    const surplus = cookies.filter((cookie) => cookie.TTL() > 0).slice(MOST_PER_DOMAIN, -1);
    for (const { path, key } of [...expired, ...surplus]) {
      const byName = paths[path ?? '/'] ?? {};
      delete byName[key];
      if (Object.keys(byName).length === 0) delete paths[path ?? '/'];
    }
  }
}

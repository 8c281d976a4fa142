/** A message from a tab, or from a frame or worker attached beneath it. */
export interface DevtoolsEvent {
  method: string;
  params: unknown;
  session: string;
}

/** Sent on a tab's own session once the tab no longer exists, for whatever reason. */
export const TAB_GONE = 'Sitefold.tabGone';

/** A cookie as the DevTools protocol gives it. */
export interface BrowserCookie {
  name: string;
  value: string;
  /** Starts with a dot unless the cookie is for that one host. */
  domain: string;
  path: string;
  /** Seconds since 1970, or -1 for a session cookie. */
  expires: number;
  httpOnly: boolean;
  secure: boolean;
  sameSite?: 'Strict' | 'Lax' | 'None';
}

/** All that is ever taken from a sign-in. */
export interface BrowserIdentity {
  cookies: BrowserCookie[];
  userAgent: string;
  /** `user:password` by origin, and for the proxy, where the prompt that asked for them was Sitefold's own. */
  credentials?: Record<string, string>;
  proxyLogin?: string;
}

/** How a copy reaches its site, which its sign-in window has to do too. */
export interface SignInRoute {
  /** With its user and password, if it has them. */
  proxy: string | null;
  trustedHosts: string[];
}

/** A proxy as Chromium wants it: with no password, and under the only names that it has for SOCKS. */
export function proxyRule(proxy: string): string {
  const { protocol, host } = new URL(proxy);
  return `${protocol.replace(/^socks(?:5h)?:/, 'socks5:').replace('socks4a', 'socks4')}//${host}`;
}

/** A bypass rule. Without it, every port on this computer would go around the proxy. */
export const PROXY_EVERYTHING = '<-loopback>';

/**
 * A browser with an empty, throwaway profile. Only plain data crosses it, so it works between threads.
 * One opened to render is hidden and has no network of its own.
 */
export interface DevtoolsPort {
  /** Returns the new tab's session. */
  openTab(url: string): Promise<string>;
  /** Works on a hung tab too, and never rejects. */
  closeTab(session: string): Promise<void>;
  /** Rejects if the command fails or its session ends first. */
  send(method: string, params: object, session: string): Promise<unknown>;
  onEvent(listener: (event: DevtoolsEvent) => void): void;
  identity(): Promise<BrowserIdentity>;
  /** Settles when the browser is gone, closed or crashed. */
  closed: Promise<void>;
  /** Ends the browser and removes its profile. */
  close(): Promise<void>;
}

export type BrowserPurpose = 'render' | 'sign-in';

/** Gives `undefined` when no browser is installed, and rejects with the cause when one does not start. */
export type OpenBrowser = (purpose: BrowserPurpose, route?: SignInRoute) => Promise<DevtoolsPort | undefined>;

export const INSTALL_A_BROWSER =
  'Install Google Chrome, Chromium or Microsoft Edge, or set SITEFOLD_BROWSER to the path of one.';

import { BrowserWindow, type WebPreferences } from 'electron';
import { parseHost } from '../../app/rules/hosts.ts';
import { loginOf } from '../engine/fetch/secrets.ts';
import type { SignInRoute } from '../engine/render/devtools.ts';
import { askForPassword } from './password-prompt.ts';

const isWebPage = (url: string): boolean => /^https?:/.test(url);

/** The visible window of a sign-in, and those that its pages open. */
export class SignInWindows {
  /** What was typed into the prompt: `user:password` by origin, and the proxy's. */
  readonly credentials: Record<string, string> = {};
  proxyLogin: string | undefined;

  constructor(
    private readonly webPreferences: WebPreferences,
    private readonly route: SignInRoute | undefined,
    private readonly onPopup: (popup: BrowserWindow) => void,
  ) {}

  open(url: string): BrowserWindow {
    const { webPreferences } = this;
    const window = new BrowserWindow({
      width: 1100,
      height: 850,
      title: 'Sign in',
      autoHideMenuBar: true,
      webPreferences,
    });
    this.#guard(window);
    // A redirect to a sign-in page also rejects, so only an empty window is worth a word.
    window.loadURL(url).catch((error: Error & { code?: string }) => {
      if (error.code !== 'ERR_ABORTED' && !window.isDestroyed())
        window.setTitle(`The site did not load: ${error.code}`);
    });
    return window;
  }

  #guard(window: BrowserWindow): void {
    const { webContents } = window;
    // There is no address bar, so the title says whose page is asking for the password.
    window.on('page-title-updated', (event) => event.preventDefault());
    webContents.on('did-navigate', (_event, url) => window.setTitle(`Sign in: ${new URL(url).origin}`));
    webContents.on('will-navigate', (event) => isWebPage(event.url) || event.preventDefault());
    // Electron shows no "Leave this page?" question, so a page that asks one could never be left or closed.
    webContents.on('will-prevent-unload', (event) => event.preventDefault());
    webContents.on('certificate-error', (event, url, _error, _certificate, decide) => {
      event.preventDefault();
      decide(this.#trusts(new URL(url)));
    });
    webContents.on('login', async (event, details, challenge, answer) => {
      event.preventDefault();
      const login = await this.#loginFor(window, details, challenge);
      const colon = login?.indexOf(':');
      if (login === undefined) answer();
      else answer(login.slice(0, colon), login.slice((colon ?? 0) + 1));
    });
    // "Sign in with" buttons open a window of their own.
    const overrideBrowserWindowOptions = { autoHideMenuBar: true, webPreferences: this.webPreferences };
    webContents.setWindowOpenHandler(({ url }) =>
      isWebPage(url) || url === 'about:blank' ? { action: 'allow', overrideBrowserWindowOptions } : { action: 'deny' },
    );
    webContents.on('did-create-window', (popup) => {
      this.onPopup(popup);
      this.#guard(popup);
    });
  }

  #trusts({ host, hostname }: URL): boolean {
    return this.route?.trustedHosts.some((trusted) => [host, hostname].includes(parseHost(trusted) ?? '')) ?? false;
  }

  async #loginFor(
    window: BrowserWindow,
    { url, firstAuthAttempt, isRequestForNavigation }: Electron.AuthenticationResponseDetails,
    { isProxy, host, scheme }: Electron.AuthInfo,
  ): Promise<string | undefined> {
    const ask = (asker: string) => askForPassword(window, asker, this.webPreferences);
    if (isProxy) {
      const proxy = URL.parse(this.route?.proxy ?? '');
      const held = proxy && firstAuthAttempt ? loginOf(proxy) : undefined;
      if (held) return held;
      this.proxyLogin = await ask(`The proxy ${host}`);
      return this.proxyLogin;
    }
    const { origin } = new URL(url);
    // As in a browser, a picture from another site cannot ask for a password.
    if (!isRequestForNavigation && origin !== URL.parse(window.webContents.getURL())?.origin) return undefined;
    delete this.credentials[origin];
    const login = await ask(origin);
    // The copy sends Basic, which would lay open a password that was given for a scheme that hides it.
    if (login && scheme === 'basic') this.credentials[origin] = login;
    return login;
  }
}

import { Refusal } from '../../../app/errors.ts';
import { type BrowserIdentity, INSTALL_A_BROWSER, type OpenBrowser, type SignInRoute, TAB_GONE } from './devtools.ts';

const REMEMBER_MS = 500;

export interface SignIn {
  /** Settles when the window is gone. */
  closed: Promise<void>;
  /** Takes the session and closes the window. Works after the person has closed it, too. */
  finish(): Promise<BrowserIdentity>;
  cancel(): Promise<void>;
}

/** Opens the site in a window. Its pages and requests are never inspected, so no form's password comes this way. */
export async function beginSignIn(url: string, openBrowser: OpenBrowser, route?: SignInRoute): Promise<SignIn> {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    throw new Refusal('bad-input', 'Signing in needs a web address that starts with http:// or https://.');
  }
  const browser = await openBrowser('sign-in', route);
  if (!browser) throw new Refusal('no-browser', `Signing in needs a browser. ${INSTALL_A_BROWSER}`);

  const windowGone = new Promise<void>((resolve) => browser.onEvent(({ method }) => method === TAB_GONE && resolve()));
  let identity: BrowserIdentity;
  try {
    await browser.openTab(url);
    identity = await browser.identity();
  } catch (error) {
    await browser.close();
    throw new Refusal('no-browser', `The sign-in window did not open: ${(error as Error).message}`);
  }

  // Quitting the whole browser takes its cookies with it, so the latest are always at hand.
  const remember = async (): Promise<void> => {
    identity = await browser.identity().catch(() => identity);
  };
  const remembering = setInterval(remember, REMEMBER_MS);
  const closed = Promise.race([windowGone.then(remember), browser.closed]);
  void browser.closed.then(() => clearInterval(remembering));

  return {
    closed,
    async finish() {
      await remember();
      await browser.close();
      return identity;
    },
    cancel: () => browser.close(),
  };
}

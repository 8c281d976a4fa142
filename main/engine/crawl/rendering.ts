import { hasRoute, liveAddress, routeAddress, withoutRoute } from '../../../app/hash-routes.ts';
import { PASSING } from '../../../app/reasons.ts';
import { type Address, toAddress } from '../../../app/rules/url-key.ts';
import type { Admitting } from '../admit/admission.ts';
import type { SiteResponse } from '../download/response.ts';
import { userAgentOf } from '../fetch/client.ts';
import { hasCredentials, type Secrets } from '../fetch/secrets.ts';
import type { Scan } from '../links/scan.ts';
import type { Mirror } from '../mirror/staging.ts';
import type { Rendered } from '../process/process.ts';
import { type BrowserCookie, INSTALL_A_BROWSER, type OpenBrowser } from '../render/devtools.ts';
import { PressMemory } from '../render/pressing.ts';
import type { Answer, Answerer, Rendered as Opened, Question, Renderer } from '../render/renderer.ts';
import { storedAnswer, storedCopyOf } from '../render/stored-answers.ts';
import type { Wishes } from '../render/visit.ts';
import { looksLikeSignIn } from '../signs/account.ts';
import { type AddressRow, answeredAt } from '../store/rows.ts';
import type { Activity } from './activity.ts';
import type { Scheduler } from './scheduler.ts';

export interface BrowserAccess {
  openBrowser?: OpenBrowser;
  secrets(): Secrets;
}

type RenderingParts = Admitting & Mirror & { scheduler: Scheduler; activity: Activity; browser: BrowserAccess };

/** With this many pages waiting for a tab, no more are fetched. */
const LONGEST_LINE = 16;
/** Noted on the saved page, so that an update or a repair renders it even if the site has not changed. */
const NO_BROWSER = { failure: { reason: 'render-failed', detail: INSTALL_A_BROWSER } } as const;

/** A hash route such as `#/login` counts as the path. */
function isSignInPage(live: string): boolean {
  const address = toAddress(live.replace(/\/?(\?[^#]*)?#!?\//, '/'));
  return address !== undefined && looksLikeSignIn(address);
}

/** The crawl's side of rendering: which pages need it, and answering the browser from the copy. */
export class Rendering {
  /** Pages that have arrived and wait for their turn. Another page may need them meanwhile. */
  readonly #inLine = new Map<number, Answer>();
  /** Rows that have been requested with a script's own headers. */
  readonly #askedAsScript = new Set<number>();
  /** Pages in line that asked for something which another try may bring. */
  readonly #wentWithout = new Set<number>();
  #renderer?: Promise<Renderer>;
  #hasNoBrowser = false;

  readonly pressMemory: PressMemory;

  constructor(private readonly parts: RenderingParts) {
    this.pressMemory = new PressMemory(hasCredentials(parts.browser.secrets()));
  }

  get hasRoom(): boolean {
    return this.#inLine.size < LONGEST_LINE;
  }

  /** The page as its scripts leave it. Undefined for a page that needs no browser. */
  async snapshot(row: AddressRow, response: SiteResponse, body: Buffer, scan: Scan): Promise<Rendered | undefined> {
    const { url } = response;
    const { store, activity, browser } = this.parts;
    if (!this.#isWanted(row, response, scan) || !browser.openBrowser) return undefined;
    if (this.#hasNoBrowser) return NO_BROWSER;

    // The browser is to read the page as the engine did, whatever the header said.
    const headers = { ...response.headers, 'content-type': `text/html; charset=${scan.encoding}` };
    const own = { status: 200, headers, body };
    this.#inLine.set(row.id, own);
    activity.announce(row.id);
    try {
      // A frozen page has no scripts, so nothing that its controls would load is of use.
      const press = store.scripts.verdictOn(row.id) === 'frozen' ? undefined : this.pressMemory;
      const result = await this.#render(row, url, own, 'link', { press });
      if (result === 'no-browser') {
        this.#hasNoBrowser = true;
        store.cards.raise({ id: 'needs-browser', kind: 'needs-browser', url });
        return NO_BROWSER;
      }
      if ('failure' in result) return result;
      store.cards.withdraw('needs-browser');
      const wasSentToSignIn = isSignInPage(result.endedAt) && !isSignInPage(liveAddress(url));
      if (wasSentToSignIn) return { failure: { reason: 'sign-in' } };
      this.admitFound(row, result.links);
      const failure = this.#wentWithout.has(row.id) ? ({ reason: 'data-failed' } as const) : undefined;
      return { snapshot: Buffer.from(result.html), failure };
    } finally {
      this.#wentWithout.delete(row.id);
      this.#inLine.delete(row.id);
    }
  }

  /** Opens a page that is saved already. What it asks for and does not get is no gap unless the site is at fault. */
  async open(row: AddressRow, wishes: Wishes): Promise<Opened> {
    const own = storedAnswer(storedCopyOf(this.parts), row);
    if (!own) return { failure: { reason: 'file-missing' } };
    if (this.#hasNoBrowser) return 'no-browser';
    const result = await this.#render(row, answeredAt(row), own, 'guess', wishes);
    this.#hasNoBrowser = result === 'no-browser';
    return result;
  }

  /** Lets in the pages that a page's scripts and controls have linked to. */
  admitFound(page: AddressRow, links: string[]): void {
    const { rules, admission, activity } = this.parts;
    for (const link of activity.signal.aborted ? [] : links) {
      const url = toAddress((link.startsWith(`${page.origin}/`) && routeAddress(link)) || link);
      if (url && rules.scope.contains(url)) admission.link(url, 'page', 'link', page);
    }
  }

  /** Asks for a saved page in full, so that it is rendered this time. */
  fetchAgain(row: AddressRow): void {
    this.parts.store.queue.add(row);
    this.parts.scheduler.hurry(row, { headers: {} });
  }

  renderer(): Promise<Renderer> {
    const { rules, browser } = this.parts;
    this.#renderer ??= import('../render/renderer.ts').then(({ createRenderer }) =>
      createRenderer({
        openBrowser: browser.openBrowser ?? (async () => undefined),
        userAgent: userAgentOf(rules.settings, browser.secrets()),
        cookiesFor: (page) => this.#readableCookies(page),
      }),
    );
    return this.#renderer;
  }

  async #render(
    row: AddressRow,
    url: Address,
    own: Answer,
    source: AddressRow['source'],
    wishes: Wishes,
  ): Promise<Opened> {
    const { activity } = this.parts;
    const answer: Answerer = async (question) =>
      question.main || question.url === withoutRoute(url)
        ? own
        : activity.track(() => this.#answer(question, row, source));
    return (await this.renderer()).render(url, answer, activity.signal, wishes);
  }

  async close(): Promise<void> {
    await (await this.#renderer)?.close();
  }

  #isWanted(row: AddressRow, { url, headers }: SiteResponse, scan: Scan): boolean {
    const { settings, scope } = this.parts.rules;
    const isEmpty =
      scan.scriptShell ||
      hasRoute(url) ||
      (row.state === 'saved' && this.parts.store.scripts.verdictOn(row.id) === 'frozen');
    if (settings.render === 'never' || (settings.render === 'auto' && !isEmpty)) return false;
    // A snapshot is HTML, which a file saved as XHTML could not hold.
    if (headers['content-type']?.includes('xhtml')) return false;
    // A script may fetch a page ahead of the link to it. Other HTML that it fetches is a fragment.
    return row.use === 'page' || (scope.contains(url) && (row.use === 'frame' || (row.use === 'asset' && isEmpty)));
  }

  /** Apps look in `document.cookie` to see who is signed in. What the site hides from scripts stays hidden. */
  #readableCookies(page: Address): BrowserCookie[] {
    const host = `.${new URL(page).hostname}`;
    return this.parts.browser
      .secrets()
      .cookies.filter(({ domain, httpOnly }) => httpOnly === false && host.endsWith(`.${domain}`))
      .map(({ name, value, domain, hostOnly, path, secure }) => ({
        name,
        value,
        path,
        secure,
        domain: hostOnly ? domain : `.${domain}`,
        expires: -1,
        httpOnly: false,
      }));
  }

  /** Whether the crawl, which asks without a script's key or origin, got less than the script would. */
  #needsAskingAgain(row: AddressRow, headers: Question['headers']): boolean {
    if (this.#askedAsScript.has(row.id) || Object.keys(headers).length === 0) return false;
    if (row.state === 'failed') return row.status !== null && row.status < 500 && row.reason !== 'not-found';
    if (row.state !== 'saved') return false;
    const hasKey = Object.keys(headers).some((name) => name !== 'accept' && name !== 'origin');
    const isForeign = headers.origin !== undefined && headers.origin !== row.origin;
    return hasKey || (isForeign && !this.parts.store.captures.headers(row.id)['access-control-allow-origin']);
  }

  /** What a page asks for is an ordinary address of the copy, so every rule applies and it is fetched once. */
  async #answer(
    { url, use, headers }: Question,
    page: AddressRow,
    given: AddressRow['source'],
  ): Promise<Answer | undefined> {
    const { store, rules, admission, scheduler, activity } = this.parts;
    const { signal } = activity;
    if (signal.aborted) return undefined;
    const isNew = !store.addresses.leader(rules.keys.keyOf(url));
    // A frame that a script adds from elsewhere is nearly always an advertisement, and brings many more.
    if (isNew && given === 'guess' && use === 'frame' && !rules.scope.contains(url)) return undefined;
    let source = given;
    const { id } = admission.link(url, use, source, page);
    if (use === 'asset') store.scripts.markRead(id);
    const scriptHeaders = use === 'asset' ? headers : undefined;
    if (isNew && scriptHeaders) this.#askedAsScript.add(id);
    while (!signal.aborted) {
      const asked = store.addresses.byId(id) as AddressRow;
      const row = (asked.folded && store.addresses.leader(asked.key)) || asked;
      if (this.#inLine.has(row.id)) return this.#inLine.get(row.id);
      if (
        source === 'guess' &&
        row.reason === 'wrong-guess' &&
        (row.status ?? 0) >= 500 &&
        row.origin === page.origin
      ) {
        source = 'link';
        admission.link(url, use, source, page);
        continue;
      }
      if (!row.queued) {
        const mayComeLater = row.state === 'failed' && row.reason !== null && PASSING.includes(row.reason);
        if (mayComeLater && (use === 'asset' || use === 'script') && this.#inLine.has(page.id))
          this.#wentWithout.add(page.id);
        if (!this.#needsAskingAgain(row, headers)) return storedAnswer(storedCopyOf(this.parts), row);
        this.#askedAsScript.add(row.id);
        store.queue.add(row);
      }
      scheduler.hurry(row, { headers: scriptHeaders });
      await activity.news(row.id);
    }
    return undefined;
  }
}

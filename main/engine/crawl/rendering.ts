import { readFileSync } from 'node:fs';
import { hasRoute, liveAddress, withoutRoute } from '../../../app/hash-routes.ts';
import type { Failure } from '../../../app/reasons.ts';
import { type Address, toAddress } from '../../../app/rules/url-key.ts';
import { type Reply, userAgentOf } from '../fetch/client.ts';
import type { Scan } from '../links/scan.ts';
import { type BrowserCookie, INSTALL_A_BROWSER } from '../render/devtools.ts';
import type { Answer, Answerer, Question, Renderer } from '../render/renderer.ts';
import { requeue } from '../store/addresses.ts';
import { readHeaders, readOriginal } from '../store/originals.ts';
import type { AddressRow } from '../store/rows.ts';
import { looksLikeSignIn } from '../watch/account.ts';
import type { Crawl } from './crawl.ts';
import type { Visit } from './visit.ts';

/** With this many pages waiting for a tab, no more are fetched. */
const LONGEST_LINE = 16;
const LARGEST_ANSWER = 64 * 2 ** 20;
const NO_BODY = Buffer.alloc(0);
/** Noted on the saved page, so that an update or a repair renders it even if the site has not changed. */
const NO_BROWSER = { failure: { reason: 'render-failed', detail: INSTALL_A_BROWSER } } as const;

/** A hash route such as `#/login` counts as the path. */
function isSignInPage(live: string): boolean {
  const address = toAddress(live.replace(/\/?(\?[^#]*)?#!?\//, '/'));
  return address !== undefined && looksLikeSignIn(address);
}

/** The crawl's side of rendering: which pages need it, and answering the browser from the copy. */
export class Rendering {
  readonly #crawl: Crawl;
  /** Pages that have arrived and wait for their turn. Another page may need them meanwhile. */
  readonly #inLine = new Map<number, Answer>();
  /** Rows that have been requested with a script's own headers. */
  readonly #askedAsScript = new Set<number>();
  #renderer?: Promise<Renderer>;
  #hasNoBrowser = false;

  constructor(crawl: Crawl) {
    this.#crawl = crawl;
  }

  get hasRoom(): boolean {
    return this.#inLine.size < LONGEST_LINE;
  }

  /** The page as its scripts leave it. Undefined for a page that needs no browser. */
  async snapshot(
    visit: Visit,
    reply: Reply,
    body: Buffer,
    scan: Scan,
  ): Promise<{ snapshot?: Buffer; failure?: Failure } | undefined> {
    const { row, url } = visit;
    const { insights, openBrowser, signal, client, workspace } = this.#crawl;
    if (!this.#isWanted(visit, reply, scan) || !openBrowser) return undefined;
    if (this.#hasNoBrowser) return NO_BROWSER;

    // The browser is to read the page as the engine did, whatever the header said.
    const headers = { ...reply.headers, 'content-type': `text/html; charset=${scan.encoding}` };
    const own = { status: 200, headers, body };
    this.#inLine.set(row.id, own);
    this.#crawl.announce(row.id);
    try {
      this.#renderer ??= import('../render/renderer.ts').then(({ createRenderer }) =>
        createRenderer({
          openBrowser,
          userAgent: userAgentOf(workspace.settings, client.secrets()),
          cookiesFor: (page) => this.#readableCookies(page),
        }),
      );
      const answer: Answerer = async (question) =>
        question.main || question.url === withoutRoute(url)
          ? own
          : this.#crawl.track(() => this.#answer(question, row));
      const result = await (await this.#renderer).render(url, answer, signal);
      if (result === 'no-browser') {
        this.#hasNoBrowser = true;
        insights.raise({ id: 'needs-browser', kind: 'needs-browser', url });
        return NO_BROWSER;
      }
      if ('failure' in result) return result;
      insights.withdraw('needs-browser');
      const wasSentToSignIn = isSignInPage(result.endedAt) && !isSignInPage(liveAddress(url));
      return wasSentToSignIn ? { failure: { reason: 'sign-in' } } : { snapshot: Buffer.from(result.html) };
    } finally {
      this.#inLine.delete(row.id);
    }
  }

  async close(): Promise<void> {
    await (await this.#renderer)?.close();
  }

  #isWanted({ row, url }: Visit, { headers }: Reply, scan: Scan): boolean {
    const { settings, scope } = this.#crawl.workspace;
    const isEmpty = scan.scriptShell || hasRoute(url);
    if (settings.render === 'never' || (settings.render === 'auto' && !isEmpty)) return false;
    // A snapshot is HTML, which a file saved as XHTML could not hold.
    if (headers['content-type']?.includes('xhtml')) return false;
    // A script may fetch a page ahead of the link to it. Other HTML that it fetches is a fragment.
    return row.use === 'page' || (scope.contains(url) && (row.use === 'frame' || (row.use === 'asset' && isEmpty)));
  }

  /** Apps look in `document.cookie` to see who is signed in. What the site hides from scripts stays hidden. */
  #readableCookies(page: Address): BrowserCookie[] {
    const host = `.${new URL(page).hostname}`;
    return this.#crawl.client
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
    return hasKey || (isForeign && !readHeaders(this.#crawl.workspace.store, row.id)['access-control-allow-origin']);
  }

  /** What a page asks for is an ordinary address of the copy, so every rule applies and it is fetched once. */
  async #answer({ url, use, headers }: Question, page: AddressRow): Promise<Answer | undefined> {
    const { workspace, frontier, signal } = this.#crawl;
    const { store, admission } = workspace;
    if (signal.aborted) return undefined;
    const isNew = !store.leader(workspace.keys.keyOf(url));
    const { id } = admission.link(url, use, 'link', page);
    const scriptHeaders = use === 'asset' ? headers : undefined;
    if (isNew && scriptHeaders) this.#askedAsScript.add(id);
    while (!signal.aborted) {
      const asked = store.address(id) as AddressRow;
      const row = (asked.folded && store.leader(asked.key)) || asked;
      if (this.#inLine.has(row.id)) return this.#inLine.get(row.id);
      if (!row.queued) {
        if (!this.#needsAskingAgain(row, headers)) return this.#stored(row);
        this.#askedAsScript.add(row.id);
        requeue(store, row);
      }
      frontier.hurry(row, scriptHeaders);
      await this.#crawl.news(row.id);
    }
    return undefined;
  }

  #stored(row: AddressRow): Answer | undefined {
    const { store, staging } = this.#crawl.workspace;
    if (row.state === 'redirected') {
      const location = store.address(row.redirectTo ?? 0)?.url ?? '';
      return { status: 302, headers: { ...readHeaders(store, row.id), location }, body: NO_BODY };
    }
    const file = store.destination(row);
    if (file.path === null || file.bytes > LARGEST_ANSWER) {
      return row.state === 'failed' && row.status ? { status: row.status, headers: {}, body: NO_BODY } : undefined;
    }
    const { headers = {}, body } = readOriginal(store, file.id) ?? {};
    if (body) return { status: 200, headers, body };
    staging.settle(file.path);
    try {
      return { status: 200, headers, body: readFileSync(staging.locate(file.path)) };
    } catch {
      // Someone has removed the file. That is for a repair to mend, and must not end the copy.
      return undefined;
    }
  }
}

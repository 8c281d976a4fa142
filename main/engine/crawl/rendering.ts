import { readFileSync } from 'node:fs';
import { hasRoute, withoutRoute } from '../../../app/hash-routes.ts';
import type { Failure } from '../../../app/reasons.ts';
import { type Reply, userAgentOf } from '../fetch/client.ts';
import type { Scan } from '../links/scan.ts';
import type { Answerer, createRenderer } from '../render/renderer.ts';
import { readOriginal } from '../store/originals.ts';
import type { AddressRow } from '../store/rows.ts';
import type { Crawl } from './crawl.ts';
import type { Visit } from './visit.ts';

type Answer = Awaited<ReturnType<Answerer>>;
type Request = Parameters<Answerer>[0];

/** With this many pages waiting for a tab, no more are fetched. */
const LONGEST_LINE = 16;
const LARGEST_ANSWER = 64 * 2 ** 20;

/** The crawl's side of rendering: which pages need it, and answering the browser from the copy. */
export class Rendering {
  readonly #crawl: Crawl;
  /** Pages that have arrived and wait for their turn. Another page may need them meanwhile. */
  readonly #inLine = new Map<number, Answer>();
  #renderer?: Promise<ReturnType<typeof createRenderer>>;
  #hasNoBrowser = false;

  constructor(crawl: Crawl) {
    this.#crawl = crawl;
  }

  get hasRoom(): boolean {
    return this.#inLine.size < LONGEST_LINE;
  }

  /** The page as its scripts leave it. Undefined for a page that needs no browser, or has none. */
  async snapshot(
    { row, url }: Visit,
    { status, headers }: Reply,
    body: Buffer,
    scan: Scan,
  ): Promise<{ snapshot: Buffer } | { failure: Failure } | undefined> {
    const { workspace, insights, openBrowser, signal } = this.#crawl;
    const { render } = workspace.settings;
    const isOwnPage = row.use === 'page' || (row.use === 'frame' && workspace.scope.contains(url));
    const isWanted = render === 'always' || (render === 'auto' && (scan.scriptShell || hasRoute(url)));
    if (!isWanted || !isOwnPage || !openBrowser || this.#hasNoBrowser) return undefined;

    const own = { status, headers, body };
    this.#inLine.set(row.id, own);
    this.#crawl.announce(row.id);
    try {
      this.#renderer ??= import('../render/renderer.ts').then(({ createRenderer }) =>
        createRenderer({ openBrowser, userAgent: userAgentOf(workspace.settings, this.#crawl.client.secrets()) }),
      );
      const answer: Answerer = async (request) =>
        request.url === withoutRoute(url) ? own : this.#crawl.track(() => this.#answer(request, row));
      const result = await (await this.#renderer).render(url, answer, signal);
      if (result !== 'no-browser') return 'failure' in result ? result : { snapshot: Buffer.from(result.html) };
      this.#hasNoBrowser = true;
      insights.raise({ id: 'needs-browser', kind: 'needs-browser', url });
      return undefined;
    } finally {
      this.#inLine.delete(row.id);
    }
  }

  async close(): Promise<void> {
    await (await this.#renderer)?.close();
  }

  /** What a page asks for is an ordinary address of the copy, so every rule applies and it is fetched once. */
  async #answer({ url, use, headers }: Request, page: AddressRow): Promise<Answer> {
    const { workspace, frontier, signal } = this.#crawl;
    const { store, staging, admission } = workspace;
    if (signal.aborted) return undefined;
    const { id } = admission.link(url, use, 'link', page);
    for (;;) {
      if (signal.aborted) return undefined;
      const asked = store.address(id) as AddressRow;
      const row = (asked.folded && store.leader(asked.key)) || asked;
      if (this.#inLine.has(row.id)) return this.#inLine.get(row.id);
      if (row.queued) {
        frontier.hurry(row, headers);
        await this.#crawl.news(row.id);
        continue;
      }
      if (row.state === 'redirected') {
        return {
          status: 302,
          headers: { location: store.address(row.redirectTo ?? 0)?.url ?? '' },
          body: Buffer.alloc(0),
        };
      }
      const file = store.destination(row);
      if (file.path === null || file.bytes > LARGEST_ANSWER) {
        return row.state === 'failed' && row.status
          ? { status: row.status, headers: {}, body: Buffer.alloc(0) }
          : undefined;
      }
      const original = readOriginal(store, file.id);
      if (!original?.body) staging.settle(file.path);
      return {
        status: 200,
        headers: original?.headers ?? {},
        body: original?.body ?? readFileSync(staging.locate(file.path)),
      };
    }
  }
}

import { availableParallelism } from 'node:os';
import type { Failure } from '../../../app/reasons.ts';
import type { Address } from '../../../app/rules/url-key.ts';
import type { BrowserCookie, DevtoolsPort, OpenBrowser } from './devtools.ts';
import type { Answerer } from './requests.ts';
import { LIMITS, type Limits } from './settle.ts';
import { Tab } from './tab.ts';
import type { Snapshot, Wishes } from './visit.ts';

export type { Answer, Answerer, Question } from './requests.ts';

export type Rendered = Snapshot | { failure: Failure } | 'no-browser';

export interface RendererOptions {
  openBrowser: OpenBrowser;
  userAgent: string;
  tabs?: number;
  /** The cookies that a page's scripts may read. Requests get theirs from the engine. */
  cookiesFor?(url: Address): BrowserCookie[];
  limits?: Partial<Limits>;
}

export interface Renderer {
  /** Never rejects. Pages beyond the number of tabs wait their turn. */
  render(url: Address, answer: Answerer, signal?: AbortSignal, wishes?: Wishes): Promise<Rendered>;
  close(): Promise<void>;
}

interface Order {
  url: Address;
  answer: Answerer;
  signal?: AbortSignal;
  wishes: Wishes;
}

interface Browser {
  port: DevtoolsPort;
  tabs: Set<Tab>;
  /** Tabs that are free, or about to be. */
  spare: Promise<Tab | undefined>[];
  isGone: boolean;
}

/** A tab mostly waits, for frames and for answers, so even two cores keep four busy. */
export const DEFAULT_TABS = Math.min(Math.max(availableParallelism(), 4), 8);

const STOPPED = { failure: { reason: 'stopped' } } as const;

/** Runs pages in a browser, which starts on first use and again after a crash. */
export function createRenderer(options: RendererOptions): Renderer {
  const limits = { ...LIMITS, ...options.limits };
  const queue = new Set<() => void>();
  let freeTabs = options.tabs ?? DEFAULT_TABS;
  let current: Promise<Browser | undefined> | undefined;
  let isClosed = false;

  async function start(): Promise<Browser | undefined> {
    const port = await options.openBrowser('render');
    if (!port) return undefined;
    const browser: Browser = { port, tabs: new Set(), spare: [], isGone: false };
    port.onEvent((event) => {
      for (const tab of browser.tabs) tab.handle(event);
    });
    void port.closed.then(() => {
      browser.isGone = true;
      current = undefined;
      for (const tab of browser.tabs) tab.break('The browser crashed');
    });
    return browser;
  }

  /** A browser that is itself stuck is ended, so that the next page gets a new one. */
  async function unlessStuck<Result>({ port }: Browser, work: Promise<Result>): Promise<Result> {
    const impatience = setTimeout(() => void port.close(), 2 * LIMITS.hungMs);
    return work.finally(() => clearTimeout(impatience));
  }

  async function discard(browser: Browser, tab: Tab): Promise<undefined> {
    await unlessStuck(browser, tab.close());
    browser.tabs.delete(tab);
  }

  async function renderIn(browser: Browser, { url, answer, signal, wishes }: Order): Promise<Snapshot> {
    const used = await browser.spare.shift();
    const openTab = (): Promise<string> => unlessStuck(browser, browser.port.openTab('about:blank'));
    const tab = used ?? new Tab(browser.port, await openTab(), options.userAgent, limits);
    const stop = (): void => tab.break('Stopped');
    browser.tabs.add(tab);
    signal?.addEventListener('abort', stop);
    try {
      signal?.throwIfAborted();
      if (!used) await tab.prepare();
      const snapshot = await tab.render(url, answer, options.cookiesFor?.(url) ?? [], wishes);
      browser.spare.push(
        tab.clear().then(
          () => tab,
          () => discard(browser, tab),
        ),
      );
      return snapshot;
    } catch (error) {
      browser.spare.push(discard(browser, tab));
      throw error;
    } finally {
      signal?.removeEventListener('abort', stop);
    }
  }

  async function attempt(order: Order, isRetry = false): Promise<Rendered> {
    const { signal } = order;
    if (isClosed || signal?.aborted) return STOPPED;
    let browser: Browser | undefined;
    try {
      current ??= start();
      browser = await current;
      return browser ? await renderIn(browser, order) : 'no-browser';
    } catch (error) {
      if (isClosed || signal?.aborted) return STOPPED;
      // A dying browser takes every open page with it, and most of them are not to blame.
      if (browser && !isRetry && (await hasDied(browser))) return attempt(order, true);
      return { failure: { reason: 'render-failed', detail: (error as Error).message } };
    }
  }

  async function hasDied(browser: Browser): Promise<boolean> {
    await unlessStuck(browser, browser.port.identity()).catch(() => browser.port.close());
    return browser.isGone;
  }

  /** False if the page was stopped while it waited. */
  function turn(signal?: AbortSignal): Promise<boolean> | boolean {
    if (freeTabs > 0) return freeTabs-- > 0;
    return new Promise((resolve) => {
      const leave = (): void => resolve(!queue.delete(enter));
      const enter = (): void => {
        signal?.removeEventListener('abort', leave);
        queue.delete(enter);
        resolve(true);
      };
      queue.add(enter);
      signal?.addEventListener('abort', leave, { once: true });
    });
  }

  return {
    async render(url, answer, signal, wishes = {}) {
      if (signal?.aborted || !(await turn(signal))) return STOPPED;
      const rendered = await attempt({ url, answer, signal, wishes });
      const [next] = queue;
      if (next) next();
      else freeTabs++;
      return rendered;
    },
    async close() {
      isClosed = true;
      await (await current?.catch(() => undefined))?.port.close();
    },
  };
}

import { randomUUID } from 'node:crypto';
import { liveAddress } from '../../../app/hash-routes.ts';
import type { Address } from '../../../app/rules/url-key.ts';
import { type BrowserCookie, type DevtoolsEvent, type DevtoolsPort, TAB_GONE } from './devtools.ts';
import { AGENT_NAME, AGENT_SOURCE } from './in-page/agent.ts';
import { type Answerer, fulfilment, type PausedRequest, preflightAnswer } from './requests.ts';
import { type AskPage, type Limits, settle } from './settle.ts';
import { finishSnapshot, forwardingPage } from './snapshot.ts';
import { type Snapshot, Visit, type Wishes } from './visit.ts';

const VIEWPORT = { width: 1280, height: 1024, deviceScaleFactor: 1, mobile: false };
const MOST_CHARACTERS = 64 * 2 ** 20;
const MOST_SCREENSHOTS = 20;
/** A page that leaves with less than this to see was only a way to somewhere else. */
const LITTLE_SUBSTANCE = 100;

/** A worker's requests are paused in its page's session, but announced in its own. */
const WORKER_SETUP: [string, object][] = [
  ['Network.enable', { maxTotalBufferSize: 0, maxResourceBufferSize: 0 }],
  ['Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: true, flatten: true }],
];

interface Evaluation {
  result: { value?: unknown };
  exceptionDetails?: { text: string; exception?: { description?: string } };
}

/** A tab that renders one page after another. After any failure it is closed, never used again. */
export class Tab {
  readonly #port: DevtoolsPort;
  readonly #session: string;
  readonly #userAgent: string;
  readonly #limits: Limits;
  /** The tab's own session, and those of its workers and out-of-process frames. */
  readonly #sessions = new Set<string>();
  readonly #failures = new Set<(error: Error) => void>();
  #broken: Error | undefined;
  #mainFrame = '';
  #isUsed = false;
  #visit: Visit | undefined;

  constructor(port: DevtoolsPort, session: string, userAgent: string, limits: Limits) {
    this.#port = port;
    this.#session = session;
    this.#userAgent = userAgent;
    this.#limits = limits;
    this.#sessions.add(session);
  }

  async prepare(): Promise<void> {
    const [{ frameTree }] = await Promise.all([
      this.#command<{ frameTree: { frame: { id: string } } }>('Page.getFrameTree'),
      this.#command('Inspector.enable'),
      this.#command('Emulation.setDeviceMetricsOverride', VIEWPORT),
      // Every tab then draws frames as if it were in front.
      this.#command('Emulation.setFocusEmulationEnabled', { enabled: true }),
      ...this.#frameSetup().map(([method, params]) => this.#command(method, params)),
    ]);
    this.#mainFrame = frameTree.frame.id;
  }

  async render(url: Address, answer: Answerer, cookies: BrowserCookie[], wishes: Wishes): Promise<Snapshot> {
    if (cookies.length > 0) await this.#command('Network.setCookies', { cookies }).catch(() => {});
    let visit = await this.#load(liveAddress(url), answer, wishes);
    // Some pages note something in storage and load themselves again.
    if (visit.leavingFor?.split('#')[0] === visit.url) {
      await this.clear();
      visit = await this.#load(liveAddress(url), answer, wishes);
    }
    const onward = visit.leavingFor?.split('#')[0] === visit.url ? undefined : visit.leavingFor;
    const seen = {
      url: visit.url,
      sight: await this.#ask('sight'),
      loads: visit.loads,
      hasPosted: visit.hasPosted,
      failedFiles: visit.traffic.failedFiles,
      links: [],
    };
    if (onward && (await this.#ask('substance')) < LITTLE_SUBSTANCE) {
      return { ...seen, html: forwardingPage(onward, visit.url), endedAt: onward, isForwarding: true };
    }
    const saved = wishes.skipSnapshot ? { html: '', endedAt: onward ?? visit.url } : await this.#snapshot(onward);
    const screenshot = wishes.screenshot ? Buffer.from(await this.#screenshot({}), 'base64') : undefined;
    const onBreak = (error: Error): void => this.break(error.message);
    const links = wishes.press ? await visit.explore(this.#ask, this.#limits, wishes.press, onBreak) : [];
    return { ...seen, ...saved, screenshot, links };
  }

  async #screenshot(options: object): Promise<string> {
    return (await this.#command<{ data: string }>('Page.captureScreenshot', options)).data;
  }

  async #snapshot(onward: string | undefined): Promise<Pick<Snapshot, 'html' | 'endedAt'>> {
    const marker = randomUUID();
    const serialized = await this.#ask('serialize', marker, MOST_CHARACTERS);
    if (!serialized) throw new Error('The page grew to more than 64 million characters');
    const shots: string[] = [];
    for (const area of serialized.screenshots.slice(0, MOST_SCREENSHOTS)) {
      shots.push(await this.#screenshot({ clip: { ...area, scale: 1 }, captureBeyondViewport: true }));
    }
    return { html: finishSnapshot(serialized, marker, shots, onward), endedAt: serialized.address };
  }

  /** Ends the page, so that nothing it does later can be taken for the next one's doing. */
  async clear(): Promise<void> {
    this.#visit = undefined;
    await this.#ask('retire');
  }

  /** Makes whatever the tab is doing fail at once. */
  break(why: string): void {
    this.#broken ??= new Error(why);
    this.#visit?.traffic.giveUp();
    this.#visit = undefined;
    for (const fail of this.#failures) fail(this.#broken);
  }

  close(): Promise<void> {
    this.break('The tab was closed');
    return this.#port.closeTab(this.#session);
  }

  handle({ method, params, session }: DevtoolsEvent): void {
    if (!this.#sessions.has(session)) return;
    const traffic = this.#visit?.traffic;
    const about = params as PausedRequest & { canceled?: boolean; sessionId: string; targetInfo: { type: string } };
    switch (method) {
      case 'Fetch.requestPaused':
        return void this.#reply(about, session);
      case 'Network.requestWillBeSent':
        return void traffic?.sent(about.requestId, about.request.url + (about.request.postData ?? ''));
      case 'Network.loadingFinished':
        return void traffic?.ended(about.requestId);
      case 'Network.loadingFailed':
        return void (about.canceled ? traffic?.ended(about.requestId) : traffic?.failed(about.requestId));
      case 'Target.attachedToTarget':
        return void this.#adopt(about.sessionId, about.targetInfo.type);
      case 'Target.detachedFromTarget':
        return void this.#sessions.delete(about.sessionId);
      case 'Page.javascriptDialogOpening':
        return void this.#tell('Page.handleJavaScriptDialog', { accept: true }, session);
      case 'Inspector.targetCrashed':
      case TAB_GONE:
        if (session === this.#session) this.break('The page crashed');
    }
  }

  #frameSetup(): [string, object][] {
    return [
      ['Page.enable', {}],
      ['Page.addScriptToEvaluateOnNewDocument', { source: AGENT_SOURCE }],
      ['Emulation.setUserAgentOverride', { userAgent: this.#userAgent }],
      ['Fetch.enable', {}],
      ...WORKER_SETUP,
    ];
  }

  /** A frame or worker is held at its start until its requests are watched too. Any other kind stays held. */
  async #adopt(session: string, type: string): Promise<void> {
    if (type !== 'iframe' && type !== 'worker' && !type.endsWith('worklet')) return;
    this.#sessions.add(session);
    const setup = [
      ...(type === 'iframe' ? this.#frameSetup() : WORKER_SETUP),
      ['Runtime.runIfWaitingForDebugger', {}] as const,
    ];
    await Promise.all(setup.map(([method, params]) => this.#tell(method, params, session)));
  }

  async #load(live: string, answer: Answerer, wishes: Wishes): Promise<Visit> {
    if (this.#isUsed) await this.#ask('makeWayFor', live);
    this.#isUsed = true;
    const visit = new Visit(live, answer, wishes, this.#mainFrame);
    this.#visit = visit;
    const { errorText } = await this.#command<{ errorText?: string }>('Page.navigate', { url: live });
    if (errorText) throw new Error(`The browser could not show the page (${errorText})`);
    const isLoaded = await settle(
      this.#ask,
      visit.traffic,
      this.#limits,
      () => visit.leavingFor !== undefined,
      !wishes.skipSnapshot,
    );
    if (!isLoaded) throw new Error('The page never finished loading');
    return visit;
  }

  async #reply(paused: PausedRequest, session: string): Promise<void> {
    const visit = this.#visit;
    const id = paused.networkId ?? paused.requestId;
    if (visit?.isOwnFile(paused)) {
      return void (await this.#tell('Fetch.continueRequest', { requestId: paused.requestId }, session));
    }
    const preflight = preflightAnswer(paused);
    if (!preflight) visit?.traffic.asked(id);
    const answer = preflight ?? (visit && (await visit.answer(paused).catch(() => undefined)));
    if (!preflight) visit?.traffic.answered(id);
    if (answer && (await this.#tell('Fetch.fulfillRequest', fulfilment(paused, answer), session))) return;
    // An aborted navigation leaves the present page in place; any other failure would show an error page.
    const errorReason = paused.resourceType === 'Document' ? 'Aborted' : 'BlockedByClient';
    await this.#tell('Fetch.failRequest', { requestId: paused.requestId, errorReason }, session);
    visit?.traffic.ended(id);
  }

  readonly #ask: AskPage = async (name, ...values) => {
    const expression = `${AGENT_NAME}.${name}(...${JSON.stringify(values)})`;
    const options = { expression, awaitPromise: true, returnByValue: true };
    const { result, exceptionDetails: thrown } = await this.#command<Evaluation>('Runtime.evaluate', options);
    if (thrown) throw new Error((thrown.exception?.description ?? thrown.text).split('\n')[0]?.slice(0, 200));
    return result.value as never;
  };

  /** A command whose failure only means that its page has moved on. */
  #tell(method: string, params: object, session: string): Promise<boolean> {
    return this.#port.send(method, params, session).then(
      () => true,
      () => false,
    );
  }

  /** A command that fails if the page hangs, crashes or is stopped meanwhile. */
  #command<Result>(method: string, params: object = {}): Promise<Result> {
    if (this.#broken) return Promise.reject(this.#broken);
    const { hungMs, waitMs } = this.#limits;
    const sentAt = performance.now();
    const watchdog = setInterval(() => {
      const now = performance.now();
      const traffic = this.#visit?.traffic;
      const isSilent = !traffic?.awaitsEngine && now - Math.max(sentAt, traffic?.answeredAt ?? 0) > hungMs;
      if (isSilent || now - sentAt > waitMs) this.break('The page stopped responding');
    }, 250);
    return new Promise<Result>((resolve, reject) => {
      this.#failures.add(reject);
      (this.#port.send(method, params, this.#session) as Promise<Result>)
        .then(resolve, reject)
        .finally(() => this.#failures.delete(reject));
    }).finally(() => clearInterval(watchdog));
  }
}

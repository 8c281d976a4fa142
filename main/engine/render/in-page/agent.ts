/*
 * The functions in this folder run inside the page being rendered. They travel there as source text, so each
 * uses nothing from outside its own body but its arguments and the browser's globals.
 */
import { LARGEST_STORED_VALUE, RUNTIME } from '../conventions.ts';
import { installActivity } from './activity.ts';
import { installClock } from './clock.ts';
import { createPresser, type Presser } from './presser.ts';
import { installRecords, wrap } from './records.ts';
import { scrollThrough } from './scroller.ts';
import { isSearchBox } from './search-box.ts';
import { type Serialized, serialize } from './serialize.ts';
import { everyElement, type Sight, watchSight } from './sight.ts';
import { styleReader } from './styles.ts';
import { hideWalls } from './walls.ts';

export type PageState = 'loading' | 'waiting' | 'changed' | 'quiet';

/** What the renderer can ask of a page. */
export interface Agent extends Presser {
  /** Lets a frame pass, and says what the page did meanwhile. */
  look(): Promise<PageState>;
  /** Winds the clock on by `step`, or further to a timer due `within` that time. Returns the time skipped. */
  skip(step: number, within: number | null): Promise<number>;
  includeLongTimers(): void;
  /** Makes the next move, of about so many `screens` down the page. False when there is none left. */
  scroll(screens: number): boolean;
  /** Roughly how much there is to see, in characters. */
  substance(): number;
  sight(): Sight;
  /** The addresses that links have come to lead to since this was last asked. */
  newLinks(): string[];
  /** Undoes a move that a script has made to another route, and gives that route's address. */
  comeBack(): string | undefined;
  serialize(marker: string, mostCharacters: number): Promise<Serialized | undefined>;
  /** Ends the page's work, so that the tab can go straight to the next page. */
  retire(): void;
  /** Sees to it that going to `url` is a fresh load, even if that is this document or one of its hash routes. */
  makeWayFor(url: string): void;
}

/** Takes away what could reach past the engine or outlive the page. The browser's dead end is behind this. */
function disarm(): void {
  for (const name of ['SharedWorker', 'RTCPeerConnection', 'webkitRTCPeerConnection', 'WebTransport']) {
    Reflect.deleteProperty(window, name);
  }
  // Many pages take its presence for granted, so it stays, and never gets anywhere.
  if (window.ServiceWorkerContainer) ServiceWorkerContainer.prototype.register = () => new Promise(() => {});
  window.print = () => {};
  // These would run on the next page's time.
  for (const farewell of ['beforeunload', 'pagehide', 'unload', 'visibilitychange']) {
    addEventListener(farewell, (event) => event.stopImmediatePropagation(), true);
  }
}

/** Two openings of a page are compared, so chance must play the same part in both. */
function seedChance(): void {
  let state = 1;
  Math.random = () => {
    state = (state * 48_271) % 2_147_483_647;
    return ((state * 48_271) % 2_147_483_647) / 2_147_483_647;
  };
}

/** Returns the function after which nothing is kept at all: what a press sets must not reach the next page. */
function limitStorage(largest: number): () => void {
  const { setItem } = Storage.prototype;
  let isFrozen = false;
  Storage.prototype.setItem = function (key, value) {
    if (!isFrozen && String(value).length <= largest) setItem.call(this, key, value);
  };
  return () => {
    if (isFrozen) return;
    isFrozen = true;
    const { cookie } = document;
    Object.defineProperty(document, 'cookie', { get: () => cookie, set() {} });
  };
}

const PARTS = {
  createPresser,
  disarm,
  everyElement,
  hideWalls,
  installActivity,
  installClock,
  installRecords,
  isSearchBox,
  limitStorage,
  scrollThrough,
  seedChance,
  serialize,
  styleReader,
  watchSight,
  wrap,
};
const CONSTANTS = { LARGEST_STORED_VALUE, RUNTIME };

function createAgent(parts: typeof PARTS, constants: typeof CONSTANTS): Agent {
  const loadedFrom = location.href;
  const replaceState = history.replaceState.bind(history);
  const stop = window.stop.bind(window);
  const Url = URL;
  const stay = (event: Event): void => event.preventDefault();
  parts.disarm();
  parts.seedChance();
  const freezeStorage = parts.limitStorage(constants.LARGEST_STORED_VALUE);
  const presser = parts.createPresser(parts.everyElement, parts.isSearchBox);
  const links = new Set<string>();
  let pressedAt = '';
  const clock = parts.installClock();
  const activity = parts.installActivity(parts.wrap, clock);
  const records = parts.installRecords(parts.wrap, activity.watch);
  let moves: Generator<void> | undefined;

  return {
    async look() {
      for (const animation of document.getAnimations()) {
        const ends = Number.isFinite(animation.effect?.getComputedTiming().endTime);
        if (ends && animation.playState === 'running' && animation.playbackRate !== 0) animation.finish();
      }
      await clock.nextFrame();
      if (document.readyState === 'loading' || loadedFrom === 'about:blank') return 'loading';
      if (activity.isWaiting()) return 'waiting';
      return activity.takeChanged() ? 'changed' : 'quiet';
    },
    async skip(step, within) {
      const wait = within === null ? 0 : clock.untilNextTimer();
      if (wait > (within ?? 0)) return 0;
      const skipped = Math.ceil(Math.max(wait, step));
      clock.skip(skipped);
      await new Promise<void>((resolve) => clock.after(0, resolve));
      return skipped;
    },
    includeLongTimers: clock.includeLongTimers,
    sight: parts.watchSight(parts.everyElement, constants.RUNTIME),
    choose: presser.choose,
    press() {
      freezeStorage();
      pressedAt = location.href;
      return presser.press();
    },
    newLinks() {
      const all = parts.everyElement('a[href], area[href]').map((link) => String((link as HTMLAnchorElement).href));
      return all.filter((href) => /^https?:/.test(href) && !links.has(href) && links.add(href));
    },
    comeBack() {
      const { href, pathname } = location;
      if (pathname === new Url(pressedAt).pathname) return undefined;
      replaceState(null, '', pressedAt);
      dispatchEvent(new PopStateEvent('popstate'));
      return href;
    },
    scroll(screens) {
      moves ??= parts.scrollThrough(activity, records, screens);
      return !moves.next().done;
    },
    substance() {
      const pictures = document.querySelectorAll('body :is(img, svg, canvas, video, iframe), frame').length;
      const hosts = [...document.querySelectorAll('body *')].filter((element) => element.shadowRoot).length;
      // biome-ignore lint/performance/useDomNodeTextContent: only visible text counts
      return (document.body?.innerText.trim().length ?? 0) + 50 * (pictures + hosts);
    },
    retire() {
      window.navigation?.addEventListener('navigate', stay);
      clock.stop();
      stop();
    },
    makeWayFor(url) {
      if (new Url(url).href.split('#')[0] !== location.href.split('#')[0]) return;
      window.navigation?.removeEventListener('navigate', stay);
      replaceState(null, '', new Url(`?retired=${Date.now()}`, location.href));
      window.navigation?.addEventListener('navigate', stay);
    },
    async serialize(marker, mostCharacters) {
      parts.hideWalls(records);
      const result = await parts.serialize(records, parts.styleReader(records), marker, loadedFrom);
      return result.html.length <= mostCharacters ? result : undefined;
    },
  };
}

export const AGENT_NAME = '__sitefoldAgent';

const partsSource = Object.entries(PARTS).map(([name, part]) => `${name}: ${part}`);

/** Runs in every frame before the page's own scripts. */
export const AGENT_SOURCE = `Object.defineProperty(window, '${AGENT_NAME}', { value: (${createAgent})({ ${partsSource} }, ${JSON.stringify(CONSTANTS)}) });`;

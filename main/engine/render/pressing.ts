/** Presses what only reveals things, and decides which of the requests that follow may go to the site. */
import type { LinkUse } from '../../../app/link-use.ts';
import type { Address } from '../../../app/rules/url-key.ts';
import { postedQuery } from '../download/posted-queries.ts';
import { isCacheBuster } from './conventions.ts';
import type { Control, ControlKind } from './in-page/presser.ts';
import type { AskPage } from './settle.ts';

const MOST_PRESSES = 120;
const MOST_BATCHES = 50;
const PRESSING_MS = 30_000;
/** So many controls of one shape may bring nothing before the page's others are left alone. */
const PATIENCE: Record<ControlKind, number> = { reveals: 8, button: 4, row: 2, more: 2, search: 2 };
/** So many pages may have a control that brings nothing before it is left alone everywhere. */
const PAGES_PER_CONTROL = 2;
const MOST_REMEMBERED = 500;

const STATIC_NAME = /\.(?!(?:php\d?|aspx?|as[hm]x|jsp|do|action|cgi|cfm|pl|py)$)[a-z]\w{0,9}$/i;
const VERSION_KEY = /^(_|v|ver|version|h|hash|t|ts|dpl)?$/;
const PAGING_KEY = /page|^p$|offset|cursor|after|before|start|skip|limit|from|count|size|next/i;

export interface Load {
  url: Address;
  use: LinkUse;
}

/** An address without the parts that say which batch is wanted. */
function seriesOf(address: string): string {
  const { origin, pathname, searchParams } = new URL(address);
  const pairs = [...searchParams].filter(([key, value]) => !PAGING_KEY.test(key) && !isCacheBuster(value, Date.now()));
  return `${origin}${pathname.replace(/\/page\/\d+/, '').replace(/\/$/, '')}?${pairs.sort()}`.replace(/\d+/g, '0');
}

const namesBatch = ({ pathname, searchParams }: URL): boolean =>
  /\/page\/\d+\/?$/.test(pathname) || [...searchParams.keys()].some((key) => PAGING_KEY.test(key));

/**
 * Whether a request that follows a press may be made. A GET can act too, so the less is known of the control, the more
 * the address has to resemble what the page `asked` for by itself.
 */
export function mayFollow(kind: ControlKind, { url, use }: Load, asked: Load[], isSignedIn: boolean): boolean {
  if (postedQuery(url)) return kind !== 'search';
  const address = new URL(url);
  const isKnownHost = asked.some((load) => load.url.startsWith(`${address.origin}/`));
  if (!isKnownHost && kind !== 'reveals' && kind !== 'more') return false;
  const isVersion = ([key, value]: [string, string]): boolean => VERSION_KEY.test(key) || value === '';
  const isFile = STATIC_NAME.test(address.pathname) && [...address.searchParams].every(isVersion);
  // `/items/3/star.json` is no file, whatever it ends in.
  const mayBeAction = use === 'asset' && kind !== 'search' && (isSignedIn || /\/\d+\//.test(address.pathname));
  if (isFile && !mayBeAction) return true;
  if (kind === 'search') return false;
  const series = seriesOf(url);
  if (asked.some((load) => seriesOf(load.url) === series)) return true;
  if (kind === 'more') return use === 'image' || namesBatch(address);
  return kind === 'reveals';
}

/** What a crawl has learnt about the site's controls, so that the same menu is not opened on every page. */
export class PressMemory {
  readonly isSignedIn: boolean;
  readonly #fruitless = new Map<string, number>();

  constructor(isSignedIn: boolean) {
    this.isSignedIn = isSignedIn;
  }

  get spent(): string[] {
    return [...this.#fruitless].flatMap(([name, pages]) => (pages >= PAGES_PER_CONTROL ? [name] : []));
  }

  note({ name }: Control, wasFruitful: boolean): void {
    if (wasFruitful) this.#fruitless.delete(name);
    else if (this.#fruitless.has(name) || this.#fruitless.size < MOST_REMEMBERED)
      this.#fruitless.set(name, (this.#fruitless.get(name) ?? 0) + 1);
  }
}

export interface PressedPage {
  ask: AskPage;
  /** Presses the chosen control and waits for what follows. Undefined if it is gone; else whether it brought anything. */
  press(kind: ControlKind): Promise<boolean | undefined>;
}

export async function pressControls({ ask, press }: PressedPage, memory: PressMemory): Promise<void> {
  const deadline = performance.now() + PRESSING_MS;
  const skip = memory.spent;
  const letDown = new Map<string, number>();
  for (let presses = 0; presses < MOST_PRESSES && performance.now() < deadline; presses++) {
    const control = await ask('choose', skip);
    if (!control) return;
    const { kind, shape } = control;
    // A search box is first entered, which makes many a site load its index, and then typed in.
    if (kind === 'search') await press(kind);
    const wasFruitful = (await press(kind)) === true;
    for (let batches = 1; wasFruitful && kind === 'more' && batches < MOST_BATCHES; batches++)
      if (!(await press(kind))) break;
    memory.note(control, wasFruitful && kind !== 'search');
    letDown.set(shape, wasFruitful ? 0 : (letDown.get(shape) ?? 0) + 1);
    // Elements without a class are alike only in that.
    if ((letDown.get(shape) ?? 0) >= PATIENCE[kind] * (shape.endsWith(' ') ? 3 : 1)) skip.push(shape);
  }
}

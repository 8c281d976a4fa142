import type { ControlKind } from './in-page/presser.ts';
import type { Sight } from './in-page/sight.ts';
import { type Load, mayFollow, type PressMemory, pressControls } from './pressing.ts';
import {
  type Answer,
  type Answerer,
  emptyAnswer,
  isOpaquePost,
  loadOf,
  type PausedRequest,
  scriptHeaders,
} from './requests.ts';
import { type AskPage, type Limits, settleAfterPress } from './settle.ts';
import { Traffic } from './traffic.ts';

const MOST_REQUESTS = 5000;

export interface Snapshot {
  html: string;
  /** The page's address after redirects. */
  url: string;
  /** Where its scripts then took the visitor, fragment included. */
  endedAt: string;
  /** It only sends its visitor on. */
  isForwarding?: boolean;
  sight: Sight;
  /** What the page asked for, and whether it got it. */
  loads: (Load & { ok: boolean; after?: ControlKind })[];
  /** The files that it could not load, where it was opened from a folder. */
  failedFiles: string[];
  /** It sent a POST by itself, which was held back. */
  hasPosted: boolean;
  /** The pages that its links lead to, once its controls have been pressed. */
  links: string[];
  screenshot?: Buffer;
}

/** What to do with a page once it has settled. */
export interface Wishes {
  /** `html` is left empty. */
  skipSnapshot?: boolean;
  screenshot?: boolean;
  /** A POST that is held back seems to succeed, with an empty answer. */
  pretend?: boolean;
  /** Then press its controls. */
  press?: PressMemory;
  /** The page is a file below this `file:` address, and may load those files alone. */
  folder?: string;
}

/** One load of one page: which of its requests are answered, and what came of them. */
export class Visit {
  readonly traffic = new Traffic();
  readonly loads: Snapshot['loads'] = [];
  hasArrived = false;
  hasPosted = false;
  /** Where the page tried to send the visitor. */
  leavingFor?: string;
  #requests = 0;
  /** Set from the first press on: the kind of the latest control, and what the page had asked for by itself. */
  #pressed?: { kind: ControlKind; unprompted: Load[] };

  constructor(
    public url: string,
    private readonly answerer: Answerer,
    private readonly wishes: Wishes,
    private readonly mainFrame: string,
  ) {}

  /** The browser reads these itself, so that it refuses them whatever it would refuse a reader. */
  isOwnFile({ request, resourceType, frameId }: PausedRequest): boolean {
    const { folder } = this.wishes;
    if (
      !folder ||
      !request.url.startsWith(folder) ||
      /\/(\.|%2e)sitefold\//i.test(request.url.slice(folder.length - 1))
    )
      return false;
    if (resourceType !== 'Document' || frameId !== this.mainFrame) return true;
    if (this.hasArrived) this.leavingFor ??= request.url;
    const isFirst = !this.hasArrived;
    this.hasArrived = true;
    return isFirst;
  }

  async answer(paused: PausedRequest): Promise<Answer | undefined> {
    const { url, use } = loadOf(paused) ?? {};
    if (!url && isOpaquePost(paused)) {
      this.hasPosted = true;
      return this.wishes.pretend ? emptyAnswer(paused) : undefined;
    }
    if (!url || !use || ++this.#requests > MOST_REQUESTS) return undefined;
    const main = use === 'frame' && paused.frameId === this.mainFrame;
    // Until the page arrives, whatever else asks is left over from the one before.
    if (!main && !this.hasArrived) return undefined;
    if (main && this.hasArrived) {
      this.leavingFor ??= url + (paused.request.urlFragment ?? '');
      return undefined;
    }
    const [pressed, { wishes }] = [this.#pressed, this];
    if (pressed && !mayFollow(pressed.kind, { url, use }, pressed.unprompted, wishes.press?.isSignedIn ?? true))
      return undefined;
    const answer = await this.answerer({ url, use: main ? 'page' : use, main, headers: scriptHeaders(paused) });
    this.loads.push({
      url,
      use: main ? 'page' : use,
      ok: answer !== undefined && answer.status < 400,
      after: pressed?.kind,
    });
    if (main) Object.assign(this, { url, hasArrived: !answer?.headers.location || answer.status < 300 });
    return answer;
  }

  /** Presses the page's controls, and gives its links. A page that breaks down meanwhile has still been seen. */
  async explore(ask: AskPage, limits: Limits, memory: PressMemory, onBreak: (error: Error) => void): Promise<string[]> {
    const links = await ask('newLinks');
    const unprompted = [...this.loads];
    const press = async (kind: ControlKind): Promise<boolean | undefined> => {
      const before = links.length + new Set(this.loads.map(({ url }) => url)).size;
      this.#pressed = { kind, unprompted };
      this.leavingFor = undefined;
      if (!(await ask('press'))) return undefined;
      await settleAfterPress(ask, this.traffic, limits);
      const revealed = await ask('newLinks');
      // What a search turns up depends on the word, and includes a page of results for it.
      if (kind !== 'search') links.push(...revealed);
      const route = await ask('comeBack');
      if (route) await settleAfterPress(ask, this.traffic, limits);
      // Where a button sends the browser may be an action. Where a row does is a page.
      const onward = route ?? (kind === 'row' ? this.leavingFor : undefined);
      if (onward) links.push(onward);
      return links.length + new Set(this.loads.map(({ url }) => url)).size > before;
    };
    await pressControls({ ask, press }, memory).catch(onBreak);
    return links;
  }
}

import type { BirpcReturn } from 'birpc';
import pLimit from 'p-limit';
import { Refusal } from '../../app/errors.ts';
import type { Platform } from './platform.ts';
import type { Queries, QueryHost } from './query-worker.ts';
import { connectToThread } from './rpc.ts';
import { endThread, startThread, type Thread } from './thread.ts';

const BRIEF_AT_ONCE = 3;
const PROBES_AT_ONCE = 4;
const IDLE_MS = 60_000;

export type Remote = BirpcReturn<Queries, QueryHost>;
type Ask<T> = (queries: Remote) => Promise<T>;

interface TaskOptions {
  onProgress?: QueryHost['progress'];
  signal?: AbortSignal;
}

interface Member {
  thread: Thread;
  remote: Remote;
  onProgress?: QueryHost['progress'];
  retirement?: NodeJS.Timeout;
}

/** Threads that read projects, so that the host's thread never waits on SQLite, nor one question on a long task. */
export class QueryPool {
  readonly #systemProxy: Platform['systemProxy'];
  readonly #idle = new Set<Member>();
  readonly #busy = new Map<Member, Promise<unknown>>();
  readonly #probing = new Set<Member>();
  readonly #briefTurn = pLimit(BRIEF_AT_ONCE);
  readonly #probeTurn = pLimit(PROBES_AT_ONCE);
  #isClosed = false;

  constructor(systemProxy: Platform['systemProxy']) {
    this.#systemProxy = systemProxy;
  }

  /** For what takes a moment. */
  brief<T>(ask: Ask<T>): Promise<T> {
    return this.#briefTurn(() => this.#use(this.#take(), ask));
  }

  /** For what waits on a site. It writes nothing, so closing does not wait for it. */
  probe<T>(ask: Ask<T>): Promise<T> {
    return this.#probeTurn(() => {
      const member = this.#take();
      this.#probing.add(member);
      return this.#use(member, ask).finally(() => this.#probing.delete(member));
    });
  }

  /** For what may take minutes. It has a thread to itself. */
  async task<T>(ask: Ask<T>, { onProgress, signal }: TaskOptions = {}): Promise<T> {
    const member = this.#take();
    const cancel = (): void => void member.remote.cancel().catch(() => {});
    member.onProgress = onProgress;
    signal?.addEventListener('abort', cancel);
    try {
      return await this.#use(member, ask);
    } catch (error) {
      throw signal?.aborted ? new Refusal('cancelled', 'Cancelled.') : error;
    } finally {
      signal?.removeEventListener('abort', cancel);
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    const windDown = async ([member, work]: [Member, Promise<unknown>]): Promise<void> => {
      if (!this.#probing.has(member)) await Promise.allSettled([member.remote.cancel(), work]);
      await this.#retire(member);
    };
    await Promise.all([...[...this.#busy].map(windDown), this.retireIdle()]);
  }

  /** An idle thread may hold a store open, and Windows will not move a folder until it lets go. */
  async retireIdle(): Promise<void> {
    await Promise.all([...this.#idle].map((member) => this.#retire(member)));
  }

  #take(): Member {
    if (this.#isClosed) throw closingRefusal();
    // The oldest, so that its caches stay warm and the others can retire.
    const [member = this.#start()] = [...this.#idle].sort(
      (a, b) => a.thread.worker.threadId - b.thread.worker.threadId,
    );
    this.#idle.delete(member);
    clearTimeout(member.retirement);
    return member;
  }

  #start(): Member {
    const thread = startThread('query-worker');
    const member: Member = {
      thread,
      remote: connectToThread<Queries, QueryHost>(thread, {
        progress: (done, total) => member.onProgress?.(done, total),
        systemProxy: async (url) => this.#systemProxy?.(url),
      }),
    };
    void thread.ended.then(() => this.#idle.delete(member));
    return member;
  }

  async #use<T>(member: Member, ask: Ask<T>): Promise<T> {
    void member.remote.begin.asEvent();
    const work = (async () => ask(member.remote))();
    this.#busy.set(member, work);
    try {
      return await work;
    } catch (error) {
      throw this.#isClosed ? closingRefusal() : error;
    } finally {
      this.#busy.delete(member);
      member.onProgress = undefined;
      if (!member.remote.$closed && !this.#isClosed) {
        this.#idle.add(member);
        member.retirement = setTimeout(() => this.#retire(member), IDLE_MS).unref();
      }
    }
  }

  #retire(member: Member): Promise<void> {
    clearTimeout(member.retirement);
    this.#idle.delete(member);
    return endThread(member.thread);
  }
}

export const closingRefusal = (): Refusal => new Refusal('cancelled', 'Sitefold is closing.');

import type { Readable, Writable } from 'node:stream';

interface Message {
  id?: number;
  result?: unknown;
  error?: { message: string };
  method?: string;
  params?: unknown;
  sessionId?: string;
}

interface Call {
  session: string | undefined;
  resolve(result: unknown): void;
  reject(error: Error): void;
}

/** The DevTools protocol over `--remote-debugging-pipe`: JSON messages, each ended by a zero byte. */
export class DevtoolsPipe {
  readonly #output: Writable;
  readonly #onEvent: (method: string, params: unknown, session: string | undefined) => void;
  readonly #calls = new Map<number, Call>();
  #unfinished: Buffer[] = [];
  #lastId = 0;
  #ended = false;

  constructor(
    input: Readable,
    output: Writable,
    onEvent: (method: string, params: unknown, session: string | undefined) => void,
  ) {
    this.#output = output;
    this.#onEvent = onEvent;
    input.on('data', (chunk: Buffer) => this.#read(chunk));
    for (const stream of [input, output]) stream.on('error', () => this.end()).on('close', () => this.end());
  }

  send<Result>(method: string, params: object = {}, session?: string): Promise<Result> {
    if (this.#ended) return Promise.reject(new Error('The browser has closed'));
    return new Promise((resolve, reject) => {
      const id = ++this.#lastId;
      this.#calls.set(id, { session, resolve: resolve as Call['resolve'], reject });
      this.#output.write(`${JSON.stringify({ id, method, params, sessionId: session })}\0`);
    });
  }

  end(): void {
    this.#ended = true;
    this.#abandon(() => true, 'The browser has closed');
  }

  #abandon(affects: (call: Call) => boolean, why: string): void {
    for (const [id, call] of this.#calls) {
      if (!affects(call)) continue;
      this.#calls.delete(id);
      call.reject(new Error(why));
    }
  }

  #read(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(0); end !== -1; end = chunk.indexOf(0, start)) {
      const bytes = Buffer.concat([...this.#unfinished, chunk.subarray(start, end)]);
      this.#unfinished = [];
      start = end + 1;
      let message: Message;
      try {
        message = JSON.parse(bytes.toString());
      } catch {
        this.end();
        return;
      }
      this.#receive(message);
    }
    if (start < chunk.length) this.#unfinished.push(chunk.subarray(start));
  }

  #receive({ id, result, error, method, params, sessionId }: Message): void {
    if (method === 'Target.detachedFromTarget') {
      // The browser never answers what was asked of a session that has ended.
      const ended = (params as { sessionId: string }).sessionId;
      this.#abandon((call) => call.session === ended, 'The tab has closed');
    }
    if (method) this.#onEvent(method, params, sessionId);
    if (id === undefined) return;
    const call = this.#calls.get(id);
    this.#calls.delete(id);
    if (error) call?.reject(new Error(error.message));
    else call?.resolve(result);
  }
}

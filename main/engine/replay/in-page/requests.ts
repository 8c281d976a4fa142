/** `fetch` and `XMLHttpRequest`, answered without a network. It runs in pages and in workers. */

export interface Question {
  url: string;
  method: string;
  body?: string;
  range?: string | null;
  /** A router asks ahead for a page that may never be opened, and the recorder was not told the answer. */
  isPrefetch?: boolean;
}

/** Plain data, so that it can be posted to a worker. */
export interface Answer {
  url: string;
  status: number;
  headers: Record<string, string>;
  body: Uint8Array<ArrayBuffer>;
}

export type Answerer = (question: Question) => Promise<Answer>;

const isNative = (url: string): boolean => /^\s*(blob|data):/i.test(url);
const statusText = (status: number): string => (status < 300 ? 'OK' : 'Not Found');

function answerFetch(answer: Answerer, resolve: (url: string) => string): void {
  const native = globalThis.fetch;
  globalThis.Request = new Proxy(Request, {
    construct: (Real, [input, init], target) =>
      Reflect.construct(Real, [input instanceof Real ? input : resolve(String(input)), init], target),
  });
  globalThis.fetch = async (input, init) => {
    const given = input instanceof Request ? input.url : String(input);
    if (isNative(given)) return native(input, init);
    const request = new Request(input, init);
    const { method, headers, signal } = request;
    const body = method === 'POST' ? await request.text() : undefined;
    const found = await answer({
      url: given,
      method,
      body,
      range: headers.get('range'),
      isPrefetch: headers.keys().some((name) => name.includes('prefetch')),
    });
    signal.throwIfAborted();
    const response = new Response(method === 'HEAD' ? null : found.body, {
      ...found,
      statusText: statusText(found.status),
    });
    return Object.defineProperties(response, { url: { value: found.url }, type: { value: 'basic' } });
  };
}

/** The browser's own request reads the answer from a blob, so every event and response type is the real thing. */
function answerXhr(answer: Answerer): void {
  const Real = XMLHttpRequest;
  const { open, send } = Real.prototype;
  globalThis.XMLHttpRequest = class XMLHttpRequest extends Real {
    #question?: Question;
    #answer?: Answer;
    #isAsync = true;

    open(method: string, url: string | URL, isAsync = true): void {
      this.#answer = undefined;
      this.#isAsync = isAsync;
      this.#question = isNative(String(url)) ? undefined : { url: String(url), method: method.toUpperCase() };
      open.call(this, this.#question ? 'GET' : method, this.#question ? 'data:,' : url, isAsync);
    }

    setRequestHeader(name: string, value: string): void {
      if (this.#question && name.toLowerCase() === 'range') this.#question.range = value;
    }

    send(body?: Document | XMLHttpRequestBodyInit | null): void {
      const question = this.#question;
      if (!question) return send.call(this, body);
      const read = (found: Answer): void => {
        if (this.#question !== question) return;
        this.#answer = found;
        const address = URL.createObjectURL(new Blob([found.body], { type: found.headers['content-type'] }));
        open.call(this, 'GET', address, this.#isAsync);
        send.call(this);
        URL.revokeObjectURL(address);
      };
      const asked = { ...question, body: question.method === 'POST' ? String(body) : undefined };
      if (this.#isAsync) void answer(asked).then(read);
      else read(answerNow(asked));
    }

    abort(): void {
      this.#question = undefined;
      super.abort();
    }

    get status(): number {
      return super.status && (this.#answer?.status ?? super.status);
    }

    get statusText(): string {
      return this.status ? statusText(this.status) : '';
    }

    get responseURL(): string {
      return this.#answer?.url ?? super.responseURL;
    }

    getResponseHeader(name: string): string | null {
      return this.#answer?.headers[name.toLowerCase()] ?? super.getResponseHeader(name);
    }

    getAllResponseHeaders(): string {
      if (!this.#answer) return super.getAllResponseHeaders();
      return Object.entries(this.#answer.headers)
        .map(([name, value]) => `${name}: ${value}\r\n`)
        .join('');
    }
  };
}

export const notFound = (url: string): Answer => ({ url, status: 404, headers: {}, body: new Uint8Array() });

/** A piece cannot be loaded while a script waits. */
const answerNow = ({ url }: Question): Answer => notFound(url);

/** `resolve` gives the original address that a script's value stands for. */
export function answerRequests(answer: Answerer, resolve: (url: string) => string): void {
  answerFetch(answer, resolve);
  answerXhr(answer);
}

import type { Piece } from '../format.ts';
import { noteMissed, original, pieceFor } from './addresses.ts';
import { answer } from './answers.ts';
import { load } from './pieces.ts';
import type { WorkerCall, WorkerStart } from './worker.ts';

const Real = window.Worker;
const nativeFetch = window.fetch.bind(window);
const MOST_KEPT_MESSAGES = 100;
let runtime: Promise<string> | undefined;

/**
 * A worker whose script is loaded from the copy. `importScripts` cannot wait for a piece, so a worker that lacks one
 * is started again with it, and told again what it had been told.
 */
class ReplayedWorker extends EventTarget {
  onmessage: ((event: MessageEvent) => void) | null = null;
  onerror: ((event: ErrorEvent) => void) | null = null;
  readonly #start: WorkerStart;
  readonly #told: [message: unknown, ports: MessagePort[]][] = [];
  #worker?: Worker;
  #heard = 0;
  #isEnded = false;

  constructor(address: string | URL, { type, name }: WorkerOptions = {}) {
    super();
    const url = original(String(address))?.href ?? String(address);
    this.#start = { url, isModule: type === 'module', name, scripts: {} };
    this.addEventListener('message', (event) => this.onmessage?.(event as MessageEvent));
    this.addEventListener('error', (event) => this.onerror?.(event as ErrorEvent));
    void this.#runWith(url);
  }

  postMessage(message: unknown, options: Transferable[] | StructuredSerializeOptions = []): void {
    const transfer = Array.isArray(options) ? options : (options.transfer ?? []);
    // Buffers are copied rather than moved, so that they can be sent again.
    const moved = transfer.filter((each) => !(each instanceof ArrayBuffer)) as MessagePort[];
    if (this.#worker) this.#worker.postMessage(message, moved);
    const isWorthKeeping = moved.length === 0 && this.#told.length < MOST_KEPT_MESSAGES;
    if (!this.#worker || isWorthKeeping)
      this.#told.push([moved.length > 0 ? message : structuredClone(message), moved]);
  }

  terminate(): void {
    this.#isEnded = true;
    this.#worker?.terminate();
  }

  async #runWith(url: string): Promise<void> {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#start.scripts[url] = (await scriptAt(url))?.text ?? null;
    runtime ??= load<string>('worker.js').then((code = '') =>
      URL.createObjectURL(new Blob([code], { type: 'text/javascript' })),
    );
    const worker = new Real(await runtime, { name: this.#start.name });
    if (this.#isEnded) return worker.terminate();

    const { port1, port2 } = new MessageChannel();
    port1.onmessage = async ({ data: call }: MessageEvent<WorkerCall>) => {
      if ('lacks' in call) return this.#runWith(call.lacks);
      const result = 'question' in call ? await answer(call.question) : await scriptAt(call.module);
      port1.postMessage([call.id, result]);
    };
    let repeats = this.#heard;
    worker.onmessage = ({ data, ports }) => {
      if (repeats-- > 0) return;
      this.#heard++;
      this.dispatchEvent(new MessageEvent('message', { data, ports: [...ports] }));
    };
    worker.onerror = ({ message }) => this.dispatchEvent(new ErrorEvent('error', { message }));
    worker.postMessage(this.#start, [port2]);
    for (const [message, moved] of this.#told) worker.postMessage(message, moved);
    this.#told.splice(0, Infinity, ...this.#told.filter(([, moved]) => moved.length === 0));
    this.#worker = worker;
  }
}

async function scriptAt(url: string): Promise<Piece | undefined> {
  if (/^(blob|data):/.test(url)) return { url, headers: {}, text: await (await nativeFetch(url)).text() };
  const piece = await pieceFor(url);
  if (!piece) noteMissed(url, 'script');
  return piece;
}

export function replayWorkers(): void {
  Object.assign(window, { Worker: ReplayedWorker });
  // Neither can start from a file, and the servers refuse a service worker. Pages are ready to do without.
  Reflect.deleteProperty(window, 'SharedWorker');
  if (window.ServiceWorkerContainer) ServiceWorkerContainer.prototype.register = () => new Promise(() => {});
}

/** What runs in a worker ahead of the site's script. The page does its loading for it. */
import { type Piece, RUNTIME } from '../format.ts';
import { Linker } from './linker.ts';
import { type Answer, answerRequests, type Question } from './requests.ts';

export interface WorkerStart {
  url: string;
  isModule: boolean;
  name?: string;
  /** By address. Null for one that is not in the copy. */
  scripts: Record<string, string | null>;
}

type Request = { question: Question } | { module: string };
export type WorkerCall = { lacks: string } | ({ id: number } & Request);

// biome-ignore lint/security/noGlobalEval: a worker has no other way to run the text of a script
const evaluate = globalThis.eval;

async function start({ url, isModule, scripts }: WorkerStart, page: MessagePort): Promise<void> {
  const home = url.replace(/^blob:.*/, 'http://localhost/');
  const resolve = (value: unknown, from: string | null = home): string =>
    URL.parse(String(value), from ?? home)?.href ?? String(value);
  const replies: ((result: unknown) => void)[] = [];
  page.onmessage = ({ data: [id, result] }) => replies[id]?.(result);
  const ask = <Result>(request: Request): Promise<Result> =>
    new Promise((reply) => page.postMessage({ id: replies.push(reply as () => void) - 1, ...request }));
  const linker = new Linker({
    fetch: (specifier, from) => ask<Piece>({ module: resolve(specifier, from) }),
    name() {},
  });

  function importScripts(...values: unknown[]): void {
    for (const address of values.map((value) => resolve(value))) {
      const code = scripts[address];
      if (code === undefined) {
        page.postMessage({ lacks: address });
        // The page ends this worker, and nothing more may happen in it meanwhile.
        for (;;);
      }
      if (code === null) throw new DOMException(`The script at '${address}' failed to load.`, 'NetworkError');
      // A strict script would keep its variables to itself.
      evaluate(`;${code}\n//# sourceURL=${address}`);
    }
  }

  answerRequests((question) => ask<Answer>({ question: { ...question, url: resolve(question.url) } }), resolve);
  Object.defineProperty(globalThis, 'location', { value: new URL(home) });
  const itself = (value: unknown): unknown => value;
  const runtime = {
    seen: itself,
    view: itself,
    slot: (_: unknown, assign: (value: unknown) => void) => Object.defineProperty({}, 'value', { set: assign }),
    importer: (from: string | null) => (specifier: unknown, options?: object) =>
      linker.import(String(specifier), from, options),
    meta: (from: string | null) => ({ url: from ?? home, resolve: (specifier: string) => resolve(specifier, from) }),
  };
  Object.assign(globalThis, { importScripts, [RUNTIME]: runtime });
  if (!isModule) return importScripts(url);

  const early: MessageEvent[] = [];
  const hold = (event: MessageEvent): void => {
    event.stopImmediatePropagation();
    early.push(event);
  };
  addEventListener('message', hold);
  await linker.import(url, null);
  removeEventListener('message', hold);
  for (const { data, ports } of early) dispatchEvent(new MessageEvent('message', { data, ports: [...ports] }));
}

addEventListener('message', ({ data, ports }) => void start(data, ports[0] as MessagePort).catch(reportError), {
  once: true,
});

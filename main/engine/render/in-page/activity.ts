import type { Clock } from './clock.ts';
import type { Wrap } from './records.ts';

/** The signs, other than requests and timers, that a page is still at work. */
export interface Activity {
  watch(root: Node): void;
  /** Whether the document changed since this was last asked. */
  takeChanged(): boolean;
  /** Whether the page awaits work on another thread. */
  isWaiting(): boolean;
  /** Elements whose class or style has changed. */
  restyled: Set<Element>;
  /** Elements that the page waits to see on screen. */
  awaited: Set<Element>;
}

export function installActivity(wrap: Wrap, clock: Clock): Activity {
  const PATIENCE_MS = 2000;
  const restyled = new Set<Element>();
  const awaited = new Set<Element>();
  const holds = new Set<object>();
  let changed = false;

  const observer = new MutationObserver((mutations) => {
    changed = true;
    for (const { attributeName, target } of mutations) {
      if (attributeName === 'class' || attributeName === 'style') restyled.add(target as Element);
    }
  });
  const watch = (root: Node): void =>
    observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  watch(document);

  const hold = (): (() => void) => {
    const release = (): void => {
      changed = holds.delete(release) || changed;
    };
    holds.add(release);
    clock.after(PATIENCE_MS, release);
    return release;
  };
  const holdUntil = <Target extends EventTarget>(target: Target, ...events: string[]): Target => {
    const release = hold();
    for (const event of events) target.addEventListener(event, release, { once: true });
    return target;
  };

  const promising: [object | undefined, string[]][] = [
    [WebAssembly, ['compile', 'compileStreaming', 'instantiate', 'instantiateStreaming']],
    [Blob.prototype, ['text', 'arrayBuffer']],
    [Response.prototype, ['json', 'text', 'blob', 'arrayBuffer']],
    [window.SubtleCrypto?.prototype, ['decrypt', 'deriveBits', 'deriveKey', 'digest', 'importKey']],
    [OffscreenCanvas.prototype, ['convertToBlob']],
    [window, ['createImageBitmap']],
  ];
  for (const [owner, names] of promising) {
    for (const name of names) {
      wrap(owner, name, (call: (...values: unknown[]) => Promise<unknown>, _, ...values) => {
        const result = call(...values);
        const release = hold();
        result.then(release, release);
        return result;
      });
    }
  }
  const eventful: [object, string, string[]][] = [
    [IDBFactory.prototype, 'open', ['success', 'error']],
    [IDBDatabase.prototype, 'transaction', ['complete', 'abort']],
  ];
  for (const [owner, name, events] of eventful) {
    wrap(owner, name, (call: (...values: unknown[]) => EventTarget, _, ...values) =>
      holdUntil(call(...values), ...events),
    );
  }
  wrap(
    HTMLCanvasElement.prototype,
    'toBlob',
    (call: (done: BlobCallback, ...rest: unknown[]) => void, _, done, ...rest) => {
      const release = hold();
      call((blob) => [release(), done(blob)], ...rest);
    },
  );
  wrap(Worker.prototype, 'postMessage', (call: (...values: unknown[]) => void, worker, ...values) => {
    call(...values);
    holdUntil(worker, 'message', 'error');
  });
  window.Worker = new Proxy(Worker, {
    construct: (real, values, target) => holdUntil(Reflect.construct(real, values, target), 'message', 'error'),
  });

  wrap(IntersectionObserver.prototype, 'observe', (call: (element: Element) => void, _, element) => {
    call(element);
    awaited.add(element);
  });
  wrap(IntersectionObserver.prototype, 'unobserve', (call: (element: Element) => void, _, element) => {
    call(element);
    awaited.delete(element);
  });

  return {
    watch,
    restyled,
    awaited,
    isWaiting: () => holds.size > 0,
    takeChanged() {
      const was = changed;
      changed = false;
      return was;
    },
  };
}

/** What a reader would see of a page, and what went wrong in it. */
export interface Sight {
  text: string;
  /** How many of the pictures on show have loaded. */
  pictures: number;
  errors: string[];
  isReplayed: boolean;
  /** The original addresses that replay was asked for and has no file for. */
  missed: { url: string; use: string }[];
}

/** Every match in the document and in its open shadow roots. */
export function everyElement(selector: string): Element[] {
  const found: Element[] = [];
  const roots: ParentNode[] = [document];
  for (const root of roots) {
    for (const element of root.querySelectorAll('*')) {
      if (Element.prototype.matches.call(element, selector)) found.push(element);
      if (element.shadowRoot) roots.push(element.shadowRoot);
    }
  }
  return found;
}

export function watchSight(every: typeof everyElement, runtime: string): () => Sight {
  const MOST_CHARACTERS = 1_000_000;
  const errors = new Set<string>();
  const note = (problem: unknown): void => {
    // Counters and advertisements from other sites fail in many ways without a network, and nobody misses them.
    const from = /https?:\/\/[^/\s]+/.exec(String((problem as Error | undefined)?.stack).replace(/.*/, ''))?.[0];
    if (errors.size < 20 && (!from || from === window.origin)) errors.add(String(problem).slice(0, 200));
  };
  addEventListener('error', (event) => event instanceof ErrorEvent && note(event.error ?? event.message));
  addEventListener('unhandledrejection', ({ reason }) => note(reason));
  const isCounter = ({ naturalWidth, src }: HTMLImageElement): boolean => naturalWidth <= 1 && src.includes('?');

  return () => {
    const shadowed = every('*').flatMap((host) => [...(host.shadowRoot?.children ?? [])]);
    const shown = [document.body, ...shadowed].filter((part) => part?.checkVisibility());
    const pictures = (every('img') as HTMLImageElement[]).filter(
      (image) => image.checkVisibility() && !isCounter(image),
    );
    return {
      text: shown
        // biome-ignore lint/performance/useDomNodeTextContent: only visible text counts
        .map((part) => (part as HTMLElement).innerText ?? '')
        .join('\n')
        .slice(0, MOST_CHARACTERS),
      // One that waits until it is scrolled to has not failed.
      pictures: pictures.filter(({ naturalWidth, complete }) => naturalWidth > 0 || !complete).length,
      errors: [...errors],
      isReplayed: runtime in window,
      missed: Reflect.get(window, runtime)?.missed ?? [],
    };
  };
}

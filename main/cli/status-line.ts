import { harmless, type Line, tell } from './terminal.ts';

const BAR_WIDTH = 20;
const PLAIN_EVERY_MS = 5000;

/** One line that is redrawn on a terminal. Anywhere else it is a plain line every few seconds. */
export class StatusLine {
  readonly #isLive = Boolean(process.stderr.isTTY) && process.env.TERM !== 'dumb';
  #isDrawn = false;
  #lastPlainAt = performance.now();

  show(fraction: number, text: string): void {
    if (this.#isLive) {
      const filled = Math.round(Math.min(1, fraction || 0) * BAR_WIDTH);
      const line = `${'█'.repeat(filled).padEnd(BAR_WIDTH, '░')} ${harmless(text)}`;
      process.stderr.write(`\r${line.slice(0, (process.stderr.columns || 80) - 1)}`);
      process.stderr.clearLine(1);
      this.#isDrawn = true;
    } else if (performance.now() - this.#lastPlainAt >= PLAIN_EVERY_MS) {
      this.#lastPlainAt = performance.now();
      tell([text]);
    }
  }

  /** Prints lines that stay. */
  note(lines: Line[]): void {
    this.clear();
    tell(lines);
  }

  clear(): void {
    if (!this.#isDrawn) return;
    process.stderr.cursorTo(0);
    process.stderr.clearLine(0);
    this.#isDrawn = false;
  }
}

/** Shows a task's progress for as long as it runs. */
export async function withStatus<T>(
  label: string,
  task: (onProgress: (done: number, total: number) => void) => Promise<T>,
): Promise<T> {
  const status = new StatusLine();
  let shown = '';
  try {
    return await task((done, total) => {
      const text = `${label}, ${Math.floor((100 * done) / (total || 1))}%`;
      if (text !== shown) status.show(done / total, text);
      shown = text;
    });
  } finally {
    status.clear();
  }
}

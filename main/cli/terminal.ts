import { Transform, type Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { WriteStream } from 'node:tty';
import { styleText } from 'node:util';
import { Refusal } from '../../app/errors.ts';

export const EXIT = { failed: 1, usage: 2, interrupted: 130 } as const;

export type Output = { json?: boolean };

/** Control characters, and those that reorder text or break its line. */
const UNSAFE = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;
const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Sites choose their titles and addresses, so what is shown can never steer the terminal. */
export const harmless = (text: string): string => text.replace(UNSAFE, escaped);
const harmlessLines = (text: string): string => text.split(/\r?\n/).map(harmless).join('\n');

type Style = 'bold' | 'dim' | 'green' | 'yellow' | 'red' | 'cyan';
export type Span = string | { text: string; style: Style };
export type Line = Span | Span[];

export const styled = (style: Style, text: string): Span => ({ text, style });

function write(stream: NodeJS.WriteStream, lines: Line[]): void {
  if (lines.length === 0) return;
  const hasColors = stream instanceof WriteStream && stream.hasColors();
  const paint = (span: Span): string => {
    if (typeof span === 'string') return harmless(span);
    return hasColors ? styleText(span.style, harmless(span.text)) : harmless(span.text);
  };
  stream.write(lines.map((line) => `${[line].flat().map(paint).join('')}\n`).join(''));
}

/** Results go to standard output. */
export const print = (lines: Line[]): void => write(process.stdout, lines);

/** Progress and errors go to standard error. */
export const tell = (lines: Line[]): void => write(process.stderr, lines);

export function printJson(value: unknown): void {
  process.stdout.write(`${harmlessLines(JSON.stringify(value, null, 2))}\n`);
}

/** A reader such as `head` may leave at any time. That ends the output, not the work. */
export function tolerateClosedPipes(): void {
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error: NodeJS.ErrnoException) => {
      if (stream === process.stderr || error.code === 'EPIPE' || error.code === 'EIO') return;
      tell([[styled('red', 'error: '), `The output could not be written: ${error.message}`]]);
      process.once('exit', () => process.exit(EXIT.failed));
    });
  }
}

/** Streams a long result: exact into a file or a pipe, harmless onto a terminal. */
export async function printStream(produce: (out: Writable) => Promise<unknown>): Promise<void> {
  const { stdout } = process;
  const out = new Transform({
    decodeStrings: false,
    transform: (chunk, _, done) => done(null, stdout.isTTY ? harmlessLines(String(chunk)) : chunk),
  });
  let hasFailed = false;
  stdout.once('error', (error) => {
    hasFailed = true;
    out.destroy(error);
  });
  out.pipe(stdout, { end: false });
  try {
    await Promise.all([finished(out), produce(out).then(() => out.end())]);
  } catch (error) {
    // `tolerateClosedPipes` deals with a fault of the output itself.
    if (!hasFailed) throw error;
  }
}

/** Asks at the terminal, and refuses unless the answer is yes. */
export async function confirm(question: string): Promise<void> {
  const { createInterface } = await import('node:readline/promises');
  using keyboard = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await keyboard.question(`${question} [y/N] `).catch(() => '');
  if (!/^\s*y(?:es)?\s*$/i.test(answer)) throw new Refusal('cancelled', 'Nothing was done.');
}

/** npm hands Ctrl-C on to its child, which therefore sees one key press twice. */
const ECHO_MS = 1000;

/** Aborts on Ctrl-C, on a request to end, or when the terminal closes. A later Ctrl-C ends the process at once. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  const interrupt = (): void => {
    controller.abort();
    setTimeout(() => process.off('SIGINT', interrupt), ECHO_MS).unref();
  };
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, interrupt);
  return controller.signal;
}

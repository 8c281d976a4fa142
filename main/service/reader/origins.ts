import { randomBytes } from 'node:crypto';

const openOrigins = new Set<string>();

/**
 * Browsers send every name under `localhost` to this computer. A name of its own gives a copy its own cookies
 * and storage, which a port would not, and since it cannot be guessed no other page can ask for the copy.
 */
export const newReaderHost = (): string => `${randomBytes(16).toString('hex')}.localhost`;

/** Counts `origin` as a reader's until the returned function is called. */
export function announceReader(origin: string): () => void {
  openOrigins.add(origin);
  return () => void openOrigins.delete(origin);
}

export const isReaderUrl = (url: string): boolean => openOrigins.has(URL.parse(url)?.origin ?? '');

/** Copies into memory that threads share, and returns the length. `fill` is a plain memcpy where `set` goes byte by byte. */
export function copyShared(from: Uint8Array, to: Uint8Array, at: number): number {
  if (from.length > 0) Buffer.from(to.buffer, at, from.length).fill(from);
  return from.length;
}

/** Milliseconds on a clock that all processes share. */
export const now = (): number => performance.timeOrigin + performance.now();

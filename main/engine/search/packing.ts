/** zlib options that let one trip to another thread compress a whole buffer, without a needlessly large result. */
export const packing = (size: number): { level: number; chunkSize: number } => ({
  level: 3,
  chunkSize: Math.ceil(size / 3) + 1024,
});

import { createWriteStream, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { type Sink, writeSite } from './site.ts';
import type { Exported, ExportedCopy } from './source.ts';

/** Has `write` fill the folder `draft`. */
export async function intoFolder(draft: string, write: (sink: Sink) => Promise<void>): Promise<Exported> {
  const exported = { files: 0, bytes: 0 };
  const place = (path: string, size: number): string => {
    exported.files++;
    exported.bytes += size;
    mkdirSync(dirname(join(draft, path)), { recursive: true });
    return join(draft, path);
  };
  await write({
    add: async ({ name }, bytes) => writeFileSync(place(name, bytes.length), bytes, { flag: 'wx' }),
    addStream: ({ name }, size, chunks) => pipeline(chunks, createWriteStream(place(name, size), { flags: 'wx' })),
  });
  return exported;
}

export const writeFolder = (source: ExportedCopy, draft: string): Promise<Exported> =>
  intoFolder(draft, (sink) => writeSite(source, sink));

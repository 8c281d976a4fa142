import { WorkerPool } from '../threads/worker-pool.ts';
import { type Extracted, extract, type TextJob } from './text-job.ts';

const BYTES_AHEAD = 8 * 2 ** 20;
const FILES_AHEAD = 500;

export interface MaybePage {
  page?: TextJob & { bytes: Buffer };
}

/** Gives each page its text, in order. Another core finds the texts while the caller indexes them. */
export async function* withTexts<File extends MaybePage>(
  files: Iterable<File> | AsyncIterable<File>,
): AsyncGenerator<[Omit<File, 'page'>, Extracted]> {
  // Without the pages' bytes, which would grow old here and wait for a full collection.
  const ahead: [file: Omit<File, 'page'>, extracted: Extracted | Promise<Extracted>, size: number][] = [];
  const pool = new WorkerPool<TextJob, Extracted>({
    entry: 'text-worker',
    threads: 1,
    bytesBeforeThreads: 2 ** 20,
    // Less than may be read ahead, so that the caller takes a share of the pages in place of waiting.
    mostBytesWaiting: BYTES_AHEAD / 2,
    resourceLimits: { maxYoungGenerationSizeMb: 6, maxOldGenerationSizeMb: 1024 },
  });
  let bytesAhead = 0;

  function begin({ bytes, charset, deflate }: NonNullable<MaybePage['page']>): Extracted | Promise<Extracted> {
    bytesAhead += bytes.length;
    const offered = pool.offer(bytes, { charset, deflate });
    // A failure surfaces when this file's turn comes.
    offered?.catch(() => {});
    return offered ?? extract(bytes, { charset, deflate });
  }

  try {
    for await (const { page, ...file } of files) {
      ahead.push([file, page ? begin(page) : { text: '' }, page?.bytes.length ?? 0]);
      while (bytesAhead > BYTES_AHEAD || ahead.length > FILES_AHEAD) {
        const [oldest, extracted, size] = ahead.shift() as (typeof ahead)[number];
        bytesAhead -= size;
        yield [oldest, await extracted];
      }
    }
    for (const [file, extracted] of ahead) yield [file, await extracted];
  } finally {
    await pool.close();
  }
}

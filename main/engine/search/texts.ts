import { JobThread } from '../threads/job-thread.ts';
import { type Extracted, extract, type TextJob } from './text-job.ts';

/** A small site is done before a thread would have started. */
const BYTES_BEFORE_THREAD = 2 ** 20;
const BYTES_AHEAD = 8 * 2 ** 20;
/** Less than may be read ahead, so that the caller takes a share of the pages in place of waiting. */
const BYTES_FOR_THREAD = 4 * 2 ** 20;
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
  let thread: JobThread<TextJob, Extracted> | undefined;
  let [bytesSeen, bytesAhead] = [0, 0];

  function begin({ bytes, charset, deflate }: NonNullable<MaybePage['page']>): Extracted | Promise<Extracted> {
    bytesSeen += bytes.length;
    bytesAhead += bytes.length;
    if (bytesSeen > BYTES_BEFORE_THREAD)
      thread ??= new JobThread('text-worker', BYTES_FOR_THREAD, {
        maxYoungGenerationSizeMb: 6,
        maxOldGenerationSizeMb: 1024,
      });
    const offered = thread?.isReady ? thread.offer(bytes, { charset, deflate }) : undefined;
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
    await thread?.close();
  }
}

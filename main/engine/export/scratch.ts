import { DatabaseSync } from '@photostructure/sqlite';

export type Scratch = InstanceType<typeof DatabaseSync>;

/** Lends `use` a temporary database, for what must be sorted or looked up and may not fit in memory. */
export async function withScratch<Result>(use: (scratch: Scratch) => Promise<Result>): Promise<Result> {
  const scratch = new DatabaseSync('');
  try {
    scratch.exec('PRAGMA journal_mode = OFF; PRAGMA cache_size = -16000; BEGIN');
    return await use(scratch);
  } finally {
    scratch.close();
  }
}

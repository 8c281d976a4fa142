import pLimit, { type LimitFunction } from 'p-limit';
import type { ServiceEvent } from '../../app/api.ts';
import { Refusal } from '../../app/errors.ts';
import type { ExportFormat, ExportResult, SearchHit } from '../../app/ledger.ts';
import type { Library } from './library.ts';
import type { QueryPool, Remote } from './query-pool.ts';
import type { Queries } from './query-worker.ts';
import { serveCopy } from './reader/server.ts';

type Task = Extract<ServiceEvent, { kind: 'task' }>['task'];

/** What stays open on one copy's folder between calls. */
interface Use {
  dir: string;
  /** Aborts when the copy leaves the library. */
  leaving: AbortController;
  tasks: Set<Promise<unknown>>;
  /** The first search builds the index, and the others wait for it. */
  searchTurn: LimitFunction;
  reader?: ReturnType<typeof serveCopy>;
  exporting?: AbortController;
}

/** Reading, checking, searching and exporting the library's copies. None of it changes one. */
export class Reading {
  readonly #uses = new Map<string, Use>();

  constructor(
    private readonly library: Library,
    private readonly pool: QueryPool,
    private readonly emit: (event: ServiceEvent) => void,
  ) {}

  async readerUrl(id: string, path?: string): Promise<string> {
    const use = this.#use(id);
    use.reader ??= serveCopy(use.dir, { reader: true }).catch((error) => {
      use.reader = undefined;
      throw error;
    });
    return (await use.reader).urlOf(path);
  }

  verify(id: string): ReturnType<Queries['verify']> {
    return this.#task(id, 'verify', (queries, dir) => queries.verify(dir));
  }

  search(id: string, words: string, limit?: number): Promise<SearchHit[]> {
    return this.#use(id).searchTurn(() => this.#task(id, 'index', (queries, dir) => queries.search(dir, words, limit)));
  }

  async exportCopy(id: string, format: ExportFormat, to: string, page?: string): Promise<ExportResult> {
    const use = this.#use(id);
    if (use.exporting) throw new Refusal('project-busy', 'This copy is being exported already.');
    use.exporting = new AbortController();
    try {
      return await this.#task(
        id,
        'export',
        (queries, dir) => queries.exportCopy(dir, format, to, page),
        use.exporting.signal,
      );
    } finally {
      use.exporting = undefined;
    }
  }

  cancelExport(id: string): void {
    this.#uses.get(id)?.exporting?.abort();
  }

  /** Lets go of a copy's folder. */
  async release(id: string): Promise<void> {
    const use = this.#uses.get(id);
    if (!use) return;
    this.#uses.delete(id);
    use.leaving.abort();
    use.exporting?.abort();
    await Promise.allSettled([...use.tasks, use.reader?.then((reader) => reader.close())]);
  }

  async close(): Promise<void> {
    await Promise.all(this.#uses.keys().map((id) => this.release(id)));
  }

  #use(id: string): Use {
    const { dir } = this.library.locate(id);
    const known = this.#uses.get(id);
    if (known?.dir === dir) return known;
    void this.release(id);
    const use: Use = { dir, leaving: new AbortController(), tasks: new Set(), searchTurn: pLimit(1) };
    this.#uses.set(id, use);
    return use;
  }

  #task<T>(
    id: string,
    task: Task,
    ask: (queries: Remote, dir: string) => Promise<T>,
    signal?: AbortSignal,
  ): Promise<T> {
    const { dir, leaving, tasks } = this.#use(id);
    const work = this.pool.task((queries) => ask(queries, dir), {
      signal: signal ?? leaving.signal,
      onProgress: (done, total) => this.emit({ kind: 'task', id, task, done, total }),
    });
    tasks.add(work);
    return work.finally(() => tasks.delete(work));
  }
}

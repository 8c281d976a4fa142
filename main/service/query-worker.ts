import { existsSync } from 'node:fs';
import { open, rm } from 'node:fs/promises';
import { finished } from 'node:stream/promises';
import { Refusal } from '../../app/errors.ts';
import type { ExportFormat, LedgerTab } from '../../app/ledger.ts';
import * as operations from './operations/queries.ts';
import { connectToHost } from './rpc.ts';
import type { Setup } from './setup.ts';

export interface QueryHost {
  progress(done: number, total: number): void;
  systemProxy(url: string): Promise<string | undefined>;
}

export type Queries = typeof queries;

const REPORT_EVERY_MS = 200;

let cancelling = new AbortController();
let reportedAt = 0;

function onProgress(done: number, total: number): void {
  cancelling.signal.throwIfAborted();
  if (done < total && performance.now() - reportedAt < REPORT_EVERY_MS) return;
  reportedAt = performance.now();
  void host.progress.asEvent(done, total);
}

const systemProxy = (url: string): Promise<string | undefined> => host.systemProxy(url);

async function saveCsv(dir: string, tab: LedgerTab, path: string, mayReplace: boolean): Promise<void> {
  if (!mayReplace && existsSync(path)) {
    throw new Refusal('bad-input', `${path} already exists, and nothing is overwritten. Choose another name.`);
  }
  const out = (await open(path, mayReplace ? 'w' : 'wx')).createWriteStream();
  try {
    await Promise.all([finished(out), operations.writeCsv(dir, tab, out, true).then(() => out.end())]);
  } catch (error) {
    out.destroy();
    await rm(path, { force: true });
    throw error;
  }
}

/** A worker answers one of these at a time, so `cancel` can mean only one. */
const queries = {
  ...operations,
  begin(): void {
    cancelling = new AbortController();
  },
  cancel: (): void => cancelling.abort(),

  // A monitor cannot be sent to a thread, so the long operations get theirs here.
  verify: (dir: string) => operations.verify(dir, { onProgress }),
  search: (dir: string, words: string, limit?: number) => operations.search(dir, words, { onProgress }, limit),
  exportCopy: (dir: string, format: ExportFormat, to: string, page?: string) =>
    operations.exportCopy(dir, to, { onProgress, signal: cancelling.signal }, format, page),

  saveCsv,
  findOwnFiles: async (dir: string) => (await import('./own-files.ts')).findOwnFiles(dir),
  checkAddress: async ({ settings, secrets }: Setup) =>
    (await import('../engine/probe/check.ts')).checkAddress(settings, secrets, systemProxy),
  outlineSite: async ({ settings, secrets }: Setup) =>
    (await import('../engine/probe/outline.ts')).outlineSite(settings, secrets, systemProxy),
};

const host: ReturnType<typeof connectToHost<QueryHost, object>> = connectToHost<QueryHost, object>(queries);

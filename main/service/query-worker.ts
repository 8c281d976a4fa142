import { existsSync, statSync } from 'node:fs';
import { open, rm } from 'node:fs/promises';
import { finished } from 'node:stream/promises';
import { Refusal } from '../../app/errors.ts';
import type { ExportFormat, LedgerQuery, LedgerTab } from '../../app/ledger.ts';
import type { Settings } from '../../app/project.ts';
import { queryKeys, sitemapOverview } from '../engine/ledger/overview.ts';
import { ledgerPage } from '../engine/ledger/page.ts';
import { remembered } from '../engine/ledger/remembered.ts';
import { privatePath } from '../engine/store/private-path.ts';
import { Store } from '../engine/store/store.ts';
import { describeFolder } from './describe-folder.ts';
import { findAddress } from './find-address.ts';
import { readStore } from './project-access.ts';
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

let held: { identity: string; store: Store } | undefined;

/** The store stays open between pages, because it remembers the order that a sort or a search gave. */
function ledgerStore(dir: string): Store {
  const { ino, birthtimeMs } = statSync(privatePath(dir, 'store.db'), { throwIfNoEntry: false }) ?? {};
  const identity = `${ino} ${birthtimeMs} ${dir}`;
  if (held?.identity !== identity) {
    const store = Store.read(dir);
    held?.store.close();
    held = { identity, store };
  }
  return held.store;
}

process.once('exit', () => held?.store.close());

async function saveCsv(dir: string, tab: LedgerTab, path: string, mayReplace: boolean): Promise<void> {
  const { writeCsv } = await import('../engine/ledger/csv.ts');
  if (!mayReplace && existsSync(path)) {
    throw new Refusal('bad-input', `${path} already exists, and nothing is overwritten. Choose another name.`);
  }
  await readStore(dir, async (store) => {
    const out = (await open(path, mayReplace ? 'w' : 'wx')).createWriteStream();
    try {
      await Promise.all([finished(out), writeCsv(store, tab, out, { bom: true }).then(() => out.end())]);
    } catch (error) {
      out.destroy();
      await rm(path, { force: true });
      throw error;
    }
  });
}

/** A worker answers one of these at a time, so `cancel` can mean only one. */
const queries = {
  begin(): void {
    cancelling = new AbortController();
  },
  cancel: (): void => cancelling.abort(),

  describeFolder,
  saveCsv,
  ledger: (dir: string, query: LedgerQuery) => ledgerPage(ledgerStore(dir), query),
  sitemaps(dir: string) {
    const store = ledgerStore(dir);
    return remembered(store, 'sitemaps', () => sitemapOverview(store));
  },
  queryKeys: (dir: string) => readStore(dir, queryKeys),
  async previewRules(dir: string, settings: Settings) {
    const { previewRules } = await import('../engine/ledger/preview.ts');
    return readStore(dir, (store) => previewRules(store, settings));
  },
  async trace(dir: string, settings: Settings, typed: string) {
    const { trace } = await import('../engine/ledger/trace.ts');
    return readStore(dir, (store) => trace(store, settings, findAddress(store, settings, typed).url));
  },
  async diff(dir: string, id: number) {
    const { pageDiff } = await import('../engine/ledger/diff.ts');
    return readStore(dir, (store) => pageDiff(store, id));
  },
  verify: async (dir: string) => (await import('../engine/verify/verify.ts')).verifyCopy(dir, onProgress),
  search: async (dir: string, words: string, limit?: number) =>
    (await import('../engine/search/search.ts')).searchCopy(dir, words, { limit, onProgress }),
  exportCopy: async (dir: string, format: ExportFormat, to: string) =>
    (await import('../engine/export/export.ts')).exportCopy(dir, { format, to, onProgress, signal: cancelling.signal }),
  gatherOwnFiles: async (dir: string) => (await import('./own-files.ts')).gatherOwnFiles(dir),
  checkAddress: async ({ settings, secrets }: Setup) =>
    (await import('../engine/probe/check.ts')).checkAddress(settings, secrets, systemProxy),
  outlineSite: async ({ settings, secrets }: Setup) =>
    (await import('../engine/probe/outline.ts')).outlineSite(settings, secrets, systemProxy),
};

const host: ReturnType<typeof connectToHost<QueryHost, object>> = connectToHost<QueryHost, object>(queries);

// The operations that read a copy. The terminal calls them directly, and the window through `query-worker.ts`.
// Each loads its part of the engine only when it is called, so that a command starts quickly.
import { statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import type { Writable } from 'node:stream';
import { Refusal } from '../../../app/errors.ts';
import type { ExportFormat, ExportResult, LedgerQuery, LedgerRows, LedgerTab } from '../../../app/ledger.ts';
import { commandLine } from '../../../app/options.ts';
import type { Action } from '../../../app/progress.ts';
import type { Settings } from '../../../app/project.ts';
import { mayAct } from '../../../app/reasons.ts';
import { privatePath, readProject } from '../../engine/project.ts';
import type { OpenBrowser } from '../../engine/render/devtools.ts';
import { screenshotsOf } from '../../engine/store/private-path.ts';
import { Store } from '../../engine/store/store.ts';
import { readStore } from '../project-access.ts';
import { findAddress } from './find-address.ts';

export { describeFolder } from '../describe-folder.ts';
export * from './history.ts';
export { readProject };

/** How a host follows and cancels an operation that may take minutes. */
export interface Monitor {
  onProgress(done: number, total: number): void;
  signal?: AbortSignal;
}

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

export const ledger = async <Tab extends LedgerTab>(dir: string, query: LedgerQuery<Tab>) =>
  ledgerStore(dir).ledger.page(query);

export async function sitemaps(dir: string) {
  const store = ledgerStore(dir);
  return store.ledger.remembered('sitemaps', () => store.sitemaps.overview());
}

export async function decisions(dir: string) {
  const { decisionsOf } = await import('../../engine/ledger/decisions.ts');
  return readStore(dir, decisionsOf);
}

export const queryKeys = async (dir: string) =>
  readStore(dir, (await import('../../engine/ledger/query-keys.ts')).queryKeys);

export const missing = (dir: string) => readStore(dir, (store) => store.ledger.gaps());

/** What is wrong or undecided, as far as the ledger knows without looking at the files. */
export const troubles = (dir: string) =>
  readStore(dir, (store) => ({ ...store.ledger.verification(), cards: store.cards.open() }));

/** Visits what the last update changed. False if there has been no update. */
export async function eachChange(dir: string, visit: (row: LedgerRows['changes']) => void): Promise<boolean> {
  return readStore(dir, (store) => {
    for (const rows of store.ledger.batches('changes')) rows.forEach(visit);
    return store.history.wasUpdated;
  });
}

export async function writeCsv(dir: string, tab: LedgerTab, out: Writable, bom = false): Promise<void> {
  const csv = await import('../../engine/ledger/csv.ts');
  await readStore(dir, (store) => csv.writeCsv(store, tab, out, { bom }));
}

export async function writeReport(dir: string, out: Writable): Promise<void> {
  const { writeJsonReport } = await import('../../engine/ledger/report.ts');
  await readStore(dir, (store) => writeJsonReport(store, out));
}

export async function previewRules(dir: string, settings: Settings) {
  const preview = await import('../../engine/ledger/preview.ts');
  return readStore(dir, (store) => preview.previewRules(store, settings));
}

export async function trace(dir: string, settings: Settings, typed: string) {
  const tracing = await import('../../engine/ledger/trace.ts');
  return readStore(dir, (store) => tracing.trace(store, settings, findAddress(store, settings, typed).url));
}

const NOT_SO = {
  known: 'is not in this copy',
  saved: 'is not in this copy',
  rejected: 'was not rejected for its type',
  skipped: 'was not left out',
};

/** The rows of typed addresses, which must all be in `state`. */
export function findIds(dir: string, urls: string[], state: keyof typeof NOT_SO): Promise<number[]> {
  const { settings } = readProject(dir);
  return readStore(dir, (store) =>
    urls.map((typed) => {
      const { url, row, own } = findAddress(store, settings, typed);
      // A page that has moved has its earlier versions at the old address.
      if (state === 'known' && own && store.captures.versionsOf(own.id).length > 0) return own.id;
      if (row && (state === 'known' || row.state === state)) return row.id;
      throw new Refusal('nothing-to-do', `${url} ${NOT_SO[state]}. See: ${commandLine(['why', dir, url])}`);
    }),
  );
}

/** The actions that copy these left-out addresses after all, and those of them that may change the site. */
export async function inclusions(dir: string, urls: string[]): Promise<{ actions: Action[]; acting: string[] }> {
  const ids = await findIds(dir, urls, 'skipped');
  const rows = await readStore(dir, (store) => ids.flatMap((id) => store.addresses.byId(id) ?? []));
  return {
    actions: rows.map(({ id, reason }) => ({ kind: mayAct(reason) ? 'follow' : 'include', ids: [id] })),
    acting: rows.filter(({ reason }) => mayAct(reason)).map(({ url }) => url),
  };
}

/** The pictures of a page that failed the proof, as `data:` addresses. */
export async function screenshots(dir: string, id: number): Promise<{ site?: string; copy?: string }> {
  const { site, copy } = screenshotsOf(id, dir);
  const read = (file: string) =>
    readFile(file, 'base64').then(
      (text) => `data:image/png;base64,${text}`,
      () => undefined,
    );
  return { site: await read(site), copy: await read(copy) };
}

/** `repair` is the job that would close the gaps. */
export async function verify(dir: string, { onProgress }: Monitor, proveWith?: OpenBrowser) {
  const { verifyCopy } = await import('../../engine/verify/verify.ts');
  const prove = proveWith && (await import('../../engine/replay/prove-copy.ts')).proverWith(proveWith);
  const { damaged, failed, ...verification } = await verifyCopy(dir, onProgress, prove);
  return { verification, repair: { kind: 'repair', damaged, failed } as const };
}

export async function search(dir: string, words: string, { onProgress }: Monitor, limit?: number) {
  readProject(dir);
  return (await import('../../engine/search/search.ts')).searchCopy(dir, words, { limit, onProgress });
}

export const describeArchive = async (path: string) =>
  (await import('../../engine/import/archive.ts')).describeArchive(path);

/** Null where there is nothing that could be imported. */
export const findArchive = async (path: string) =>
  (await import('../../engine/import/archive.ts')).archiveAt(path) ? describeArchive(path) : null;

/** Without `format`, the path's ending decides. `page` is the typed address of the one page to export. */
export async function exportCopy(
  dir: string,
  to: string,
  monitor: Monitor,
  format?: ExportFormat,
  page?: string,
  run?: number,
): Promise<ExportResult & { format: ExportFormat }> {
  if (run !== undefined) {
    const { withPastCopy } = await import('./past-copy.ts');
    return withPastCopy(dir, run, to, (past) => exportCopy(past, to, monitor, format, page));
  }
  const exporting = await import('../../engine/export/export.ts');
  format ??= page === undefined ? exporting.formatOf(to) : 'html';
  const [id] = page === undefined ? [] : await findIds(dir, [page], 'saved');
  return { format, ...(await exporting.exportCopy(dir, { format, to, page: id, ...monitor })) };
}

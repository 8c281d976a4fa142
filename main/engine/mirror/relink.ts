import { changeAddress } from '../store/addresses.ts';
import { readSource } from '../store/originals.ts';
import type { AddressRow, DocumentRow } from '../store/rows.ts';
import { LONGEST_CHAIN, type Store } from '../store/store.ts';
import type { Workspace } from '../workspace.ts';
import { addToDigest, admitLinks, hashOfPath, writeDocument } from './documents.ts';
import { pageEncodingFor } from './page-encoding.ts';

const IN_FLIGHT = 8;
const FILES_PER_COMMIT = 500;

/** For every id, the hash of the path that a link to it should have; 0 where the link stays live. */
function finalHashes(store: Store): { own: Int32Array; linked: Int32Array } {
  const size = (store.value<number>('SELECT max(id) FROM addresses') ?? 0) + 1;
  const own = new Int32Array(size);
  for (const { id, path } of store.walk<AddressRow>("SELECT id, path FROM addresses WHERE shelf = 'saved'")) {
    own[id] = hashOfPath(path);
  }
  const next = new Uint32Array(size);
  const leadingOn = store.iterate<{ id: number; target: number }>(`
    SELECT id, redirectTo AS target FROM addresses WHERE shelf = 'unlisted' AND state IN ('redirected', 'twin')
    UNION ALL SELECT variant.id, leader.id FROM addresses variant INDEXED BY variants
      JOIN addresses leader ON leader.key = variant.key AND leader.folded = 0 WHERE variant.folded = 1`);
  for (const { id, target } of leadingOn) next[id] = target;
  const linked = own.map((_, first) => {
    let id = first;
    for (let step = 0; next[id] && step < LONGEST_CHAIN; step++) id = next[id] as number;
    return own[id] ?? 0;
  });
  return { own, linked };
}

function staleDocuments(store: Store, { own, linked }: ReturnType<typeof finalHashes>): number[] {
  const stale: number[] = [];
  for (const { id, digest, targets } of store.iterate<DocumentRow>('SELECT * FROM documents')) {
    let due = own[id];
    if (!due) continue;
    const ids = new DataView(targets.buffer, targets.byteOffset, targets.byteLength);
    for (let at = 0; at < ids.byteLength; at += 4) due = addToDigest(due, linked[ids.getUint32(at, true)] ?? 0);
    if (due !== digest) stale.push(id);
  }
  return stale;
}

/** Scans a saved document's original again. */
export async function rescan({ store, scanner }: Workspace, row: AddressRow) {
  const source = readSource(store, row.id);
  if (!source) return undefined;
  const job = { ...source, type: row.type as string };
  const { scan } = await scanner.scan({ ...job, pageEncoding: pageEncodingFor(store, row, job) });
  return { bytes: source.bytes, scan };
}

/** Rewrites, from their originals, the documents whose links no longer lead where they should. */
export async function repairLinks(workspace: Workspace): Promise<void> {
  const { store, staging, admission } = workspace;
  const hashes = finalHashes(store);
  admission.stopPredicting(hashes.linked);
  const stale = staleDocuments(store, hashes);
  let written = 0;
  const rewriteAll = async (): Promise<void> => {
    for (let id = stale.pop(); id !== undefined; id = stale.pop()) {
      const row = store.address(id) as AddressRow;
      const document = await rescan(workspace, row);
      if (!document) continue;
      const { bytes, scan } = document;
      const resolved = admitLinks(workspace, row, scan);
      changeAddress(store, row, writeDocument(workspace, { id, path: row.path as string }, bytes, scan, resolved));
      if (++written % FILES_PER_COMMIT === 0) staging.commit();
    }
  };
  // Every rewriter has to be over before a caller rolls the store back.
  const results = await Promise.allSettled(Array.from({ length: IN_FLIGHT }, rewriteAll));
  for (const result of results) if (result.status === 'rejected') throw result.reason;
  staging.commit();
}

import type { Scanner } from '../scanner/scanner.ts';
import { LONGEST_CHAIN } from '../store/addresses.ts';
import type { AddressRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import { addToDigest, hashOfPath, type LinkTargets, type PageTreatment, writeDocument } from './documents.ts';
import { conditionNow } from './edits.ts';
import { pageEncodingFor } from './page-encoding.ts';
import type { Mirror } from './staging.ts';

const IN_FLIGHT = 8;
const FILES_PER_COMMIT = 500;

/** For every id, the hash of the path that a link to it should have; 0 where the link stays live. */
function finalHashes(store: Store): { own: Int32Array; linked: Int32Array } {
  const size = store.addresses.lastId() + 1;
  const own = new Int32Array(size);
  for (const { id, path } of store.files.paths()) own[id] = hashOfPath(path);
  const next = new Uint32Array(size);
  for (const { id, target } of store.documents.forwards()) next[id] = target;
  const linked = own.map((_, first) => {
    let id = first;
    for (let step = 0; next[id] && step < LONGEST_CHAIN; step++) id = next[id] as number;
    return own[id] ?? 0;
  });
  return { own, linked };
}

function staleDocuments(
  store: Store,
  { own, linked }: ReturnType<typeof finalHashes>,
  treatment?: PageTreatment,
): number[] {
  const stale: number[] = [];
  for (const { id, digest, targets } of store.documents.all()) {
    let due = own[id];
    if (!due) continue;
    due ^= treatment?.markOf(id) ?? 0;
    const ids = new DataView(targets.buffer, targets.byteOffset, targets.byteLength);
    for (let at = 0; at < ids.byteLength; at += 4) due = addToDigest(due, linked[ids.getUint32(at, true)] ?? 0);
    if (due !== digest) stale.push(id);
  }
  return stale;
}

/** Scans a saved document's original again. */
export async function rescan({ store, scanner }: { store: Store; scanner: Scanner }, row: AddressRow) {
  const source = store.captures.source(row.id);
  if (!source) return undefined;
  const job = { ...source, type: row.type as string };
  const { scan } = await scanner.scan({ ...job, pageEncoding: pageEncodingFor(store, row, job) });
  return { bytes: source.bytes, scan };
}

/** Rewrites, from their originals, the documents whose links no longer lead where they should. */
export async function repairLinks(
  mirror: Mirror & { scanner: Scanner; admission: LinkTargets },
  treatment?: PageTreatment,
): Promise<void> {
  const { store, staging, admission } = mirror;
  const hashes = finalHashes(store);
  admission.stopPredicting(hashes.linked);
  const stale = staleDocuments(store, hashes, treatment);
  let written = 0;
  const rewriteAll = async (): Promise<void> => {
    for (let id = stale.pop(); id !== undefined; id = stale.pop()) {
      const row = store.addresses.byId(id) as AddressRow;
      const isEdited = conditionNow(mirror, row) === 'edited';
      if (isEdited || row.reason === 'edited') store.addresses.markAmiss(row, isEdited ? 'edited' : null);
      const document = isEdited ? undefined : await rescan(mirror, row);
      if (!document) continue;
      const { bytes, scan } = document;
      const resolved = admission.admitLinks(row, scan);
      const options = {
        mark: treatment?.markOf(id),
        treat: treatment && ((page: Buffer) => treatment.apply(row, page, scan)),
      };
      store.files.markWritten(
        row,
        writeDocument(mirror, { id, path: row.path as string }, bytes, scan, resolved, options),
      );
      if (++written % FILES_PER_COMMIT === 0) staging.commit();
    }
  };
  // Every rewriter has to be over before a caller rolls the store back.
  const results = await Promise.allSettled(Array.from({ length: IN_FLIGHT }, rewriteAll));
  for (const result of results) if (result.status === 'rejected') throw result.reason;
  staging.commit();
}

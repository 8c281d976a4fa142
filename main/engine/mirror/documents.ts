import { crc32 } from 'node:zlib';
import { liveAddress } from '../../../app/hash-routes.ts';
import { type Address, toAddress } from '../../../app/rules/url-key.ts';
import type { Target } from '../crawl/admission.ts';
import type { Reference, Scan } from '../links/scan.ts';
import { splice } from '../links/splice.ts';
import { answeredAt } from '../store/addresses.ts';
import type { AddressRow } from '../store/rows.ts';
import type { Workspace } from '../workspace.ts';
import { hrefBetween, leadsBetween } from './names.ts';

/** What each of a document's references leads to. */
export interface Resolved {
  base: Address;
  targets: (Target | undefined)[];
}

const ABSOLUTE = /^https?:\/\//i;

/** A document's digest covers its own path and, in order, the path or the lack of one behind each link. */
export const hashOfPath = (path: string | null): number => (path === null ? 0 : crc32(path) | 0);
export const addToDigest = (digest: number, hash: number): number => {
  const mixed = Math.imul(digest ^ hash, 0x2c1b3c6d);
  return ((mixed ^ (mixed >>> 15)) + 1) | 0;
};

export const baseOf = (row: AddressRow, scan: Scan): Address =>
  (scan.base !== undefined && toAddress(scan.base, answeredAt(row))) || answeredAt(row);

/** Resolves a document's links, and lets each into the ledger. */
export function admitLinks({ admission, resolver }: Workspace, row: AddressRow, scan: Scan): Resolved {
  const base = baseOf(row, scan);
  const resolve = resolver.at(base);
  const targets = scan.references.map(({ value, use, kind }) => {
    const url = kind === 'link' || kind === 'tentative' ? resolve(value) : undefined;
    return url && admission.link(url, use, kind === 'link' ? 'link' : 'guess', row);
  });
  return { base, targets };
}

function replacementFor(
  { value, kind }: Reference,
  target: Target | undefined,
  base: Address,
  path: string,
): string | undefined {
  if (target?.path) return leadsBetween(value, path, target.path) ? value : hrefBetween(path, target.path);
  if (kind === 'guess' || kind === 'tentative') return undefined;
  const url = target?.url ?? toAddress(value, base);
  const live = url && liveAddress(url);
  return live === url && ABSOLUTE.test(value) ? undefined : live;
}

/** Writes a document with its links as they stand now, and records them so that a later change is noticed. */
export function writeDocument(
  { store, staging }: Workspace,
  { id, path }: { id: number; path: string },
  source: Buffer,
  scan: Scan,
  { base, targets }: Resolved,
  sourceChecksum?: number,
): Pick<AddressRow, 'bytes' | 'checksum'> {
  const replacements = scan.references.map((reference, at) => replacementFor(reference, targets[at], base, path));
  const output = splice(source, scan, replacements);
  staging.write(output, path);

  const ids = Buffer.allocUnsafe(4 * targets.length + 4);
  let [digest, length] = [hashOfPath(path), 0];
  for (const target of targets) {
    if (!target) continue;
    digest = addToDigest(digest, target.hash);
    length = ids.writeUInt32LE(target.id, length);
  }
  store.run('INSERT OR REPLACE INTO documents VALUES (?, ?, ?)', id, digest, ids.subarray(0, length));
  return { bytes: output.length, checksum: (output === source && sourceChecksum) || crc32(output) };
}

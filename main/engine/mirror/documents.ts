import { crc32 } from 'node:zlib';
import { liveAddress } from '../../../app/hash-routes.ts';
import { type Address, toAddress } from '../../../app/rules/url-key.ts';
import type { Reference, Scan } from '../links/scan.ts';
import { splice } from '../links/splice.ts';
import type { AddressRow, FileSize } from '../store/rows.ts';
import { hrefBetween, leadsBetween } from './names.ts';
import type { Mirror } from './staging.ts';

/** An address as links see it. */
export interface Target {
  id: number;
  url: Address;
  /** Its file, or the guess at it. Null where links stay live. Link repair mends any that was wrong. */
  path: string | null;
  hash: number;
}

export interface LinkTargets {
  /** Resolves a document's links, and lets each into the store. */
  admitLinks(row: AddressRow, scan: Scan): Resolved;
  /** From now on, links lead only to saved files. `hashes` has, by id, the hash of the path that is due. */
  stopPredicting(hashes: Int32Array): void;
}

/** What each of a document's references leads to. */
export interface Resolved {
  base: Address;
  targets: (Target | undefined)[];
}

/** What link repair does to a page beyond its links. */
export interface PageTreatment {
  /** Goes into the page's digest. 0 for a page that stays as it is. */
  markOf(id: number): number;
  apply(row: AddressRow, page: Buffer, scan: Scan): Buffer;
}

type Destination = Pick<Target, 'url' | 'path'>;

const ABSOLUTE = /^https?:\/\//i;

/** A document's digest covers its own path and, in order, the path or the lack of one behind each link. */
export const hashOfPath = (path: string | null): number => (path === null ? 0 : crc32(path) | 0);
export const addToDigest = (digest: number, hash: number): number => {
  const mixed = Math.imul(digest ^ hash, 0x2c1b3c6d);
  return ((mixed ^ (mixed >>> 15)) + 1) | 0;
};

export const baseOf = (url: Address, scan: Scan): Address =>
  (scan.base !== undefined && toAddress(scan.base, url)) || url;

function replacementFor(
  { value, kind }: Reference,
  target: Destination | undefined,
  base: Address,
  path: string,
): string | undefined {
  if (target?.path) return leadsBetween(value, path, target.path) ? value : hrefBetween(path, target.path);
  if (kind === 'guess' || kind === 'tentative') return undefined;
  const url = target?.url ?? toAddress(value, base);
  const live = url && liveAddress(url);
  return live === url && ABSOLUTE.test(value) ? undefined : live;
}

/** A document as it would be at `path`, with its links leading to these targets. */
export function withLinks(
  source: Buffer,
  scan: Scan,
  { base, targets }: { base: Address; targets: (Destination | undefined)[] },
  path: string,
): Buffer {
  const replacements = scan.references.map((reference, at) => replacementFor(reference, targets[at], base, path));
  return splice(source, scan, replacements);
}

/** Writes a document with its links as they stand now, and records them so that a later change is noticed. */
export function writeDocument(
  { store, staging }: Mirror,
  { id, path }: { id: number; path: string },
  source: Buffer,
  scan: Scan,
  { base, targets }: Resolved,
  { sourceChecksum, mark = 0, treat }: { sourceChecksum?: number; mark?: number; treat?(page: Buffer): Buffer },
): FileSize {
  const linked = withLinks(source, scan, { base, targets }, path);
  const output = treat?.(linked) ?? linked;
  staging.write(output, path);

  const ids = Buffer.allocUnsafe(4 * targets.length + 4);
  let [digest, length] = [hashOfPath(path) ^ mark, 0];
  for (const target of targets) {
    if (!target) continue;
    digest = addToDigest(digest, target.hash);
    length = ids.writeUInt32LE(target.id, length);
  }
  store.documents.markWritten({ id, digest, targets: ids.subarray(0, length) });
  return { bytes: output.length, checksum: (output === source && sourceChecksum) || crc32(output) };
}

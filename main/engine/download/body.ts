import { createHash, type Hash } from 'node:crypto';
import { closeSync, openSync, writeFileSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import type { Failure } from '../../../app/reasons.ts';
import type { Reply } from '../fetch/client.ts';
import type { Staging } from '../mirror/staging.ts';
import type { Digest } from '../store/originals.ts';

/** A whole body, in memory or in a private file. */
export type Body = { size: number } & ({ bytes: Buffer } | { file: string; digest: Digest });

export interface Ceiling {
  bytes: number;
  /** For a stream that declares no end. */
  deadline?: number;
  failure: Failure;
}

/** Bytes that all downloads together may hold in memory. */
export class Budget {
  static readonly TOTAL = 48 * 2 ** 20;
  used = 0;
}

export interface BodyPlan {
  opening: { bytes: Buffer; ended: boolean };
  ceiling: Ceiling;
  /** The most that this body may hold in memory before it goes to disk. */
  inMemory: number;
  /** A file that outlives the run, and how much of the body it already has. */
  partial?: { path: string; have: number };
}

/** Reads a body to its end. Bytes kept in memory stay on the budget until the caller takes them off. */
export async function readBody(
  reply: Reply,
  staging: Pick<Staging, 'scratchPath' | 'locate' | 'discard'>,
  budget: Budget,
  plan: BodyPlan,
): Promise<Body | { failure: Failure }> {
  const { opening, ceiling, partial } = plan;
  const chunks: Buffer[] = [];
  let [size, buffered, written, checksum] = [0, 0, 0, 0];
  let file: { path: string; descriptor: number; hash: Hash } | undefined;
  let isWhole = false;

  const spill = (): void => {
    const path = file?.path ?? partial?.path ?? staging.scratchPath();
    file ??= {
      path,
      descriptor: openSync(staging.locate(path), partial?.have ? 'a' : 'w'),
      hash: createHash('sha256'),
    };
    for (const chunk of chunks.splice(0)) {
      if (chunk.length > 0) checksum = crc32(chunk, checksum);
      file.hash.update(chunk);
      const fresh = chunk.subarray(Math.max(0, (partial?.have ?? 0) - written));
      if (fresh.length > 0) writeFileSync(file.descriptor, fresh);
      written += chunk.length;
    }
    budget.used -= buffered;
    buffered = 0;
  };

  try {
    for (let chunk: Buffer | null = opening.bytes; chunk; chunk = opening.ended ? null : await reply.read()) {
      size += chunk.length;
      if (size > ceiling.bytes) return { failure: ceiling.failure };
      if (ceiling.deadline && Date.now() > ceiling.deadline) return { failure: { reason: 'past-time-limit' } };
      chunks.push(chunk);
      buffered += chunk.length;
      budget.used += chunk.length;
      if (file || partial || size > plan.inMemory || budget.used > Budget.TOTAL) spill();
    }
    isWhole = true;
    if (file) return { size, file: file.path, digest: { hash: file.hash.digest('hex'), size, checksum } };
    return { size, bytes: chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks, size) };
  } finally {
    if (file) closeSync(file.descriptor);
    if (!isWhole) budget.used -= buffered;
    if (!isWhole && file && !partial) staging.discard(file.path);
  }
}

import { readFileSync } from 'node:fs';
import { scanDocument } from '../links/scan.ts';
import { splice } from '../links/splice.ts';
import { isStreamType } from '../links/streams.ts';
import type { Mirror } from '../mirror/staging.ts';
import type { AddressRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import type { Answer } from './requests.ts';

export const LARGEST_ANSWER = 64 * 2 ** 20;
const NO_BODY = Buffer.alloc(0);

export interface StoredCopy {
  store: Store;
  /** The place on disk of a saved file, which is there by the time this returns. */
  locate(path: string): string;
}

export const storedCopyOf = ({ store, staging }: Mirror): StoredCopy => ({
  store,
  locate(path) {
    staging.settle(path);
    return staging.locate(path);
  },
});

/** What the site said for an address, as far as the copy has it. A stream's list holds only the saved rendition. */
export function storedAnswer({ store, locate }: StoredCopy, row: AddressRow): Answer | undefined {
  if (row.state === 'redirected') {
    const location = store.addresses.byId(row.redirectTo)?.url ?? '';
    return { status: 302, headers: { ...store.captures.headers(row.id), location }, body: NO_BODY };
  }
  const file = store.addresses.destination(row);
  if (file.path === null || file.bytes > LARGEST_ANSWER) {
    const hasFailed = (row.state === 'failed' || row.reason === 'wrong-guess') && (row.status ?? 0) >= 400;
    return hasFailed ? { status: row.status as number, headers: {}, body: NO_BODY } : undefined;
  }
  const latest = store.captures.latest(file.id);
  const { headers = {}, body } = latest ? store.captures.read(latest) : {};
  if (body)
    return {
      status: 200,
      headers,
      body: isStreamType(file.type) ? splice(body, scanDocument(body, file.type as string), []) : body,
    };
  const place = locate(store.captures.body(latest?.body)?.file ?? file.path);
  try {
    return { status: 200, headers, body: readFileSync(place) };
  } catch {
    // Someone has removed the file. That is for a repair to mend, and must not end the copy.
    return undefined;
  }
}

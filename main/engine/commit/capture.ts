import type { Staging } from '../mirror/staging.ts';
import type { Received, Redirected } from '../process/outcome.ts';
import type { AddressRow, ResponseFacts } from '../store/rows.ts';
import type { Store } from '../store/store.ts';

export const documentIn = ({ body }: Received) => ('scan' in body ? body : undefined);

export const keepBody = ({ captures }: Store, received: Received): { id: number; isKnown: boolean } =>
  captures.keepBody(received.digest, documentIn(received)?.original);

/** Makes a response a version of `row`, in the run under way. */
export function capture({ captures, history }: Store, row: AddressRow, received: Received, body: number): number {
  const { facts, headers, trouble } = received;
  const { original, snapshot } = documentIn(received) ?? {};
  return captures.add({
    address: row.id,
    run: history.current().id,
    form: original ? 'document' : 'file',
    body,
    snapshot: snapshot && captures.keepSnapshot(snapshot),
    trouble: trouble?.reason,
    facts,
    headers,
  });
}

export const factsOfRedirect = (row: AddressRow, { url, status, date }: Redirected): Partial<ResponseFacts> => ({
  status,
  askedUrl: url === row.url ? null : url,
  fetchedAt: date,
});

export function captureRedirect({ captures, history }: Store, row: AddressRow, redirect: Redirected): number {
  const facts = factsOfRedirect(row, redirect);
  return captures.add({
    address: row.id,
    run: history.current().id,
    form: 'redirect',
    facts,
    headers: redirect.headers,
  });
}

/** Has a body lie at `path` as it came. */
export function putBody(staging: Staging, { body }: Received, path: string): void {
  if ('file' in body) staging.put(body.file, path);
  else staging.write(body.bytes, path);
}

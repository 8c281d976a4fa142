import { crc32 } from 'node:zlib';
import type { Reason } from '../../../app/reasons.ts';
import { isPageType } from '../../../app/rules/type-names.ts';
import type { Admitting } from '../admit/admission.ts';
import { blocksOf } from '../compare/own-text.ts';
import type { Failed } from '../download/downloader.ts';
import type { Resolved } from '../mirror/documents.ts';
import { conditionNow, digestAt } from '../mirror/edits.ts';
import { archivePath, type Mirror } from '../mirror/staging.ts';
import { isAvailable, takeOutFile, whereIs } from '../mirror/versions.ts';
import { isByChoice } from '../process/gate.ts';
import type { Declined, Received, Redirected } from '../process/outcome.ts';
import { sameSubstance } from '../signs/substance.ts';
import { digestOf } from '../store/originals.ts';
import type { AddressRow, CaptureRow } from '../store/rows.ts';
import { capture, captureRedirect, documentIn, keepBody, putBody } from './capture.ts';

/**
 * What the site now answers for an address that is saved. Anything new is stored and offered, and the folder stays
 * as it is until `revise/judge.ts` has seen all the answers side by side.
 */
export class Rechecks {
  constructor(private readonly parts: Admitting & Mirror) {}

  /** `trouble` is what is still amiss with it. */
  confirm(row: AddressRow, trouble: Reason | null = null): void {
    const { history, offers, addresses } = this.parts.store;
    if (row.gone) history.willAlter(row);
    if (row.gone || offers.of(row.id)) {
      if (history.open()) history.list(row, null);
      offers.remove(row.id);
    }
    addresses.markUnchanged(row, row.reason === 'edited' || row.reason === 'same-notice' ? row.reason : trouble);
  }

  refused(row: AddressRow, outcome: Declined | Failed): void {
    const { history, offers, addresses, queue } = this.parts.store;
    const { reason } = outcome.failure;
    const isGone = reason === 'not-found';
    history.list(row, isGone ? 'gone' : 'kept', { reason });
    queue.remove(row);
    if (isGone) {
      if (!row.gone) history.willAlter(row);
      offers.remove(row.id);
      addresses.markGone(row, true);
    } else if (outcome.kind === 'failed' || (outcome.kind === 'rejected' && !isByChoice(outcome))) {
      if (history.isUpdating || offers.of(row.id)) offers.put(row.id, outcome.failure);
    }
  }

  redirected(row: AddressRow, target: AddressRow, redirect: Redirected): void {
    const { store } = this.parts;
    const offer = store.offers.of(row.id);
    const known = offer?.redirectTo === target.id ? offer.capture : null;
    const isOldNews = row.gone && row.redirectTo === target.id;
    const version = known ?? (isOldNews ? null : captureRedirect(store, row, redirect));
    store.offers.put(row.id, { capture: version, redirectTo: target.id, status: redirect.status });
    store.queue.remove(row);
  }

  /** `admitLinks` is called only if the bytes are new. */
  received(row: AddressRow, received: Received, admitLinks: () => Resolved | undefined): Failed | undefined {
    const { store } = this.parts;
    const { url, trouble } = received;
    const shown = store.captures.byId(row.capture);
    if (shown && this.#isExactly(shown, received)) {
      store.captures.renewHeaders(shown.id, received.headers);
      if (shown.form === 'file' && row.reason) this.#mend(row, shown, received);
      return void this.confirm(row, trouble?.reason);
    }
    if (trouble && shown?.snapshot && !documentIn(received)?.snapshot) return { kind: 'failed', url, failure: trouble };
    const links = admitLinks();
    if (!shown?.trouble && this.#saysTheSame(shown, received) && this.#leadsNowhereNew(row, links))
      return void this.confirm(row);

    if (row.reason === 'file-damaged') store.history.beginUpdating();
    const offered = store.captures.byId(store.offers.of(row.id)?.capture);
    const isKnown = offered && (this.#isExactly(offered, received) || this.#saysTheSame(offered, received));
    store.offers.put(row.id, {
      capture: isKnown ? offered.id : capture(store, row, received, this.#archive(received)),
    });
    store.queue.remove(row);
    return undefined;
  }

  #isExactly({ body, snapshot }: CaptureRow, received: Received): boolean {
    const { captures } = this.parts.store;
    const rendered = documentIn(received)?.snapshot;
    return (
      captures.isBody(body, received.digest) && (rendered ? captures.isBody(snapshot, digestOf(rendered)) : !snapshot)
    );
  }

  /** A new token, or the time in a comment, is not worth a version. */
  #saysTheSame(version: CaptureRow | undefined, received: Received): boolean {
    const document = documentIn(received);
    if (!document || !isPageType(received.facts.type) || !version?.snapshot !== !document.snapshot) return false;
    const source = this.parts.store.captures.sourceOf(version);
    const [address, bytes] = [received.url, document.snapshot ?? document.bytes];
    if (!source || Math.abs(source.bytes.length - bytes.length) > bytes.length / 8) return false;
    // The text is much the quicker to compare.
    if (blocksOf(source).join('\n') !== blocksOf({ ...source, bytes }).join('\n')) return false;
    return sameSubstance({ address, body: source.bytes }, { address, body: bytes });
  }

  #leadsNowhereNew(row: AddressRow, links?: Resolved): boolean {
    const { documents, addresses } = this.parts.store;
    const known = new Set(documents.targetsOf(row.id));
    const isNew = (id: number): boolean =>
      !known.has(id) && ['saved', 'waiting'].includes(addresses.byId(id)?.state ?? '') && !addresses.byId(id)?.folded;
    return !links?.targets.some((target) => target && isNew(target.id));
  }

  /** Keeps a body outside the folder. */
  #archive(received: Received): number {
    const { store, staging } = this.parts;
    const { id } = keepBody(store, received);
    const body = store.captures.body(id);
    if (!body?.isPacked && !body?.file) {
      putBody(staging, received, archivePath(id));
      store.captures.markArchived(id, archivePath(id));
    }
    return id;
  }

  /** With the whole file at hand, damage can be told from an edit. */
  #mend(row: AddressRow, shown: CaptureRow, received: Received): void {
    const { store, staging } = this.parts;
    const { body } = received;
    let condition = conditionNow(this.parts, row);
    const { size, checksum } = condition === 'doubtful' ? digestAt(staging.locate(whereIs(row))) : received.digest;
    if (size < row.bytes) {
      const start =
        'file' in body ? digestAt(staging.locate(body.file), size).checksum : crc32(body.bytes.subarray(0, size));
      condition = start === checksum ? 'damaged' : 'edited';
    }
    store.addresses.markAmiss(row, condition === 'edited' ? 'edited' : null);
    if (condition === 'edited') return void (isAvailable(this.parts, shown) || this.#archive(received));
    if (condition === 'doubtful') takeOutFile(this.parts, row, condition);
    if (condition !== 'intact') putBody(staging, received, whereIs(row));
  }
}

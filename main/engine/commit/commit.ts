import { isPageType } from '../../../app/rules/type-names.ts';
import type { Admitting } from '../admit/admission.ts';
import { Guesses } from '../admit/guesses.ts';
import type { Limits } from '../admit/limits.ts';
import type { Starts } from '../admit/starts.ts';
import type { Failed } from '../download/downloader.ts';
import { claimPath, findTwin } from '../mirror/claims.ts';
import { type Resolved, writeDocument } from '../mirror/documents.ts';
import { writeEntryPage } from '../mirror/entry-page.ts';
import { retireFile } from '../mirror/retire.ts';
import type { Mirror } from '../mirror/staging.ts';
import type { Declined, Outcome, Received } from '../process/outcome.ts';
import { type AddressRow, answeredAt, type FileSize, holdsSomething } from '../store/rows.ts';
import { objectionToChange } from './guard.ts';
import { type Next, Redirects } from './redirects.ts';

export type CommitParts = Admitting & Mirror & { starts: Starts; limits: Limits; onAlarm(): void };

/** Hears of each outcome once it is written, with the row as it then stands. */
export type Watcher = (row: AddressRow, outcome: Outcome) => void;

/** Turns outcomes into rows and files. Each is written in one go, so a batch of the store never holds half of one. */
export class Committer {
  readonly watchers: Watcher[] = [];
  readonly #guesses: Guesses;
  readonly #redirects: Redirects;

  constructor(private readonly parts: CommitParts) {
    this.#guesses = new Guesses(parts.store.addresses, parts.rules, parts.admission);
    this.#redirects = new Redirects(parts);
  }

  /** Returns what a redirect has made urgent. */
  commit(row: AddressRow, outcome: Outcome): Next[] {
    const result = this.#write(row, outcome);
    if (result && 'failure' in result) return this.commit(row, result);
    for (const watcher of this.watchers) watcher(row, outcome);
    return result ?? [];
  }

  /** Returns another outcome where the store's state overturns this one. */
  #write(row: AddressRow, outcome: Outcome): Next[] | Declined | Failed | undefined {
    switch (outcome.kind) {
      case 'received':
        try {
          return this.#keep(row, outcome);
        } finally {
          if ('file' in outcome.body) this.parts.staging.discard(outcome.body.file);
        }
      case 'unchanged':
        return void this.#confirm(row);
      case 'redirected':
        return this.#redirects.commit(row, outcome);
      case 'rejected':
      case 'skipped':
      case 'failed':
        return void this.#endWithout(row, outcome);
    }
  }

  #confirm(row: AddressRow): void {
    if (row.gone) this.parts.store.changes.note(row, null);
    this.parts.store.addresses.markUnchanged(row);
  }

  #endWithout(row: AddressRow, outcome: Declined | Failed): void {
    const { store, admission, starts } = this.parts;
    const { kind, url, failure } = outcome;
    const { reason } = failure;
    const { scan, evidence } = outcome as Declined;
    if (scan) {
      starts.answered(row, url, scan);
      admission.admitLinks(row, scan, url);
    }
    // What is saved stays, whatever the site says now.
    if (holdsSomething(row)) {
      const isGone = row.state === 'saved' && reason === 'not-found';
      if (row.state === 'saved') store.changes.note(row, isGone ? 'gone' : 'kept', { reason });
      return isGone ? store.addresses.markGone(row, true) : store.queue.remove(row);
    }
    const wasGuessed = row.source === 'guess' && kind !== 'skipped' && reason !== 'type-not-allowed';
    if (wasGuessed) store.addresses.markUnsaved(row, 'skipped', { ...failure, reason: 'wrong-guess' });
    else store.addresses.markUnsaved(row, kind, failure, evidence);
    const anotherMayDo = kind === 'skipped' ? reason === 'robots' : reason !== 'type-not-allowed';
    if (anotherMayDo && store.keys.hasVariants(row.key)) admission.promoteAnother(row);
    admission.refresh(row);
  }

  /** Makes a response the row's file, unless that would lose something, pass a limit or feed a loop. */
  #keep(row: AddressRow, received: Received): Declined | undefined {
    const { store, staging, admission, starts, limits } = this.parts;
    const { url, facts, body, size } = received;
    const document = 'scan' in body ? body : undefined;
    const arrived: AddressRow = Object.assign({ ...row }, facts);
    // Pages that scripts build are all alike until those have run.
    const isPlainPage =
      isPageType(facts.type) && !document?.snapshot && !document?.scan.scriptShell && !received.trouble;

    const limit = limits.exceededBy(row, { type: facts.type, size });
    if (limit) return { kind: 'skipped', url, failure: limit };
    staging.settle(row.path);
    if (row.state === 'saved') {
      const snapshot = store.responses.wasRendered(row.id) ? store.responses.original(row.id)?.snapshot : undefined;
      const isSame =
        row.content === facts.content && (snapshot ? document?.snapshot?.equals(snapshot) : !document?.snapshot);
      if (isSame) store.responses.renewHeaders(row.id, received.headers);
      if (isSame && row.reason !== 'file-damaged') return void this.#confirm(row);
      const failure =
        isSame || row.reason === 'maybe-as-guest' ? undefined : objectionToChange(this.parts, row, received, document);
      if (failure) return { kind: 'rejected', url, failure };
    } else if (isPlainPage && row.override !== 'include' && this.#repeatsItsParent(arrived)) {
      return { kind: 'skipped', url, failure: { reason: 'repeats-parent' } };
    }

    starts.answered(row, url, document?.scan);
    const links = document && admission.admitLinks(arrived, document.scan);
    const twin = isPlainPage && row.state !== 'saved' ? findTwin(store, arrived) : undefined;
    if (row.state !== 'saved') store.changes.note(row, twin ? null : 'new');
    if (twin) {
      store.addresses.markTwin(row, twin.id, facts);
      return void admission.refresh(row);
    }
    this.#save(row, arrived, received, links);
    if (document && links) this.#guesses.tryThose(row, document.scan, links.base);
    if (row.source === 'start' && !store.meta.get('entry'))
      writeEntryPage(this.parts, links?.targets[document?.scan.icon ?? -1]?.id);
    return undefined;
  }

  #save(row: AddressRow, arrived: AddressRow, received: Received, links?: Resolved): void {
    const { store, staging, admission } = this.parts;
    const { body, checksum } = received;
    const { path, caselessPath, displaced } = row;
    const keepsName = path !== null && row.type === arrived.type && row.fileName === arrived.fileName;
    const name = keepsName ? { path, caselessPath, displaced } : claimPath(this.parts, arrived);
    if (row.state === 'saved') retireFile(this.parts, row, keepsName);
    admission.refresh(row, name.path);

    const document = 'scan' in body ? body : undefined;
    let written: FileSize = { bytes: received.size, checksum };
    if (document?.original && links) {
      const { snapshot, bytes, scan } = document;
      written = writeDocument(this.parts, { id: row.id, path: name.path }, snapshot ?? bytes, scan, links, {
        sourceChecksum: snapshot ? undefined : checksum,
      });
    } else if ('file' in body) staging.put(body.file, name.path);
    else staging.write(body.bytes, name.path);
    // A snapshot's scan says nothing of the scripts that made it. Those are read when the copy is finished.
    if (document?.scan.scripting && !document.snapshot)
      store.scripts.notePage(row.id, arrived.content, document.scan.scripting);
    store.responses.keep(row.id, received.headers, document?.original, document?.snapshot);
    store.addresses.markSaved(row, received.facts, { ...name, ...written }, received.trouble);
  }

  /** The same page for the third time, each one level below the last. Twice can be a real site's `latest/`. */
  #repeatsItsParent(row: AddressRow): boolean {
    const levels = (of: AddressRow): number => new URL(answeredAt(of)).pathname.split('/').length;
    const repeated = (child: AddressRow): AddressRow | undefined => {
      const parent = this.parts.store.addresses.withContent(child.referrer, row.content);
      return parent && levels(parent) < levels(child) ? parent : undefined;
    };
    const parent = repeated(row);
    return parent !== undefined && repeated(parent) !== undefined;
  }
}

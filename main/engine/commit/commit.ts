import { isPageType } from '../../../app/rules/type-names.ts';
import type { Admitting } from '../admit/admission.ts';
import { Guesses } from '../admit/guesses.ts';
import type { Limits } from '../admit/limits.ts';
import type { Starts } from '../admit/starts.ts';
import type { Failed } from '../download/downloader.ts';
import { claimPath, findTwin } from '../mirror/claims.ts';
import { type Resolved, writeDocument } from '../mirror/documents.ts';
import { writeEntryPage } from '../mirror/entry-page.ts';
import type { Mirror } from '../mirror/staging.ts';
import type { Declined, Outcome, Received } from '../process/outcome.ts';
import { type AddressRow, answeredAt, type FileSize, leadsOn } from '../store/rows.ts';
import { capture, documentIn, keepBody, putBody } from './capture.ts';
import { Rechecks } from './recheck.ts';
import { type Next, Redirects } from './redirects.ts';

export type CommitParts = Admitting & Mirror & { starts: Starts; limits: Limits };

/** Hears of each outcome once it is written, with the row as it then stands. */
export type Watcher = (row: AddressRow, outcome: Outcome) => void;

/** Turns outcomes into rows and files. Each is written in one go, so a batch of the store never holds half of one. */
export class Committer {
  readonly watchers: Watcher[] = [];
  readonly #guesses: Guesses;
  readonly #rechecks: Rechecks;
  readonly #redirects: Redirects;

  constructor(private readonly parts: CommitParts) {
    this.#guesses = new Guesses(parts.store.addresses, parts.rules, parts.admission);
    this.#rechecks = new Rechecks(parts);
    this.#redirects = new Redirects(parts, this.#rechecks);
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
        return void this.#rechecks.confirm(row);
      case 'redirected':
        return this.#redirects.commit(row, outcome);
      case 'rejected':
      case 'skipped':
      case 'failed':
        return void this.#endWithout(row, outcome);
    }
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
    if (row.state === 'saved') return this.#rechecks.refused(row, outcome);
    if (leadsOn(row)) return store.queue.remove(row);
    const wasGuessed = row.source === 'guess' && kind !== 'skipped' && reason !== 'type-not-allowed';
    if (wasGuessed) store.addresses.markUnsaved(row, 'skipped', { ...failure, reason: 'wrong-guess' });
    else store.addresses.markUnsaved(row, kind, failure, evidence);
    const anotherMayDo = kind === 'skipped' ? reason === 'robots' : reason !== 'type-not-allowed';
    if (anotherMayDo && store.keys.hasVariants(row.key)) admission.promoteAnother(row);
    admission.refresh(row);
  }

  /** Makes a response the row's file, unless that would pass a limit or feed a loop. */
  #keep(row: AddressRow, received: Received): Declined | Failed | undefined {
    const { store, staging, admission, starts, limits } = this.parts;
    const { url, facts, digest } = received;
    const document = documentIn(received);
    const arrived: AddressRow = Object.assign({ ...row }, facts);
    const limit = limits.exceededBy(row, { type: facts.type, size: digest.size });
    if (limit) return { kind: 'skipped', url, failure: limit };
    const admitLinks = (): Resolved | undefined => {
      starts.answered(row, url, document?.scan);
      return document && admission.admitLinks(arrived, document.scan);
    };
    const tryGuesses = (links?: Resolved): Resolved | undefined => {
      if (document && links) this.#guesses.tryThose(row, document.scan, links.base);
      return links;
    };
    if (row.state === 'saved') {
      staging.settle(row.path);
      return this.#rechecks.received(row, received, () => tryGuesses(admitLinks()));
    }

    const body = keepBody(store, received);
    // Pages that scripts build are all alike until those have run.
    const isPlainPage =
      isPageType(facts.type) && !document?.snapshot && !document?.scan.scriptShell && !received.trouble;
    if (isPlainPage && body.isKnown && row.override !== 'include' && this.#repeatsItsParent(arrived, body.id)) {
      return { kind: 'skipped', url, failure: { reason: 'repeats-parent' } };
    }
    const links = admitLinks();
    const twin = isPlainPage ? findTwin(store, arrived, body.id) : undefined;
    store.history.willAlter(row);
    if (twin) {
      store.addresses.markTwin(row, twin.id, facts);
      return void admission.refresh(row);
    }
    store.history.list(row, 'new');
    this.#save(row, arrived, received, capture(store, row, received, body.id), links);
    tryGuesses(links);
    if (row.source === 'start' && !store.meta.get('entry'))
      writeEntryPage(this.parts, links?.targets[document?.scan.icon ?? -1]?.id);
    return undefined;
  }

  #save(row: AddressRow, arrived: AddressRow, received: Received, version: number, links?: Resolved): void {
    const { store, staging, admission } = this.parts;
    const { size, checksum } = received.digest;
    const name = claimPath(this.parts, arrived);
    admission.refresh(row, name.path);

    const document = documentIn(received);
    let written: FileSize = { bytes: size, checksum };
    if (document?.original && links) {
      const { snapshot, bytes, scan } = document;
      written = writeDocument(this.parts, { id: row.id, path: name.path }, snapshot ?? bytes, scan, links, {
        sourceChecksum: snapshot ? undefined : checksum,
      });
    } else putBody(staging, received, name.path);
    // A snapshot's scan says nothing of the scripts that made it. Those are read when the copy is finished.
    if (document?.scan.scripting && !document.snapshot)
      store.scripts.notePage(row.id, version, document.scan.scripting);
    store.addresses.markSaved(row, version, received.facts, { ...name, ...written }, received.trouble);
  }

  /** The same page for the third time, each one level below the last. Twice can be a real site's `latest/`. */
  #repeatsItsParent(row: AddressRow, body: number): boolean {
    const { addresses, captures } = this.parts.store;
    const levels = (of: AddressRow): number => new URL(answeredAt(of)).pathname.split('/').length;
    const repeated = (child: AddressRow): AddressRow | undefined => {
      const parent = captures.bodyShownAt(child.referrer) === body ? addresses.byId(child.referrer) : undefined;
      return parent && levels(parent) < levels(child) ? parent : undefined;
    };
    const parent = repeated(row);
    return parent !== undefined && repeated(parent) !== undefined;
  }
}

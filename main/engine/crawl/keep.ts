import type { Failure } from '../../../app/reasons.ts';
import { isPageType } from '../../../app/rules/type-names.ts';
import { neededHeaders } from '../fetch/echoes.ts';
import type { Scan } from '../links/scan.ts';
import { claimPath, findTwin } from '../mirror/claims.ts';
import { admitLinks, type Resolved, writeDocument } from '../mirror/documents.ts';
import { writeEntryPage } from '../mirror/entry-page.ts';
import { noteChange, retireFile } from '../revise/changes.ts';
import { objectionToChange } from '../revise/guard.ts';
import { type AddressChange, answeredAt, changeAddress } from '../store/addresses.ts';
import { type Headers, keepResponse, type Packed, readOriginal, wasRendered } from '../store/originals.ts';
import type { AddressRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import type { Workspace } from '../workspace.ts';
import { endWithout } from './endings.ts';
import type { Visit } from './visit.ts';

export interface ArrivedDocument {
  bytes: Buffer;
  scan: Scan;
  /** Absent for a script that has nothing to rewrite, which is its own original. */
  original?: Packed;
  snapshot?: Buffer;
}

/** A whole response that has passed the type gate. */
export interface Arrival {
  facts: AddressChange;
  type: string;
  headers: Headers;
  size: number;
  checksum: number;
  content: { file: string } | { bytes: Buffer } | ArrivedDocument;
  /** Why a page that needed rendering is saved without it. */
  trouble?: Failure;
}

const SETTLED = { queued: 0, reason: null, detail: null, rule: null, gone: 0, redirectTo: null } as const;

export function confirmUnchanged({ store }: Workspace, row: AddressRow): void {
  if (row.gone) noteChange(store, row, null);
  changeAddress(store, row, { ...SETTLED, reason: row.reason === 'file-damaged' ? null : row.reason });
}

function isUnchanged(store: Store, row: AddressRow, { facts }: Arrival, snapshot?: Buffer): boolean {
  if (row.content !== facts.content) return false;
  return snapshot ? readOriginal(store, row.id)?.snapshot?.equals(snapshot) === true : !wasRendered(store, row.id);
}

/** The same page for the third time, each one level below the last. Twice can be a real site's `latest/`. */
function repeatsItsParent(store: Store, row: AddressRow): boolean {
  const levels = (of: AddressRow): number => new URL(answeredAt(of)).pathname.split('/').length;
  let child = row;
  for (let repeats = 0; repeats < 2; repeats++) {
    const id = store.value<number>(
      'SELECT id FROM addresses WHERE id = ? AND content = ?',
      child.referrer,
      row.content,
    );
    const parent = id === undefined ? undefined : store.address(id);
    if (!parent || levels(parent) >= levels(child)) return false;
    child = parent;
  }
  return true;
}

function save(workspace: Workspace, row: AddressRow, arrived: AddressRow, arrival: Arrival, links?: Resolved): void {
  const { store, staging, admission } = workspace;
  const { content, trouble } = arrival;
  const keepsName = row.path !== null && row.type === arrived.type && row.fileName === arrived.fileName;
  const claim = keepsName ? { path: row.path as string } : claimPath(workspace, arrived);
  if (row.state === 'saved') retireFile(workspace, row, keepsName);
  admission.refresh(row, claim.path);

  const document = 'scan' in content ? content : undefined;
  let written: AddressChange = { bytes: arrival.size, checksum: arrival.checksum };
  if (document?.original && links) {
    written = writeDocument(
      workspace,
      { id: row.id, ...claim },
      document.snapshot ?? document.bytes,
      document.scan,
      links,
      document.snapshot ? undefined : arrival.checksum,
    );
  } else if ('file' in content) staging.put(content.file, claim.path);
  else staging.write(content.bytes, claim.path);
  keepResponse(store, row.id, arrival.headers, document?.original, document?.snapshot);
  const ending: AddressChange = {
    queued: 0,
    state: 'saved',
    reason: trouble?.reason ?? null,
    detail: trouble?.detail ?? null,
    rule: null,
    gone: 0,
    redirectTo: null,
    title: document?.scan.title ?? null,
  };
  changeAddress(store, row, arrival.facts, claim, written, ending);
}

/** Makes an arrival the row's file, unless that would lose something or feed a loop. All of it happens in one commit. */
export function keep(visit: Visit, arrival: Arrival): void {
  const { crawl, row, url } = visit;
  const { workspace } = crawl;
  const { store, admission } = workspace;
  const document = 'scan' in arrival.content ? arrival.content : undefined;
  const arrived: AddressRow = Object.assign({ ...row }, arrival.facts);
  // Pages that scripts build are all alike until those have run.
  const isPlainPage =
    isPageType(arrival.type) && !document?.snapshot && !document?.scan.scriptShell && !arrival.trouble;

  const limit = crawl.limits.exceededBy(row, arrival);
  if (limit) return endWithout(crawl, row, 'skipped', limit);
  workspace.staging.settle(row.path);
  if (row.state === 'saved') {
    const unchanged = isUnchanged(store, row, arrival, document?.snapshot);
    if (unchanged)
      store.run(
        'UPDATE OR FAIL responses SET headers = ? WHERE id = ?',
        JSON.stringify(neededHeaders(arrival.headers)),
        row.id,
      );
    if (unchanged && row.reason !== 'file-damaged') return confirmUnchanged(workspace, row);
    const objection = unchanged ? undefined : objectionToChange(visit, arrival, document);
    if (objection) return endWithout(crawl, row, 'rejected', objection);
  } else if (isPlainPage && row.override !== 'include' && repeatsItsParent(store, arrived)) {
    return endWithout(crawl, row, 'skipped', { reason: 'repeats-parent' });
  }

  crawl.starts.answered(row, { url, scan: document?.scan });
  const links = document && admitLinks(workspace, arrived, document.scan);
  const twin = isPlainPage && row.state !== 'saved' ? findTwin(store, arrived) : undefined;
  if (row.state !== 'saved') noteChange(store, row, twin ? null : 'new');
  if (twin) {
    changeAddress(store, row, { ...arrival.facts, ...SETTLED, state: 'twin', redirectTo: twin.id, renamed: 0 });
    admission.refresh(row);
    return;
  }
  save(workspace, row, arrived, arrival, links);
  if (document && links) {
    crawl.guesses.tryThose(row, document.scan, links.base);
    crawl.insights.observe(row, document.snapshot ?? document.bytes);
  }
  if (arrival.type.includes('xml') || arrival.type.includes('gzip')) crawl.sitemaps.sniff(row, arrival.content);
  if (row.source === 'start' && !store.meta('entry')) {
    writeEntryPage(workspace, links?.targets[document?.scan.icon ?? -1]?.id);
  }
}

import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { LedgerRows, LedgerTab } from '../../../app/ledger.ts';
import type { Store } from '../store/store.ts';
import { decisionsOf } from './decisions.ts';

const CHUNK_LENGTH = 65_536;

function* rowsOf<Tab extends LedgerTab>(store: Store, tab: Tab): Generator<Omit<LedgerRows[Tab], 'id'>> {
  for (const rows of store.ledger.batches(tab)) for (const { id: _, ...row } of rows) yield row;
}

function* files(store: Store): Generator<object> {
  yield* rowsOf(store, 'saved');
  for (const twin of store.addresses.leadingOn('twin')) {
    const { state, url, path, type, bytes, title, gone } = store.addresses.destination(twin);
    const referrer = store.addresses.byId(twin.referrer ?? 0)?.url ?? null;
    if (state === 'saved') yield { url: twin.url, referrer, path, type, bytes, title, gone: gone === 1, sameAs: url };
  }
}

function* redirects(store: Store): Generator<object> {
  for (const row of store.addresses.leadingOn('redirected')) {
    const { state, path } = store.addresses.destination(row);
    const to = store.addresses.byId(row.redirectTo ?? 0)?.url ?? null;
    yield { url: row.url, status: row.status, to, path: state === 'saved' ? path : null };
  }
}

function* collisions(store: Store): Generator<object> {
  for (const { key, path, url, urls, count, rule, ignoredKeys } of rowsOf(store, 'duplicates')) {
    yield { key, path, urls: count > urls.length ? [url, ...store.ledger.variantsOf(key)] : urls, rule, ignoredKeys };
  }
}

function* mismatches(store: Store, wanted: LedgerRows['mismatches']['verdict']): Generator<object> {
  for (const { verdict, ...row } of rowsOf(store, 'mismatches')) if (verdict === wanted) yield row;
}

function* sitemapTrouble(store: Store): Generator<object> {
  for (const { id: _, ...fault } of store.sitemaps.faults()) yield fault;
  yield* rowsOf(store, 'sitemap');
}

function* reportText(store: Store): Generator<string> {
  const sections: Record<string, Iterable<object>> = {
    files: files(store),
    collisions: collisions(store),
    mime: mismatches(store, 'rejected'),
    renamed: mismatches(store, 'renamed'),
    sitemap: sitemapTrouble(store),
    sitemaps: store.sitemaps.overview().sitemaps,
    failures: rowsOf(store, 'problems'),
    decisions: decisionsOf(store),
    skipped: rowsOf(store, 'skipped'),
    waiting: rowsOf(store, 'waiting'),
    redirects: redirects(store),
    changes: rowsOf(store, 'changes'),
  };
  const summary = {
    counts: store.ledger.counts(),
    outcome: store.meta.get('outcome') ?? null,
    cards: store.cards.open(),
  };
  let text = JSON.stringify(summary).slice(0, -1);
  for (const [name, entries] of Object.entries(sections)) {
    text += `,\n"${name}": [`;
    let separator = '\n';
    for (const entry of entries) {
      text += separator + JSON.stringify(entry);
      separator = ',\n';
      if (text.length < CHUNK_LENGTH) continue;
      yield text;
      text = '';
    }
    text += ']';
  }
  yield `${text}}\n`;
}

/** JSON leaves the upper control characters as they are, and a terminal would obey them. */
function* inert(texts: Iterable<string>): Generator<string> {
  for (const text of texts)
    yield text.replace(/[\x7f-\x9f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`);
}

/** Writes the whole ledger as one JSON object, an entry a line, and leaves `out` open. */
export async function writeJsonReport(store: Store, out: Writable): Promise<void> {
  await pipeline(inert(reportText(store)), out, { end: false });
}

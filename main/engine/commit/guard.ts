import type { Failure } from '../../../app/reasons.ts';
import { isPageType } from '../../../app/rules/type-names.ts';
import type { Received, ReceivedDocument } from '../process/outcome.ts';
import { looksLikeSignIn } from '../signs/account.ts';
import { likeness } from '../signs/substance.ts';
import { charsetOf } from '../store/originals.ts';
import type { AddressRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import { changeOfKind, isErrorText, standsInFor } from './stand-in.ts';

/** This many different pages turning into one is an error page in disguise. */
const SUSPICIOUS = 3;
/** An update halts when this many pages, or half of a smaller site, have turned into one... */
const ALARMING = 20;
/** ...and they are this share of the pages checked so far. */
const ALARMING_SHARE = 0.3;

export function isMassChange(store: Store, alike: number): boolean {
  return alike >= Math.max(2, Math.min(SUSPICIOUS, Math.ceil(store.ledger.counts().pages / 2)));
}

function isAlarming(store: Store, alike: number): boolean {
  const { pages, waiting } = store.ledger.counts();
  return alike >= Math.min(ALARMING, pages / 2) && alike >= Math.min(1000, ALARMING_SHARE * (pages - waiting));
}

/** Why a saved file is not to be replaced by what has arrived. Without an objection, the change is noted. */
export function objectionToChange(
  { store, onAlarm }: { store: Store; onAlarm(): void },
  row: AddressRow,
  arrival: Received,
  document?: ReceivedDocument,
): Failure | undefined {
  const { url } = arrival;
  const isPage = isPageType(arrival.facts.type);
  const isForced = store.meta.get('update')?.force === true;
  const mismatch = isForced ? undefined : changeOfKind(row.type ?? '', arrival.facts.type);
  if (mismatch) return { reason: mismatch };
  if (arrival.size === 0) return { reason: 'text-instead' };
  const { body: content } = arrival;
  if (!isPage && !isForced && 'bytes' in content && isErrorText(arrival.facts.type, content.bytes))
    return { reason: 'error-page' };
  const isUnrendered = isPage && !document?.snapshot && (arrival.trouble !== undefined || document?.scan.scriptShell);
  if (isUnrendered && store.responses.wasRendered(row.id)) return { reason: 'render-failed' };
  if (!isPage || !document) {
    store.changes.note(row, 'changed');
    return undefined;
  }

  const arrived = document.snapshot
    ? { bytes: document.snapshot, charset: 'utf-8' }
    : { bytes: document.bytes, charset: charsetOf(arrival.headers) };
  const alike = likeness(url, arrived.bytes, arrived.charset);
  store.changes.note(row, 'kept', { likeness: alike });
  const count = isForced ? 0 : store.changes.countAlike(alike);
  const isMass = isMassChange(store, count);
  if (isMass && isAlarming(store, count)) onAlarm();
  if (document.scan.signInForm && !looksLikeSignIn(url)) return { reason: 'sign-in' };
  if (isMass) return { reason: 'same-page' };
  const saved = isForced ? undefined : store.responses.source(row.id);
  const reason = saved && standsInFor(saved, arrived, arrival.headers);
  if (reason) return { reason };
  store.changes.note(row, 'changed', { likeness: alike });
  return undefined;
}

import type { Failure } from '../../../app/reasons.ts';
import { isPageType } from '../../../app/rules/type-names.ts';
import type { Arrival, ArrivedDocument } from '../crawl/keep.ts';
import type { Visit } from '../crawl/visit.ts';
import { charsetOf, readSource, wasRendered } from '../store/originals.ts';
import type { Store } from '../store/store.ts';
import { looksLikeSignIn } from '../watch/account.ts';
import { likeness } from '../watch/substance.ts';
import { noteChange } from './changes.ts';
import { changeOfKind, isErrorText, standsInFor } from './stand-in.ts';

/** This many different pages turning into one is an error page in disguise. */
const SUSPICIOUS = 3;
/** An update halts when this many pages, or half of a smaller site, have turned into one... */
const ALARMING = 20;
/** ...and they are this share of the pages checked so far. */
const ALARMING_SHARE = 0.3;

/** How many pages that used to differ now read alike, counted up to what matters. */
export const countAlike = (store: Store, alike: string): number =>
  store.value<number>(
    `SELECT count(*) FROM (SELECT DISTINCT before ->> 'checksum' FROM changes WHERE likeness = ? LIMIT 1000)`,
    alike,
  ) ?? 0;

export function isMassChange(store: Store, alike: number): boolean {
  return alike >= Math.max(2, Math.min(SUSPICIOUS, Math.ceil(store.counts().pages / 2)));
}

function isAlarming(store: Store, alike: number): boolean {
  const { pages, waiting } = store.counts();
  return alike >= Math.min(ALARMING, pages / 2) && alike >= Math.min(1000, ALARMING_SHARE * (pages - waiting));
}

/** Why a saved file is not to be replaced by what has arrived. Without an objection, the change is noted. */
export function objectionToChange(
  { crawl, row, url }: Visit,
  arrival: Arrival,
  document?: ArrivedDocument,
): Failure | undefined {
  const { store } = crawl.workspace;
  const isPage = isPageType(arrival.type);
  const isForced = store.meta('update')?.force === true;
  const mismatch = isForced ? undefined : changeOfKind(row.type ?? '', arrival.type);
  if (mismatch) return { reason: mismatch };
  if (arrival.size === 0) return { reason: 'text-instead' };
  const { content } = arrival;
  if (!isPage && !isForced && 'bytes' in content && isErrorText(arrival.type, content.bytes))
    return { reason: 'error-page' };
  const isUnrendered = isPage && !document?.snapshot && (arrival.trouble !== undefined || document?.scan.scriptShell);
  if (isUnrendered && wasRendered(store, row.id)) return { reason: 'render-failed' };
  if (!isPage || !document) {
    noteChange(store, row, 'changed');
    return undefined;
  }

  const arrived = document.snapshot
    ? { bytes: document.snapshot, charset: 'utf-8' }
    : { bytes: document.bytes, charset: charsetOf(arrival.headers) };
  const alike = likeness(url, arrived.bytes, arrived.charset);
  noteChange(store, row, 'kept', { likeness: alike });
  const count = isForced ? 0 : countAlike(store, alike);
  const isMass = isMassChange(store, count);
  if (isMass && isAlarming(store, count)) crawl.halt('same-page');
  if (document.scan.signInForm && !looksLikeSignIn(url)) return { reason: 'sign-in' };
  if (isMass) return { reason: 'same-page' };
  const saved = isForced ? undefined : readSource(store, row.id);
  const reason = saved && standsInFor(saved, arrived, arrival.headers);
  if (reason) return { reason };
  noteChange(store, row, 'changed', { likeness: alike });
  return undefined;
}

import type { Detection, Judgement } from '../../../app/rules/type-gate.ts';
import { judgeType } from '../../../app/rules/type-gate.ts';
import { isPageType } from '../../../app/rules/type-names.ts';
import type { Rules } from '../admit/rules.ts';
import type { SiteResponse } from '../download/response.ts';
import { useOfName } from '../links/asset-names.ts';
import { OWN_NAME } from '../mirror/names.ts';
import type { Digest } from '../store/originals.ts';
import type { AddressRow } from '../store/rows.ts';
import type { Declined, Received } from './outcome.ts';

const SHOWN_BYTES = 48;

/** A response once its first bytes are in, and have told its type. */
export interface Sniffed {
  row: AddressRow;
  response: SiteResponse;
  detection: Detection;
  opening: Buffer;
  fileName?: string;
}

function judge({ settings }: Rules, { row, detection, fileName }: Sniffed, signInForm = false): Judgement {
  // A script may well ask for a piece of HTML, but not under the name of another kind of file.
  const mayBeHtml = row.use === 'page' || row.use === 'frame' || (row.use === 'asset' && !useOfName(row.url));
  if (row.source === 'guess' && !mayBeHtml && isPageType(detection.type))
    return { keep: false, reason: 'html-instead' };
  const judgement = judgeType(detection, settings.allowTypes, { signInForm });
  // What a listing offers is what it holds: an empty archive is no error page.
  const isAsListed =
    judgement.keep || (/^(?:text|binary)-instead$/.test(judgement.reason) && !settings.allowTypes.length);
  if (fileName === OWN_NAME && isAsListed) return { keep: true, renamed: false };
  return judgement.keep || row.override !== 'keep' ? judgement : { keep: true, renamed: false };
}

export const isByChoice = ({ failure }: Declined): boolean =>
  failure.reason === 'type-not-allowed' || failure.reason === 'filter';

/** What the type gate, or a filter on type or size, has against this response. */
export function decline(rules: Rules, sniffed: Sniffed, bytes?: number, signInForm?: boolean): Declined | undefined {
  const { row, opening } = sniffed;
  const { url, status } = sniffed.response;
  const { type, declared } = sniffed.detection;
  if (isPageType(type) && rules.isLinkedFile(row))
    return { kind: 'skipped', url, failure: { reason: 'page-elsewhere', status } };
  const judgement = judge(rules, sniffed, signInForm);
  if (!judgement.keep) {
    const evidence = { type, declared, firstBytes: opening.toString('hex', 0, SHOWN_BYTES) };
    return { kind: 'rejected', url, failure: { reason: judgement.reason, status }, evidence };
  }
  const verdict =
    rules.filters.needsResponse && row.override !== 'include' && rules.filters.verdict(url, { type, bytes });
  if (!verdict || verdict.admit) return undefined;
  return {
    kind: 'skipped',
    url,
    failure: { reason: 'filter', status, rule: verdict.filter },
    evidence: { type, declared },
  };
}

export function accept(rules: Rules, sniffed: Sniffed, digest: Digest, body: Received['body']): Received {
  const { row, detection, opening, fileName = null } = sniffed;
  const { url, status, headers, date } = sniffed.response;
  const judgement = judge(rules, sniffed);
  const isRenamed = judgement.keep && judgement.renamed;
  const facts: Received['facts'] = {
    status,
    askedUrl: url === row.url ? null : url,
    declared: detection.declared,
    type: detection.type,
    firstBytes: isRenamed ? opening.toString('hex', 0, SHOWN_BYTES) : null,
    renamed: isRenamed ? 1 : 0,
    fileName,
    title: ('scan' in body && body.scan.title) || null,
    fetchedAt: date,
  };
  return { kind: 'received', url, facts, headers, digest, body };
}

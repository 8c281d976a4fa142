import { readFileSync, rmSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { type Detection, type Judgement, judgeType } from '../../../app/rules/type-gate.ts';
import { isPageType } from '../../../app/rules/type-names.ts';
import { detect, HEAD_BYTES, refine } from '../detect/detect.ts';
import type { Reply } from '../fetch/client.ts';

import { isScannable } from '../links/scan.ts';
import { admitLinks } from '../mirror/documents.ts';
import { dispositionName } from '../mirror/names.ts';
import { pageEncodingFor } from '../mirror/page-encoding.ts';
import type { AddressChange } from '../store/addresses.ts';
import { charsetOf, pack } from '../store/originals.ts';

import { looksLikeSignIn } from '../watch/account.ts';
import { readUpTo } from './aside.ts';
import { type Body, download } from './download.ts';
import { endAtSignIn, endWithout } from './endings.ts';
import { type Arrival, keep } from './keep.ts';
import { LARGEST_DOCUMENT, liveStreamIn } from './limits.ts';
import type { Partial } from './partials.ts';
import type { ScanJob } from './scan-job.ts';
import type { Visit } from './visit.ts';

const SHOWN_BYTES = 48;
const DOCUMENT_IN_MEMORY = 16 * 2 ** 20;
const FILE_IN_MEMORY = 256 * 1024;

/** What is known of a response once its first bytes are in. */
interface Glimpse {
  reply: Reply;
  detection: Detection;
  head: Buffer;
  fileName?: string;
}

function judge({ crawl, row }: Visit, { detection }: Glimpse, signInForm = false): Judgement {
  const judgement = judgeType(detection, crawl.workspace.settings.allowTypes, { signInForm });
  return judgement.keep || row.override !== 'keep' ? judgement : { keep: true, renamed: false };
}

const evidence = ({ detection, head }: Glimpse): AddressChange => ({
  declared: detection.declared,
  type: detection.type,
  head: head.toString('hex', 0, SHOWN_BYTES),
});

/** The ending that the type gate, or a filter on type or size, gives this response. */
function refusal(visit: Visit, glimpse: Glimpse, facts: { bytes?: number; signInForm?: boolean }) {
  const { crawl, row, url } = visit;
  const { filters } = crawl.workspace;
  const { type, declared } = glimpse.detection;
  const { status } = glimpse.reply;
  const judgement =
    row.source === 'guess' && row.use !== 'page' && isPageType(type)
      ? ({ keep: false, reason: 'html-instead' } as const)
      : judge(visit, glimpse, facts.signInForm);
  if (!judgement.keep) {
    const end = (): void => endWithout(crawl, row, 'rejected', { reason: judgement.reason, status }, evidence(glimpse));
    return { end, isByChoice: judgement.reason === 'type-not-allowed' };
  }
  const verdict =
    filters.needsResponse && row.override !== 'include'
      ? filters.verdict(url, { type, bytes: facts.bytes })
      : undefined;
  if (!verdict || verdict.admit) return undefined;
  return {
    end: (): void =>
      endWithout(crawl, row, 'skipped', { reason: 'filter', status }, { rule: verdict.filter, type, declared }),
    isByChoice: true,
  };
}

/** A form at an address that is no sign-in page's stands in for something else. */
function standsInForAPage({ crawl, row, url }: Visit): boolean {
  if (row.override === 'keep' || looksLikeSignIn(url)) return false;
  const isRedirected = row.source === 'redirect' || (row.source === 'start' && row.referrer !== null);
  return row.state !== 'saved' ? crawl.isSignedIn || isRedirected : crawl.isSignedIn;
}

function arrivalOf(
  visit: Visit,
  glimpse: Glimpse,
  size: number,
  checksum: number,
  content: Arrival['content'],
): Arrival {
  const { reply, detection, fileName } = glimpse;
  const judgement = judge(visit, glimpse);
  const renamed = judgement.keep && judgement.renamed;
  const facts: AddressChange = {
    declared: detection.declared,
    type: detection.type,
    head: renamed ? evidence(glimpse).head : null,
    renamed: renamed ? 1 : 0,
    status: reply.status,
    fileName: fileName ?? null,
    askedUrl: visit.url === visit.row.url ? null : visit.url,
    content: `${size}:${checksum}`,
    fetchedAt: Date.now(),
  };
  return { facts, type: detection.type, headers: reply.headers, size, checksum, content };
}

async function receiveDocument(visit: Visit, glimpse: Glimpse, body: Buffer): Promise<void> {
  const { crawl, row, url } = visit;
  const { workspace } = crawl;
  const { reply, detection } = glimpse;
  const { type } = detection;

  const travelled = reply.packed();
  const isCode = type === 'text/javascript';
  const job: ScanJob = { bytes: body, type, charset: charsetOf(reply.headers), pack: !travelled && !isCode };
  job.pageEncoding = pageEncodingFor(workspace.store, row, job);
  const scanned = await workspace.scanner.scan(job);
  if (scanned.challenge && !crawl.signal.aborted) return endWithout(crawl, row, 'failed', scanned.challenge);
  const rendered = isPageType(type) ? await crawl.rendering.snapshot(visit, reply, body, scanned.scan) : undefined;
  const snapshot = rendered && 'snapshot' in rendered ? rendered.snapshot : undefined;
  const scan = snapshot
    ? (await workspace.scanner.scan({ bytes: snapshot, type, charset: 'utf-8' })).scan
    : scanned.scan;
  if (crawl.signal.aborted) return;

  const wasSentToSignIn = rendered && 'failure' in rendered && rendered.failure?.reason === 'sign-in';
  if (wasSentToSignIn || (scan.signInForm && standsInForAPage(visit))) return endAtSignIn(crawl, row, reply.status);
  const refused = refusal(visit, glimpse, { bytes: body.length, signInForm: scan.signInForm });
  if (refused) {
    if (refused.isByChoice) {
      // A job for PDFs alone still has to read pages to find them.
      const read = { ...row, askedUrl: url };
      crawl.starts.answered(row, { url, scan });
      admitLinks(workspace, read, scan);
    }
    return refused.end();
  }
  const rewritesNothing = isCode && scan.references.every(({ kind }) => kind === 'guess') && !job.charset;
  const original = rewritesNothing ? undefined : (travelled ?? scanned.packed ?? pack(body));
  const arrival = arrivalOf(visit, glimpse, body.length, scanned.checksum, { bytes: body, scan, original, snapshot });
  if (rendered && 'failure' in rendered) arrival.trouble = rendered.failure;
  keep(visit, arrival);
}

async function receiveWhole(visit: Visit, glimpse: Glimpse, body: Body): Promise<void> {
  const { staging } = visit.crawl.workspace;
  if (isScannable(glimpse.detection.type) && body.size <= LARGEST_DOCUMENT) {
    if ('bytes' in body) return receiveDocument(visit, glimpse, body.bytes);
    return visit.crawl.oneAtATime(() => receiveDocument(visit, glimpse, readFileSync(staging.locate(body.file))));
  }
  if (glimpse.detection.provisional && 'file' in body)
    glimpse.detection = await refine(glimpse.detection, staging.locate(body.file));
  if (visit.crawl.signal.aborted) return;
  const refused = refusal(visit, glimpse, { bytes: body.size });
  if (refused) return refused.end();
  const checksum = 'file' in body ? body.checksum : crc32(body.bytes);
  keep(visit, arrivalOf(visit, glimpse, body.size, checksum, body));
}

/** Takes a successful response through detection, the type gate and the limits, and saves it if it passes. */
export async function receive(visit: Visit, reply: Reply, continued?: Partial): Promise<void> {
  const { crawl, row, url, slot } = visit;
  const { staging } = crawl.workspace;
  const { headers, status } = reply;
  const live = row.override === 'include' ? undefined : liveStreamIn(reply);
  if (live) return endWithout(crawl, row, 'skipped', { ...live, status });
  // The next request goes out before this body is unpacked.
  reply.whenCarried(slot.passOn);
  const head = await readUpTo(reply, HEAD_BYTES);

  const fileName = headers['content-disposition'] ? dispositionName(headers['content-disposition']) : undefined;
  const detection = await detect(head.bytes, { contentType: headers['content-type'], url, use: row.use, fileName });
  const glimpse: Glimpse = { reply, detection, head: head.bytes, fileName };
  const isPage = isPageType(detection.type);

  const declaredSize = reply.encoded || !headers['content-length'] ? undefined : Number(headers['content-length']);
  const early = refusal(visit, glimpse, { bytes: declaredSize });
  const isStillWanted = isPage && (early?.isByChoice || crawl.isSignedIn);
  if (early && !isStillWanted) return early.end();
  const ceiling = crawl.limits.ceilingFor(row, reply, detection.type);
  if ((declaredSize ?? 0) > ceiling.bytes) return endWithout(crawl, row, 'skipped', { ...ceiling.failure, status });

  const isDocument = isScannable(detection.type);
  const partial = continued ?? (isDocument ? undefined : crawl.partials.begin(row.id, url, reply));
  const inMemory = detection.provisional ? -1 : isDocument ? DOCUMENT_IN_MEMORY : FILE_IN_MEMORY;
  const body = await download(reply, staging, crawl.budget, { head, ceiling, inMemory, partial });
  if ('failure' in body) return endWithout(crawl, row, 'skipped', { ...body.failure, status });
  slot.release();
  try {
    await receiveWhole(visit, glimpse, body);
  } finally {
    if ('bytes' in body) crawl.budget.used -= body.size;
    else if (!staging.isDue(body.file) && !crawl.signal.aborted) rmSync(staging.locate(body.file), { force: true });
  }
}

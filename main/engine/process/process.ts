import { readFileSync } from 'node:fs';
import pLimit from 'p-limit';
import type { Failure } from '../../../app/reasons.ts';
import { isPageType } from '../../../app/rules/type-names.ts';
import { type Address, toAddress } from '../../../app/rules/url-key.ts';
import type { Rules } from '../admit/rules.ts';
import { detect, HEAD_BYTES, refine } from '../detect/detect.ts';
import { type Body, Budget, type Ceiling, readBody } from '../download/body.ts';
import type { Slot } from '../download/hosts.ts';
import type { PartialDownload, Partials } from '../download/partials.ts';
import { readUpTo, type SiteResponse } from '../download/response.ts';
import { BodyError } from '../fetch/client.ts';
import { isScannable, type Scan } from '../links/scan.ts';
import { dispositionName, OWN_NAME } from '../mirror/names.ts';
import type { Staging } from '../mirror/staging.ts';
import type { ScanJob } from '../scanner/scan-job.ts';
import type { Scanner } from '../scanner/scanner.ts';
import { looksLikeSignIn } from '../signs/account.ts';
import { charsetOf, digestOf, pack } from '../store/originals.ts';
import type { AddressRow } from '../store/rows.ts';
import { ceilingFor, isBuiltIn, largestDocument, liveStreamIn, NO_CEILING } from './ceilings.ts';
import { accept, decline, isByChoice, type Sniffed } from './gate.ts';
import type { Outcome } from './outcome.ts';

export interface Rendered {
  snapshot?: Buffer;
  failure?: Failure;
}

export interface ProcessorParts {
  rules: Rules;
  scanner: Scanner;
  /** Where a body that is too large for memory waits. */
  spool: Pick<Staging, 'scratchPath' | 'locate' | 'discard'>;
  partials: Partials;
  isSignedIn(url: Address): boolean;
  /** Whether it is a file of a directory listing, which is kept exactly as it is. */
  isListed(row: AddressRow, type: string): boolean;
  /** What the limits on the whole copy leave for this row's file. */
  roomFor(row: AddressRow): Ceiling | undefined;
  pageEncodingFor(row: AddressRow, job: ScanJob): string | undefined;
  /** The page as its scripts leave it. Undefined for a page that needs no browser. */
  render(row: AddressRow, response: SiteResponse, body: Buffer, scan: Scan): Promise<Rendered | undefined>;
}

const DOCUMENT_IN_MEMORY = 16 * 2 ** 20;
const FILE_IN_MEMORY = 256 * 1024;

/** Where a page's Refresh header sends a browser at once. A saved file has no header to do that. */
function refreshTarget({ status, headers, url }: SiteResponse): Address | undefined {
  if (!headers.refresh || status !== 200 || !headers['content-type']?.includes('html')) return undefined;
  const target = /^\s*0(?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)/i.exec(headers.refresh)?.[1];
  return target ? toAddress(target, url) : undefined;
}

/** Some media servers answer 206 unasked, with a range that is the whole file. */
function isWholeRange({ headers }: SiteResponse): boolean {
  const [, last, size] = /^bytes 0-(\d+)\/(\d+)$/.exec(headers['content-range'] ?? '') ?? [];
  return Number(last) + 1 === Number(size) && headers['content-length'] === size;
}

/** Response in, outcome out. It changes neither the store nor the copy. */
export class Processor {
  readonly #budget = new Budget();
  /** Documents too large for the shared budget are read into memory one by one. */
  readonly #oneAtATime = pLimit(1);

  constructor(private readonly parts: ProcessorParts) {}

  get hasRoom(): boolean {
    return this.#budget.used < Budget.TOTAL / 2;
  }

  async process(row: AddressRow, response: SiteResponse, slot: Slot): Promise<Outcome> {
    const { rules, partials } = this.parts;
    const { url, status, headers, date } = response;
    const refresh = refreshTarget(response);
    const to = response.location ?? (refresh && rules.keys.keyOf(refresh) !== row.key ? refresh : undefined);
    if (to)
      return {
        kind: 'redirected',
        url,
        to,
        status,
        headers: { ...headers, location: headers.location ?? to },
        date,
        setsCookie: response.setCookie,
      };
    if (status === 304 && row.state === 'saved') return { kind: 'unchanged', url };

    const partial = status === 206 || status === 416 ? partials.find(row.id, url) : undefined;
    if (partial && !(status === 206 && partials.join(partial, response))) {
      // What is on disk does not fit. Asking the same address again starts afresh.
      partials.drop(row.id);
      return { kind: 'redirected', url, to: url, status, headers, date, setsCookie: false };
    }
    if (response.status >= 300) return { kind: 'failed', url, failure: { reason: 'http-error', status } };
    if (response.status === 206 && !isWholeRange(response)) throw new BodyError({ reason: 'cut-short', status });
    return this.#receive(row, response, slot, partial);
  }

  async #receive(row: AddressRow, response: SiteResponse, slot: Slot, continued?: PartialDownload): Promise<Outcome> {
    const { rules, spool, partials } = this.parts;
    const { url, headers, status } = response;
    const skipped = (failure: Failure): Outcome => ({
      kind: isBuiltIn(failure) ? 'failed' : 'skipped',
      url,
      failure: { ...failure, status },
    });
    const live = row.override === 'include' ? undefined : liveStreamIn(response);
    if (live) return skipped(live);
    // The next request goes out before this body is unpacked.
    response.whenCarried(slot.passOn);
    const opening = await readUpTo(response, HEAD_BYTES);

    const fileName = headers['content-disposition'] ? dispositionName(headers['content-disposition']) : undefined;
    const detection = await detect(opening.bytes, {
      contentType: headers['content-type'],
      url,
      use: row.use,
      fileName,
    });
    const sniffed: Sniffed = { row, response, detection, opening: opening.bytes, fileName };
    // A file that is already saved under another name keeps that.
    const isListed = row.state === 'saved' ? row.fileName === OWN_NAME : this.parts.isListed(row, detection.type);
    if (isListed) sniffed.fileName = OWN_NAME;
    const declaredSize = response.encoded || !headers['content-length'] ? undefined : Number(headers['content-length']);
    const early = decline(rules, sniffed, declaredSize);
    // Such a page is still read: for its links, or to see whether it is a sign-in form.
    if (early && !(isPageType(detection.type) && (isByChoice(early) || this.parts.isSignedIn(url)))) return early;
    const ceiling =
      row.override === 'include'
        ? NO_CEILING
        : ceilingFor(rules.settings, response, detection.type, this.parts.roomFor(row));
    if ((declaredSize ?? 0) > ceiling.bytes) return skipped(ceiling.failure);

    const isDocument = isScannable(detection.type);
    const partial = continued ?? (isDocument ? undefined : partials.begin(row.id, url, response));
    const inMemory = detection.provisional ? -1 : isDocument ? DOCUMENT_IN_MEMORY : FILE_IN_MEMORY;
    const body = await readBody(response, spool, this.#budget, { opening, ceiling, inMemory, partial });
    if ('failure' in body) return skipped(body.failure);
    slot.release();
    try {
      const outcome = await this.#judgeWhole(sniffed, body);
      if ('file' in body && !(outcome.kind === 'received' && 'file' in outcome.body)) spool.discard(body.file);
      return outcome;
    } finally {
      if ('bytes' in body) this.#budget.used -= body.size;
    }
  }

  async #judgeWhole(sniffed: Sniffed, body: Body): Promise<Outcome> {
    const { rules, spool } = this.parts;
    if (isScannable(sniffed.detection.type) && body.size <= largestDocument(rules.settings)) {
      if ('bytes' in body) return this.#judgeDocument(sniffed, body.bytes);
      return this.#oneAtATime(() => this.#judgeDocument(sniffed, readFileSync(spool.locate(body.file))));
    }
    if (sniffed.detection.provisional && 'file' in body)
      sniffed.detection = await refine(sniffed.detection, spool.locate(body.file));
    return (
      decline(rules, sniffed, body.size) ??
      accept(rules, sniffed, 'file' in body ? body.digest : digestOf(body.bytes), body)
    );
  }

  async #judgeDocument(sniffed: Sniffed, bytes: Buffer): Promise<Outcome> {
    const { rules, scanner } = this.parts;
    const { row, response } = sniffed;
    const { url, status } = response;
    const { type } = sniffed.detection;

    const travelled = response.packed();
    const isCode = type === 'text/javascript';
    const job: ScanJob = { bytes, type, charset: charsetOf(response.headers), pack: !travelled && !isCode };
    job.pageEncoding = this.parts.pageEncodingFor(row, job);
    const scanned = await scanner.scan(job);
    if (scanned.challenge) return { kind: 'failed', url, failure: scanned.challenge };
    const isListed = sniffed.fileName === OWN_NAME;
    if (isListed) scanned.scan.scripting = undefined;
    const { snapshot, failure: trouble } =
      (isPageType(type) && !isListed && (await this.parts.render(row, response, bytes, scanned.scan))) || {};
    const { scan } = snapshot ? await scanner.scan({ bytes: snapshot, type, charset: 'utf-8' }) : scanned;

    if (trouble?.reason === 'sign-in' || (scan.signInForm && this.#standsInForAPage(row, url))) {
      return { kind: 'failed', url, failure: { reason: 'sign-in', status } };
    }
    const declined = decline(rules, sniffed, bytes.length, scan.signInForm);
    if (declined)
      return isByChoice(declined)
        ? { ...declined, evidence: { ...declined.evidence, title: scan.title }, scan, bytes }
        : declined;
    const rewritesNothing = isCode && scan.references.every(({ kind }) => kind === 'guess') && !job.charset;
    const original = rewritesNothing || isListed ? undefined : (travelled ?? scanned.packed ?? pack(bytes));
    const received = accept(rules, sniffed, scanned.digest, { bytes, scan, original, snapshot });
    return trouble ? { ...received, trouble } : received;
  }

  /** A form at an address that is no sign-in page's stands in for something else. */
  #standsInForAPage(row: AddressRow, url: Address): boolean {
    if (row.override === 'keep' || looksLikeSignIn(url)) return false;
    const wasRedirected = row.source === 'redirect' || (row.source === 'start' && row.referrer !== null);
    return this.parts.isSignedIn(url) || (row.state !== 'saved' && wasRedirected);
  }
}

import { isPageType } from '../../../app/rules/type-names.ts';
import type { Address } from '../../../app/rules/url-key.ts';
import { type Downloader, hasFailed } from '../download/downloader.ts';
import { readUpTo } from '../download/response.ts';
import type { Scan } from '../links/scan.ts';
import type { Outcome } from '../process/outcome.ts';
import { charsetOf, type DocumentSource } from '../store/originals.ts';

const LARGEST_SAMPLE = 8 * 2 ** 20;

export interface ArrivedPage {
  url: Address;
  scan: Scan;
  source: DocumentSource;
}

/** The page that an outcome brought, whether to be saved or only read for its links. */
export function pageIn(outcome: Outcome): ArrivedPage | undefined {
  const { url } = outcome;
  if (outcome.kind === 'received') {
    const { body, facts, headers } = outcome;
    if (!('scan' in body) || !isPageType(facts.type)) return undefined;
    const charset = body.snapshot ? 'utf-8' : charsetOf(headers);
    return { url, scan: body.scan, source: { bytes: body.snapshot ?? body.bytes, charset } };
  }
  const { scan, bytes, evidence } = outcome.kind === 'rejected' || outcome.kind === 'skipped' ? outcome : {};
  return scan && bytes && isPageType(evidence?.type) ? { url, scan, source: { bytes } } : undefined;
}

export interface Sample extends DocumentSource {
  isWhole: boolean;
  /** Where it redirects to. */
  location?: Address;
}

/** Asks for an address only to look at it. */
export async function fetchSample(downloader: Downloader, url: Address): Promise<Sample | undefined> {
  const sample = await downloader.download({ url }, async (response): Promise<Sample> => {
    const { bytes, ended } = await readUpTo(response, LARGEST_SAMPLE);
    return { bytes, isWhole: ended, charset: charsetOf(response.headers), location: response.location };
  });
  return hasFailed(sample) ? undefined : sample;
}

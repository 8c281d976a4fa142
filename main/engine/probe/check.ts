import type { AddressCheck } from '../../../app/api.ts';
import type { Settings } from '../../../app/project.ts';
import type { Failure } from '../../../app/reasons.ts';
import { isPageType } from '../../../app/rules/type-names.ts';
import { type Address, toAddress } from '../../../app/rules/url-key.ts';
import { detect, HEAD_BYTES } from '../detect/detect.ts';
import type { SystemProxy } from '../fetch/proxy.ts';
import type { Secrets } from '../fetch/secrets.ts';
import { type Scan, scanDocument, scannersReady } from '../links/scan.ts';
import { type Opened, Visit } from './visit.ts';

const PAGE_BYTES = 2 * 1024 * 1024;
const MOST_REFRESHES = 3;

interface Landing {
  url: Address;
  failure?: Failure;
  /** Absent for a file that is no page. */
  scan?: Scan;
}

async function look(visit: Visit, opened: Opened): Promise<Landing> {
  if ('failure' in opened) return opened;
  const { url, reply } = opened;
  const bytes = await visit.read(reply, PAGE_BYTES);
  if ('reason' in bytes) return { url, failure: bytes };
  const hints = { contentType: reply.headers['content-type'], url, use: 'page' as const };
  const { type, charset } = await detect(bytes.subarray(0, HEAD_BYTES), hints);
  if (!isPageType(type)) return { url };
  await scannersReady(type);
  return { url, scan: scanDocument(bytes, type, charset) };
}

function refreshTarget({ url, scan }: Landing): Address | undefined {
  const reference = scan?.references[scan.refresh ?? -1];
  return reference && toAddress(reference.value, toAddress(scan?.base ?? url, url));
}

/** Where a browser would end up: after redirects, and pages that only forward to another. */
async function land(visit: Visit, typed: string): Promise<Landing> {
  let landing = await look(visit, await visit.openTyped(typed));
  for (let hop = 0; hop < MOST_REFRESHES; hop++) {
    const next = refreshTarget(landing);
    if (!next || next === landing.url) break;
    landing = await look(visit, await visit.open(next));
  }
  return landing;
}

async function robotsTrouble(visit: Visit, url: Address): Promise<Failure | undefined> {
  const robots = await visit.robots(url);
  if (robots === 'unreachable') return visit.outOfTime ? undefined : { reason: 'robots-unreachable' };
  return robots.allows(url) ? undefined : { reason: 'robots' };
}

/** Looks at the first start address, and names whatever would keep a copy of it from working. */
export async function checkAddress(
  settings: Settings,
  secrets: Secrets,
  systemProxy?: SystemProxy,
): Promise<AddressCheck> {
  const visit = new Visit(settings, secrets, systemProxy);
  try {
    const { url, scan, failure: unreached } = await land(visit, settings.startUrls[0] ?? '');
    let failure = unreached;
    if (!failure && scan?.signInForm) failure = { reason: 'sign-in' };
    if (!failure && settings.obeyRobots) failure = await robotsTrouble(visit, url);
    return { url, title: scan?.title || null, failure: failure ?? null, builtByScripts: scan?.scriptShell ?? false };
  } finally {
    await visit.close();
  }
}

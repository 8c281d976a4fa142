import type { AddressCheck } from '../../../app/api.ts';
import type { Settings } from '../../../app/project.ts';
import type { Failure } from '../../../app/reasons.ts';
import { isPageType } from '../../../app/rules/type-names.ts';
import { type Address, toAddress } from '../../../app/rules/url-key.ts';
import { detect, HEAD_BYTES } from '../detect/detect.ts';
import { type Download, type Downloader, hasFailed } from '../download/downloader.ts';
import { readUpTo } from '../download/response.ts';
import type { SystemProxy } from '../fetch/proxy.ts';
import type { Secrets } from '../fetch/secrets.ts';
import { type Scan, scanDocument, scannersReady } from '../links/scan.ts';
import { APPLICATIONS, recognise } from '../sites/recognise.ts';
import { openProbe } from './probe.ts';

const PAGE_BYTES = 2 * 1024 * 1024;
const MOST_REFRESHES = 3;

interface Landing {
  url: Address;
  failure?: Failure;
  /** Absent for a file that is no page. */
  scan?: Scan;
  application?: string;
}

async function look(downloader: Downloader, request: Download): Promise<Landing> {
  const landing = await downloader.download(request, async (response): Promise<Landing> => {
    const { url, headers } = response;
    const { bytes } = await readUpTo(response, PAGE_BYTES);
    const { type, charset } = await detect(bytes.subarray(0, HEAD_BYTES), {
      contentType: headers['content-type'],
      url,
      use: 'page',
    });
    if (!isPageType(type)) return { url };
    await scannersReady(type);
    const scan = scanDocument(bytes, type, charset);
    return { url, scan, application: recognise({ url, headers, bytes, scan })?.application };
  });
  return hasFailed(landing) && landing.failure.reason === 'stopped'
    ? { url: landing.url, failure: { reason: 'timeout' } }
    : landing;
}

function refreshTarget({ url, scan }: Landing): Address | undefined {
  const reference = scan?.references[scan.refresh ?? -1];
  return reference && toAddress(reference.value, toAddress(scan?.base ?? url, url));
}

/** Looks at the first start address, and names whatever would keep a copy of it from working. */
export async function checkAddress(
  settings: Settings,
  secrets: Secrets,
  systemProxy?: SystemProxy,
): Promise<AddressCheck> {
  await using probe = await openProbe(settings, secrets, systemProxy);
  const { downloader, start } = probe;
  let landing = await look(downloader, start);
  // A browser goes on through pages that only forward to another.
  for (let hop = 0; hop < MOST_REFRESHES; hop++) {
    const next = refreshTarget(landing);
    if (!next || next === landing.url) break;
    landing = await look(downloader, { ...start, url: next, start: false });
  }
  const { url, scan } = landing;
  const failure =
    landing.failure ?? (scan?.signInForm ? ({ reason: 'sign-in' } as const) : await downloader.robotsObjection(url));
  const known = settings.everything ? undefined : APPLICATIONS.get(landing.application ?? '');
  return {
    url,
    application: known ? { name: known.name, promise: known.promise } : null,
    title: scan?.title || null,
    failure: failure && failure.reason !== 'stopped' ? failure : null,
    builtByScripts: scan?.scriptShell ?? false,
  };
}

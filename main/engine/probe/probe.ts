import { addressProblem, startCandidates } from '../../../app/addresses.ts';
import { Refusal } from '../../../app/errors.ts';
import type { Settings } from '../../../app/project.ts';
import type { Address } from '../../../app/rules/url-key.ts';
import { type Download, Downloader } from '../download/downloader.ts';
import { Hosts } from '../download/hosts.ts';
import { networkSource } from '../download/response.ts';
import { createClient } from '../fetch/client.ts';
import type { SystemProxy } from '../fetch/proxy.ts';
import type { Secrets } from '../fetch/secrets.ts';
import { originOf } from '../store/rows.ts';

/** Someone is watching a spinner, so a probe is less patient than a copy. */
const PROBE_MS = 15_000;
const SILENCE_SECONDS = 7;

/** A short look at a site, before any copy exists. It ends in time whatever the site does. */
export async function openProbe(settings: Settings, secrets: Secrets, systemProxy?: SystemProxy) {
  const [typed = ''] = settings.startUrls;
  const [secure, plain] = startCandidates(typed);
  if (!secure) throw new Refusal('bad-input', `${addressProblem(typed)}.`);
  const impatient = { ...settings, retries: 0, maxRate: null, timeout: Math.min(settings.timeout, SILENCE_SECONDS) };
  const client = createClient({ settings: impatient, secrets, systemProxy });
  const deadline = AbortSignal.timeout(PROBE_MS);
  const parts = {
    source: networkSource(client),
    hosts: new Hosts(settings),
    robots: new Map(),
    rules: { settings: impatient },
  };
  const downloader = new Downloader({ ...parts, signal: deadline });
  const url: Address = plain && (await downloader.meansPlain(originOf(secure), originOf(plain))) ? plain : secure;
  /** The user is asking, not a robot. What robots.txt says is reported beside the page. */
  const start: Download = { url, start: true, ignoresRobots: 'always', follows: () => true };
  return { downloader, deadline, start, [Symbol.asyncDispose]: () => client.close() };
}

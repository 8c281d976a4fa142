import type { Failure, Reason } from '../../../app/reasons.ts';

type Headers = Record<string, string | undefined>;

/** What each service's challenge page holds and its ordinary pages do not. */
const CHALLENGE_PAGES: [service: string, marks: RegExp][] = [
  [
    'Cloudflare',
    /_cf_chl_opt|cf-browser-verification|<title>(?:Just a moment\.\.\.|Attention Required! \| Cloudflare)/,
  ],
  ['DataDome', /captcha-delivery\.com/],
  ['HUMAN', /px-captcha/],
  ['Imperva', /Incapsula incident ID/],
  ['AWS WAF', /awswaf\.com\/.{0,200}(?:challenge|captcha)\.js/],
  ['Anubis', /id="anubis_challenge"/],
  ['DDoS-Guard', /<title>DDoS-Guard/i],
  ['Sucuri', /sucuri_cloudproxy_js/],
];
const PASSED_AS_SUCCESS: typeof CHALLENGE_PAGES = [
  ['Cloudflare', /<title>Just a moment\.\.\.<.*\/cdn-cgi\/challenge-platform\//s],
  ['Imperva', /<iframe[^<>]*_Incapsula_Resource/],
  ['Anubis', /<script id="anubis_challenge"/],
  ['Sucuri', /<script>[^<]{0,200}sucuri_cloudproxy_js=/],
];
const LARGEST_CHALLENGE = 16_384;
const CAPTCHA = /g-recaptcha|h-captcha|cf-turnstile|verify (?:that )?you are (?:a )?human|checking your browser/i;
const CHALLENGE_STATUSES = new Set([401, 403, 405, 429, 503]);

const TRANSIENT = new Set<Reason>([
  'connection-refused',
  'network-down',
  'connection-lost',
  'timeout',
  'cut-short',
  'corrupt-body',
  'server-busy',
  'server-error',
]);
/** A bad certificate is not among them: going on in the clear would hide it. */
const NO_HTTPS_THERE = new Set<Reason>(['connection-refused', 'connection-lost', 'timeout', 'bad-response', 'proxy']);
/** Not implemented, and version not supported. */
const PERMANENT_STATUSES = new Set([501, 505]);

/** The service that says, in a header, that this reply is its challenge. The status may be a success. */
export function announcedChallenge(headers: Headers): string | undefined {
  if (headers['cf-mitigated'] === 'challenge') return 'Cloudflare';
  if (headers['x-vercel-mitigated'] === 'challenge') return 'Vercel';
  if (headers['sg-captcha'] === 'challenge') return 'SiteGround';
  const action = headers['x-amzn-waf-action'];
  return action === 'challenge' || action === 'captcha' ? 'AWS WAF' : undefined;
}

function challengeIn(bodyStart: Buffer): string | undefined {
  const text = bodyStart.toString('latin1', 0, 65_536);
  return CHALLENGE_PAGES.find(([, marks]) => marks.test(text))?.[0] ?? (CAPTCHA.test(text) ? 'a CAPTCHA' : undefined);
}

/** A challenge that came as a success. Only a small page can be one, and an article would quote the marks as text. */
export function challengeInPage(page: Buffer): Failure | undefined {
  if (page.length > LARGEST_CHALLENGE) return undefined;
  const text = page.toString('latin1');
  const service = PASSED_AS_SUCCESS.find(([, marks]) => marks.test(text))?.[0];
  return service ? { reason: 'bot-challenge', detail: service } : undefined;
}

/** Whether nothing speaks https at an address, so that one typed without a scheme may mean http. */
export const lacksHttps = ({ reason, status }: Failure): boolean => status === undefined && NO_HTTPS_THERE.has(reason);

function reasonOf(status: number): Reason {
  if (status === 404 || status === 410) return 'not-found';
  if (status === 401) return 'sign-in';
  if (status === 403 || status === 451) return 'forbidden';
  if (status === 407) return 'proxy';
  if (status === 408) return 'timeout';
  if (status === 429 || status === 503) return 'server-busy';
  return status >= 500 && status < 600 ? 'server-error' : 'http-error';
}

/** Names a reply that is not the file. The start of its body tells a bot challenge from a refusal. */
export function failureOfStatus(status: number, headers: Headers, bodyStart?: Buffer): Failure {
  const service =
    announcedChallenge(headers) ?? (bodyStart && CHALLENGE_STATUSES.has(status) && challengeIn(bodyStart));
  if (service) return { reason: 'bot-challenge', status, detail: service };
  const failure = { reason: reasonOf(status), status };
  const wantsBasic = status === 401 && /^basic\b/i.test(headers['www-authenticate'] ?? '');
  return wantsBasic ? { ...failure, detail: 'it takes user:password@ before the host in the address' } : failure;
}

/** Whether the same request may succeed a little later. */
export const isTransient = ({ reason, status = 0 }: Failure): boolean =>
  TRANSIENT.has(reason) && !PERMANENT_STATUSES.has(status);

export function retryAfterMs(headers: Headers): number | undefined {
  const value = headers['retry-after']?.trim() ?? '';
  if (/^\d+(?:\.\d+)?$/.test(value)) return Number(value) * 1000;
  const until = /[a-z]{3}/i.test(value) ? Date.parse(value) : Number.NaN;
  // Measured on the server's own clock, which may be wrong.
  return Number.isNaN(until) ? undefined : Math.max(0, until - (Date.parse(headers.date ?? '') || Date.now()));
}

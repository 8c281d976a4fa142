import { matchesWildcard } from '../../../app/rules/glob.ts';
import { respell } from '../../../app/rules/spelling.ts';
import { type Address, toAddress } from '../../../app/rules/url-key.ts';
import { utf16Of } from '../detect/text.ts';

/** RFC 9309 asks that at least 500 KiB are read. */
export const ROBOTS_LIMIT_BYTES = 512 * 1024;

export interface RobotsFile {
  allows(address: Address): boolean;
  crawlDelayMs: number;
  /** Absolute and distinct. */
  sitemaps: string[];
}

interface Rule {
  allow: boolean;
  /** The pattern, split at its stars. */
  parts: string[];
  pattern: string;
  /** The same with `plainQuery`. */
  plainParts: string[];
}

/** What the file says to one agent, over all the groups that name it. */
interface Orders {
  named: boolean;
  rules: Rule[];
  delayMs?: number;
}

/** Common misspellings and a missing colon are forgiven: the site's wish is plain. */
const LINE = /^(?:(user[- ]?agent)|(d[ie]s{1,2}al{1,2}ow)|(allow)|(crawl-?delay)|(site-?map))(?:\s*:|\s|$)\s*(.*)$/is;

/** `$` is special in patterns, which must escape it to mean the character. */
const comparable = (text: string): string => respell(text).replaceAll('%24', '$');

/** In a query, a reserved character and its escape are the same (RFC 9309, 2.2.2). Those that part its fields are not. */
const plainQuery = (text: string): string =>
  text.replace(/\?.*/s, (query) => query.replace(/%(?:2[1789CF]|3[ABF]|40|5[BD])/gi, decodeURIComponent));

function parseRule(allow: boolean, value: string): Rule {
  const pattern = /^[/*]/.test(value) ? value : `/${value}`;
  const whole = pattern.endsWith('$') ? pattern.slice(0, -1) : `${pattern}*`;
  const partsOf = (text: string): string[] => text.split('*').map(comparable);
  return { allow, parts: partsOf(whole), plainParts: partsOf(plainQuery(whole)), pattern: comparable(pattern) };
}

function linesOf(bytes: Buffer): string[] {
  const text = new TextDecoder(utf16Of(bytes) ?? 'utf-8').decode(bytes.subarray(0, ROBOTS_LIMIT_BYTES));
  const lines = text.split(/\r\n?|\n/);
  // A rule that the limit cut short would cover more than it should.
  if (bytes.length >= ROBOTS_LIMIT_BYTES) lines.pop();
  return lines.map((line) => line.replace(/#.*/s, '').trim());
}

/** Reads a robots.txt as RFC 9309 describes, with the Crawl-delay and Sitemap extensions. */
export function parseRobots(origin: string, bytes: Buffer, agent = 'sitefold'): RobotsFile {
  const ours: Orders = { named: false, rules: [] };
  const everyones: Orders = { named: false, rules: [] };
  const sitemaps = new Set<string>();
  const addressed = new Set<Orders>();
  let groupHasRules = false;

  for (const line of linesOf(bytes)) {
    const [, userAgent, disallow, allow, delay, sitemap, value = ''] = LINE.exec(line) ?? [];
    if (userAgent) {
      if (groupHasRules) addressed.clear();
      groupHasRules = false;
      const tokens = value.toLowerCase().split(/[\s,/]+/);
      if (tokens[0] === '*') addressed.add(everyones);
      if (tokens[0] === agent) addressed.add(ours);
      for (const orders of addressed) orders.named = true;
    } else if (allow || disallow) {
      groupHasRules = true;
      if (value !== '') for (const orders of addressed) orders.rules.push(parseRule(!!allow, value));
    } else if (delay) {
      const seconds = Number.parseFloat(value.replace(',', '.'));
      if (Number.isFinite(seconds) && seconds >= 0) for (const orders of addressed) orders.delayMs ??= seconds * 1000;
    } else if (sitemap ? value !== '' : /^https?:\S+$/i.test(line) && /sitemap/i.test(line)) {
      const address = toAddress(value || line, origin);
      if (address) sitemaps.add(address);
    }
  }

  const { rules, delayMs = 0 } = ours.named ? ours : everyones;
  // The longest match decides, and Allow wins a tie.
  rules.sort((a, b) => b.pattern.length - a.pattern.length || Number(b.allow) - Number(a.allow));
  return {
    crawlDelayMs: delayMs,
    sitemaps: [...sitemaps],
    allows(address) {
      if (rules.length === 0) return true;
      const target = comparable(address.slice(address.indexOf('/', address.indexOf('//') + 2)));
      const plain = target.includes('?') && plainQuery(target);
      const rule = rules.find(
        ({ parts, plainParts }) => matchesWildcard(parts, target) || (plain && matchesWildcard(plainParts, plain)),
      );
      if (!rule || rule.allow || target === '/robots.txt') return true;
      // A star that matches nothing adds no length, so `Allow: /` ties with `Disallow: /*` at `/`.
      return rule.pattern === `${target}*` && rules.some(({ allow, pattern }) => allow && pattern === target);
    },
  };
}

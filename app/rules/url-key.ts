import { isOwnKey } from '../hash-routes.ts';
import type { Settings } from '../project.ts';
import { hostFolder } from './hosts.ts';
import {
  type ClutterSettings,
  type Folding,
  holds,
  type Learned,
  NOTHING_LEARNED,
  type SessionKey,
  sessionDecision,
  siteOf,
} from './learned.ts';
import { withoutPathField } from './path-fields.ts';
import { fieldName, partsOf, percentDecoded, respell, withSingleSlashes } from './spelling.ts';
import { compileStripRule, keyMatcher, winningRule } from './strip-query.ts';

export { hostAliasProblem } from './hosts.ts';

/** What goes on the wire: an absolute http(s) URL without a fragment or credentials. */
export type Address = string & { readonly brand: 'Address' };

/** What decides identity and the saved name. It is a valid URL, but is never requested. */
export type UrlKey = string & { readonly brand: 'UrlKey' };

export type KeySettings = Pick<Settings, 'stripQuery' | 'keepTrackingKeys' | 'foldUrls' | 'hostAliases'> &
  Partial<ClutterSettings>;

export interface KeyExplanation {
  key: UrlKey;
  /** The winning strip-query rule. */
  rule: string | null;
  /** The address's query keys that do not count, decoded. */
  ignoredKeys: string[];
  /** Whether `rule` names any of them, rather than all being tracking keys. */
  strippedByRule: boolean;
}

export interface KeyMaker {
  keyOf(address: Address): UrlKey;
  explain(address: Address): KeyExplanation;
}

/** Keys that only tell a site where its visitor came from. Session keys are not here: each has to be proved. */
export const TRACKING_KEYS: readonly string[] = `
  utm_* fbclid gclid gclsrc gad_source gad_campaignid gbraid wbraid dclid srsltid _ga _gl msclkid yclid ysclid
  twclid ttclid igshid li_fat_id mc_cid mc_eid mkt_tok _hsenc _hsmi __hssc __hstc __hsfp hsCtaTracking
  pk_campaign pk_kwd pk_source pk_medium mtm_* vero_id vero_conv oly_anon_id oly_enc_id _openstat`
  .trim()
  .split(/\s+/);

const isTrackingKey = keyMatcher(TRACKING_KEYS);
const NO_SESSIONS: readonly SessionKey[] = [];

/** Resolves text to the address that a browser would request, if it is a web address. */
export function toAddress(text: string, base?: string): Address | undefined {
  let url: URL;
  try {
    url = new URL(text, base);
  } catch {
    return undefined;
  }
  if (url.protocol !== 'https:' && url.protocol !== 'http:') return undefined;
  if (url.username || url.password) url.username = url.password = '';
  const { href } = url;
  const fragment = href.indexOf('#');
  return (fragment < 0 ? href : href.slice(0, fragment)) as Address;
}

function byName(a: string, b: string): number {
  const first = fieldName(a);
  const second = fieldName(b);
  return first < second ? -1 : Number(first > second);
}

/** The one place where keys are made. `learned` adds a copy's session ids, and takes back folding that proved wrong. */
export function keyMaker(settings: KeySettings, learned: Learned = NOTHING_LEARNED): KeyMaker {
  const { stripQuery, keepTrackingKeys, foldUrls, hostAliases } = settings;
  const rules = stripQuery.map(compileStripRule);
  const foldHost = hostFolder(hostAliases, foldUrls);
  const inForce = learned.sessionKeys.filter((session) => holds(settings, sessionDecision(session)));
  const sessionsOf = Map.groupBy(inForce, ({ site }) => site);
  const unfoldingsOf = Map.groupBy(learned.unfoldings, ({ site }) => site);

  function makeKey(address: Address, ignored?: Set<string>): UrlKey {
    const sessions = inForce.length > 0 ? sessionsOf.get(siteOf(partsOf(address).host)) : undefined;
    if (!sessions) return keyWithout(address, NO_SESSIONS, ignored);
    const plain = keyWithout(address, sessions);
    const idle = sessions.filter(({ mattersAt }) => !mattersAt.includes(plain));
    return idle.length === sessions.length && !ignored ? plain : keyWithout(address, idle, ignored);
  }

  function keyWithout(address: Address, sessions: readonly SessionKey[], ignored?: Set<string>): UrlKey {
    const parts = partsOf(address);
    let host = foldHost(parts.host);
    const unfoldings = unfoldingsOf.get(host);
    const folds = (folding: Folding, path?: string): boolean =>
      foldUrls && !unfoldings?.some((each) => each.folding === folding && each.path === path);
    if (unfoldings && !folds('www') && siteOf(parts.host) === host) host = parts.host;
    let path = respell(folds('slashes') ? withSingleSlashes(parts.path) : parts.path);
    for (const { key, shortest } of sessions) {
      const rest = withoutPathField(path, key, shortest);
      if (rest !== path) ignored?.add(key);
      path = rest;
    }
    const page = `${folds('scheme') ? 'http' : parts.scheme}://${host}${path}`;
    if (parts.query === '') return page as UrlKey;

    const rule = winningRule(rules, host, path);
    const keepsAll = rule?.keys.length === 0;
    const fields: string[] = [];
    for (const field of respell(parts.query).split('&')) {
      if (field === '') continue;
      const name = percentDecoded(fieldName(field));
      const isSession = sessions.some(({ key, shortest }) => key === name && field.length - name.length > shortest);
      const isIdle = !keepsAll && (isSession || (!keepTrackingKeys && isTrackingKey(name)));
      // A hash route is another page, whatever the rules say of the query.
      if (!isOwnKey(name) && (isIdle || rule?.strips(name))) ignored?.add(name);
      else fields.push(field);
    }
    if (folds('order', path)) fields.sort(byName);
    return (fields.length > 0 ? `${page}?${fields.join('&')}` : page) as UrlKey;
  }

  return {
    keyOf: (address) => makeKey(address),
    explain(address) {
      const ignored = new Set<string>();
      const key = makeKey(address, ignored);
      const { host, path } = partsOf(key);
      const rule = winningRule(rules, host, path);
      const ignoredKeys = [...ignored];
      return { key, rule: rule?.text ?? null, ignoredKeys, strippedByRule: !!rule && ignoredKeys.some(rule.strips) };
    },
  };
}

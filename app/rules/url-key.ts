import { isOwnKey } from '../hash-routes.ts';
import type { Settings } from '../project.ts';
import { hostFolder } from './hosts.ts';
import { fieldName, partsOf, percentDecoded, respell, withSingleSlashes } from './spelling.ts';
import { compileStripRule, keyMatcher, winningRule } from './strip-query.ts';

export { hostAliasProblem } from './hosts.ts';

/** What goes on the wire: an absolute http(s) URL without a fragment or credentials. */
export type Address = string & { readonly brand: 'Address' };

/** What decides identity and the saved name. It is a valid URL, but is never requested. */
export type UrlKey = string & { readonly brand: 'UrlKey' };

export type KeySettings = Pick<Settings, 'stripQuery' | 'keepTrackingKeys' | 'foldUrls' | 'hostAliases'>;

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

/** Keys that only tell a site where its visitor came from. Session keys are not here: they can change a page. */
export const TRACKING_KEYS: readonly string[] = `
  utm_* fbclid gclid gclsrc gad_source gad_campaignid gbraid wbraid dclid srsltid _ga _gl msclkid yclid ysclid
  twclid ttclid igshid li_fat_id mc_cid mc_eid mkt_tok _hsenc _hsmi __hssc __hstc __hsfp hsCtaTracking
  pk_campaign pk_kwd pk_source pk_medium mtm_* vero_id vero_conv oly_anon_id oly_enc_id _openstat`
  .trim()
  .split(/\s+/);

const isTrackingKey = keyMatcher(TRACKING_KEYS);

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

/** The one place where keys are made. */
export function keyMaker({ stripQuery, keepTrackingKeys, foldUrls, hostAliases }: KeySettings): KeyMaker {
  const rules = stripQuery.map(compileStripRule);
  const foldHost = hostFolder(hostAliases, foldUrls);

  function makeKey(address: Address, ignored?: Set<string>): UrlKey {
    const parts = partsOf(address);
    const host = foldHost(parts.host);
    const path = respell(foldUrls ? withSingleSlashes(parts.path) : parts.path);
    const page = `${foldUrls ? 'http' : parts.scheme}://${host}${path}`;
    if (parts.query === '') return page as UrlKey;

    const rule = winningRule(rules, host, path);
    const dropsTracking = !keepTrackingKeys && rule?.keys.length !== 0;
    const fields: string[] = [];
    for (const field of respell(parts.query).split('&')) {
      if (field === '') continue;
      const name = percentDecoded(fieldName(field));
      // A hash route is another page, whatever the rules say of the query.
      if (!isOwnKey(name) && (rule?.strips(name) || (dropsTracking && isTrackingKey(name)))) ignored?.add(name);
      else fields.push(field);
    }
    if (foldUrls) fields.sort(byName);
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

import { isOwnKey } from '../../../app/hash-routes.ts';
import type { HostKeys } from '../../../app/ledger.ts';
import { fieldName, partsOf, percentDecoded } from '../../../app/rules/spelling.ts';
import { keyInRule } from '../../../app/rules/strip-query.ts';
import type { Store } from '../store/store.ts';

const SHOWN_HOSTS = 200;
const SHOWN_KEYS = 100;
/** Cache busters such as `?8f3a1c` make a new key each time. */
const COUNTED_KEYS = 2000;

const byCount = (a: { count: number }, b: { count: number }): number => b.count - a.count;

/** The commonest query keys of the hosts with the most queries, spelt as a rule needs them. */
export function queryKeys(store: Store): HostKeys[] {
  const hosts = new Map<string, { count: number; keys: Map<string, number> }>();
  for (const { url } of store.ledger.withQuery()) {
    const { host, query } = partsOf(url);
    const seen = hosts.get(host) ?? { count: 0, keys: new Map<string, number>() };
    hosts.set(host, seen);
    seen.count++;
    for (const key of new Set(query.split('&').map((field) => percentDecoded(fieldName(field))))) {
      const count = seen.keys.get(key) ?? 0;
      if (key !== '' && !isOwnKey(key) && (count > 0 || seen.keys.size < COUNTED_KEYS)) seen.keys.set(key, count + 1);
    }
  }
  return [...hosts]
    .filter(([, { keys }]) => keys.size > 0)
    .sort(([, a], [, b]) => byCount(a, b))
    .slice(0, SHOWN_HOSTS)
    .map(([host, { keys }]) => ({
      host,
      keys: Array.from(keys, ([key, count]) => ({ key: keyInRule(key), count }))
        .sort(byCount)
        .slice(0, SHOWN_KEYS),
    }));
}

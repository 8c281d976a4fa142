import ipaddr from 'ipaddr.js';
import { FetchError } from './faults.ts';

const PUBLIC_RANGES = new Set(['unicast', 'as112', 'as112v6', 'amt']);
/** Proxies that take over DNS answer every name from this block, which no real network uses. */
const STAND_INS = ipaddr.IPv4.parseCIDR('198.18.0.0/15');
const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR('2000::/3');
const NAT64 = ipaddr.IPv6.parseCIDR('64:ff9b::/96');

/** Anything but the public internet: loopback, private, link-local and reserved addresses, however wrapped. */
export function isPrivate(address: string): boolean {
  if (!ipaddr.isValid(address)) return true;
  const ip = ipaddr.process(address);
  if (ip instanceof ipaddr.IPv4) return !PUBLIC_RANGES.has(ip.range()) && !ip.match(STAND_INS);
  if (ip.match(NAT64)) return isPrivate(ip.toByteArray().slice(12).join('.'));
  if (ip.range() === '6to4') return isPrivate(ip.toByteArray().slice(2, 6).join('.'));
  return !PUBLIC_RANGES.has(ip.range()) || !ip.match(GLOBAL_IPV6);
}

/** Keeps a copy that started on the public internet out of private networks. */
export class AddressGuard {
  #allowPrivate: boolean | undefined;
  readonly #onDecision: ((allowed: boolean) => void) | undefined;
  /** Hosts the user typed. Each is judged once, so a name that later turns private gains nothing. */
  readonly #typed = new Map<string, 'unjudged' | 'judged'>();

  constructor(allowPrivate: boolean | undefined, onDecision?: (allowed: boolean) => void) {
    this.#allowPrivate = allowPrivate;
    this.#onDecision = onDecision;
  }

  noteTyped(host: string): void {
    if (!this.#typed.has(host)) this.#typed.set(host, 'unjudged');
  }

  /** Those of a host's addresses that may be dialled. Throws if it has some and none may. */
  admit(host: string, addresses: string[]): string[] {
    if (this.#allowPrivate) return addresses;
    const open = addresses.filter((address) => !isPrivate(address));
    const onlyPrivate = open.length === 0 && addresses.length > 0;
    if (this.#typed.get(host) === 'unjudged') {
      this.#typed.set(host, 'judged');
      if (this.#allowPrivate !== onlyPrivate) this.#onDecision?.(onlyPrivate);
      this.#allowPrivate = onlyPrivate;
      if (onlyPrivate) return addresses;
    }
    if (onlyPrivate) throw new FetchError({ reason: 'private-address', detail: `it leads to ${addresses[0]}` });
    return open;
  }
}

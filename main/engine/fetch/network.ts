import { lookup } from 'node:dns/promises';
import { connect, isIP, type Socket } from 'node:net';

/** The two things the client asks of the machine. Tests put their own in. */
export interface Network {
  resolve(host: string): Promise<string[]>;
  /** A socket that is connecting to one of `addresses`, and to nothing else. */
  dial(addresses: string[], port: number): Socket;
}

/** Node gives an address up after 250 ms, which is less than a round trip to some servers. */
const ATTEMPT_MS = 2000;

export const systemNetwork: Network = {
  async resolve(host) {
    const found = await lookup(host, { all: true });
    // IPv4 first: a broken IPv6 route would cost every connection one attempt.
    return found.sort((a, b) => a.family - b.family).map(({ address }) => address);
  },

  dial(addresses, port) {
    if (addresses.length === 1) return connect({ host: addresses[0], port, noDelay: true });
    const all = addresses.map((address) => ({ address, family: isIP(address) }));
    return connect({
      host: 'resolved.invalid',
      port,
      noDelay: true,
      autoSelectFamily: true,
      autoSelectFamilyAttemptTimeout: ATTEMPT_MS,
      lookup: (_host, _options, found) => process.nextTick(found, null, all),
    });
  },
};

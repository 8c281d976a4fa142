import { once } from 'node:events';
import { isIP, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseTyped } from '../../../app/addresses.ts';
import { REASONS } from '../../../app/reasons.ts';
import { codeOf, FetchError, failureOf, UNKNOWN_ISSUER } from './faults.ts';
import type { AddressGuard } from './guard.ts';
import type { Network } from './network.ts';
import { chooseProxy, isSocks, type ProxyChoices, proxyHeaders } from './proxy.ts';

export interface DialOptions extends ProxyChoices {
  network: Network;
  guard: AddressGuard;
  trustedHosts: string[];
  /** Names that have resolved in this run. When one stops resolving, it is the network that has gone. */
  knownHosts: Set<string>;
}

/** An open socket, ready for its first request. */
export interface Line {
  socket: Socket;
  http2: boolean;
  /** Present when the socket ends at a proxy that forwards plain requests, which then carry these headers. */
  forwarding?: Record<string, string>;
}

const ADDRESSES_FRESH_MS = 60_000;
/** Behind a proxy, local DNS may never answer. */
const LOOKUP_BESIDE_PROXY_MS = 1500;
const DEFAULT_PORTS: Record<string, number> = { 'http:': 80, 'https:': 443 };

export const hostOf = (url: URL): string => url.hostname.replace(/^\[|\]$/g, '');
const portOf = (url: URL): number => Number(url.port) || (DEFAULT_PORTS[url.protocol] ?? 1080);

function obviousAddresses(host: string): string[] | undefined {
  if (isIP(host)) return [host];
  return /(?:^|\.)localhost\.?$/.test(host) ? ['127.0.0.1', '::1'] : undefined;
}

/** Opens sockets to one origin: name, guard, proxy, TLS. */
export class Dialer {
  readonly #target: URL;
  readonly #options: DialOptions;
  #proxy: Promise<URL | undefined> | undefined;
  readonly #lookups = new Map<string, { addresses: Promise<string[]>; at: number }>();
  #besideProxy: Promise<string[]> | undefined;
  #tlsSession: Buffer | undefined;

  constructor(target: URL, options: DialOptions) {
    this.#target = target;
    this.#options = options;
  }

  /** Aborting `signal` closes whatever has been opened so far. */
  async open(offerHttp2: boolean, signal: AbortSignal): Promise<Line> {
    try {
      return await this.#open(offerHttp2, signal);
    } catch (error) {
      if (!UNKNOWN_ISSUER.test(codeOf(error))) throw error;
      (await import('./tls.ts')).addSystemRoots();
      return this.#open(offerHttp2, signal);
    }
  }

  async #open(offerHttp2: boolean, signal: AbortSignal): Promise<Line> {
    const target = this.#target;
    const host = hostOf(target);
    this.#proxy ??= chooseProxy(target, this.#options);
    const proxy = await this.#proxy;
    const line = proxy
      ? await this.#throughProxy(proxy, signal)
      : { socket: await this.#connect(target, this.#options.guard.admit(host, await this.#resolve(host)), signal) };
    if (target.protocol === 'http:') return { ...line, http2: false };

    const { secure } = await import('./tls.ts');
    const onSession = (session: Buffer): void => {
      this.#tlsSession = session;
    };
    const handshake = { host, trusted: this.#trusts(target), offerHttp2, session: this.#tlsSession, onSession };
    const socket = await secure(line.socket, handshake, signal);
    return { socket, http2: socket.alpnProtocol === 'h2' };
  }

  async #connect(to: URL, addresses: string[], signal: AbortSignal): Promise<Socket> {
    signal.throwIfAborted();
    const socket = this.#options.network.dial(addresses, portOf(to));
    // Whoever uses the socket learns of an error when it closes.
    socket.on('error', () => {});
    signal.addEventListener('abort', () => socket.destroy());
    // The root certificates are read while the first packet travels.
    const preparing = to.protocol === 'https:' && import('./tls.ts').then((tls) => tls.sharedContext());
    await Promise.all([once(socket, 'connect', { signal }), preparing]);
    return socket;
  }

  async #throughProxy(proxy: URL, signal: AbortSignal): Promise<Omit<Line, 'http2'>> {
    const host = hostOf(this.#target);
    this.#besideProxy ??= this.#resolveBeside(proxy, host);
    const addresses = this.#options.guard.admit(host, await this.#besideProxy);
    try {
      let socket = await this.#connect(proxy, await this.#resolve(hostOf(proxy)), signal);
      if (proxy.protocol === 'https:') {
        const { secure } = await import('./tls.ts');
        socket = await secure(socket, { host: hostOf(proxy), trusted: this.#trusts(proxy), offerHttp2: false }, signal);
      }
      if (this.#target.protocol === 'http:' && !isSocks(proxy)) return { socket, forwarding: proxyHeaders(proxy) };
      const { openTunnel } = await import('./tunnel.ts');
      // SOCKS 4 knows no names.
      await openTunnel(socket, proxy, (proxy.protocol === 'socks4:' && addresses[0]) || host, portOf(this.#target));
      return { socket };
    } catch (error) {
      const { reason, detail } = failureOf(error);
      if (reason === 'proxy' || reason === 'network-down') throw error;
      const cause = [REASONS[reason].says.toLowerCase(), detail].filter(Boolean).join(': ');
      // The code stays, so that an unknown issuer still brings in the system's certificates.
      throw Object.assign(new FetchError({ reason: 'proxy', detail: `${proxy.host}: ${cause}` }), {
        code: codeOf(error),
      });
    }
  }

  /** The proxy resolves the name itself, so the guard can only judge what this machine makes of it. */
  async #resolveBeside(proxy: URL, host: string): Promise<string[]> {
    const hidesNames = proxy.protocol === 'socks5h:' || proxy.protocol === 'socks4a:' || host.endsWith('.onion');
    if (hidesNames) return obviousAddresses(host) ?? [];
    return Promise.race([this.#resolve(host).catch(() => []), sleep(LOOKUP_BESIDE_PROXY_MS, [], { ref: false })]);
  }

  async #resolve(host: string): Promise<string[]> {
    const obvious = obviousAddresses(host);
    if (obvious) return obvious;
    const { network, knownHosts } = this.#options;
    let lookup = this.#lookups.get(host);
    if (!lookup || Date.now() - lookup.at > ADDRESSES_FRESH_MS) {
      lookup = { addresses: network.resolve(host), at: Date.now() };
      this.#lookups.set(host, lookup);
    }
    const addresses = await lookup.addresses.catch(() => []);
    if (addresses.length === 0) {
      this.#lookups.delete(host);
      throw new FetchError({ reason: knownHosts.has(host) ? 'network-down' : 'host-not-found' });
    }
    knownHosts.add(host);
    return addresses;
  }

  #trusts(url: URL): boolean {
    return this.#options.trustedHosts.some((entry) => {
      const trusted = parseTyped(entry)?.url;
      return trusted?.hostname === url.hostname && (trusted.port === '' || trusted.port === url.port);
    });
  }
}

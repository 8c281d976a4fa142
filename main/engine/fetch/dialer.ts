import { once } from 'node:events';
import { isIP, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import QuickLRU from 'quick-lru';
import { parseTyped } from '../../../app/addresses.ts';
import { REASONS } from '../../../app/reasons.ts';
import { codeOf, FetchError, failureOf, UNKNOWN_ISSUER } from './faults.ts';
import type { AddressGuard } from './guard.ts';
import type { Network } from './network.ts';
import { chooseProxy, isSocks, type ProxyChoices, proxyHeaders } from './proxy.ts';
import { addSystemRoots, secure, sharedContext } from './tls.ts';

export interface DialOptions extends ProxyChoices {
  network: Network;
  guard: AddressGuard;
  trustedHosts: string[];
  /** Names that have resolved in this run. When one stops resolving, it is the network that has gone. */
  knownHosts: Set<string>;
  http2: boolean;
  /** Changed in place when the settings change. */
  limits: { connections: number; timeoutMs: number };
  closing: AbortSignal;
}

/** Ready for its first request. */
export interface OpenSocket {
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

/** Opens sockets to one origin: name, guard, proxy, TLS. undici's proxy agents have no SOCKS 4. */
export class Dialer {
  readonly #target: URL;
  readonly #options: DialOptions;
  #proxy: Promise<URL | undefined> | undefined;
  readonly #lookups = new QuickLRU<string, Promise<string[]>>({ maxSize: 2, maxAge: ADDRESSES_FRESH_MS });
  #besideProxy: Promise<string[]> | undefined;
  readonly #tls: { session?: Buffer } = {};
  /** One for each socket that is opening or open. Aborting it closes the socket. */
  readonly #attempts = new Set<AbortController>();
  #isClosed = false;

  constructor(target: URL, options: DialOptions) {
    this.#target = target;
    this.#options = options;
  }

  async open(offerHttp2: boolean, mayRepeat = true): Promise<OpenSocket> {
    if (this.#isClosed) throw new FetchError({ reason: 'stopped' });
    const attempt = new AbortController();
    const { signal } = attempt;
    const timer = setTimeout(() => attempt.abort(), this.#options.limits.timeoutMs);
    this.#attempts.add(attempt);
    try {
      // A name's lookup cannot be aborted.
      const opened = await Promise.race([this.#open(offerHttp2, signal), once(signal, 'abort').then(() => undefined)]);
      if (!opened) throw signal.reason;
      opened.socket.once('close', () => this.#attempts.delete(attempt));
      return opened;
    } catch (error) {
      this.#attempts.delete(attempt);
      if (signal.aborted) throw new FetchError({ reason: 'timeout' });
      attempt.abort();
      if (!mayRepeat || !UNKNOWN_ISSUER.test(codeOf(error))) throw error;
      addSystemRoots();
      return this.open(offerHttp2, false);
    } finally {
      clearTimeout(timer);
    }
  }

  /** Closes every socket that it has opened or is opening. */
  close(): void {
    this.#isClosed = true;
    for (const attempt of this.#attempts) attempt.abort();
  }

  async #open(offerHttp2: boolean, signal: AbortSignal): Promise<OpenSocket> {
    const target = this.#target;
    const host = hostOf(target);
    this.#proxy ??= chooseProxy(target, this.#options);
    const proxy = await this.#proxy;
    const plain = proxy
      ? await this.#throughProxy(proxy, signal)
      : { socket: await this.#connect(target, this.#options.guard.admit(host, await this.#resolve(host)), signal) };
    if (target.protocol === 'http:') return { ...plain, http2: false };
    const socket = await secure(plain.socket, { host, trusted: this.#trusts(target), offerHttp2, cache: this.#tls });
    return { socket, http2: socket.alpnProtocol === 'h2' };
  }

  async #connect(to: URL, addresses: string[], signal: AbortSignal): Promise<Socket> {
    signal.throwIfAborted();
    const socket = this.#options.network.dial(addresses, portOf(to));
    // Whoever uses the socket learns of an error when it closes.
    socket.on('error', () => {});
    signal.addEventListener('abort', () => socket.destroy());
    // The root certificates are read while the first packet travels.
    if (to.protocol === 'https:') setImmediate(sharedContext);
    await once(socket, 'connect', { signal });
    return socket;
  }

  async #throughProxy(proxy: URL, signal: AbortSignal): Promise<Omit<OpenSocket, 'http2'>> {
    const host = hostOf(this.#target);
    this.#besideProxy ??= this.#resolveBeside(proxy, host);
    const addresses = this.#options.guard.admit(host, await this.#besideProxy);
    try {
      let socket = await this.#connect(proxy, await this.#resolve(hostOf(proxy)), signal);
      if (proxy.protocol === 'https:') {
        socket = await secure(socket, {
          host: hostOf(proxy),
          trusted: this.#trusts(proxy),
          offerHttp2: false,
          cache: {},
        });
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
    const addresses = await this.#lookups.getOrInsertComputed(host, () => network.resolve(host).catch(() => []));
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

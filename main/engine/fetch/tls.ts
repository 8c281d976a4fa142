import { once } from 'node:events';
import { isIP, type Socket } from 'node:net';
import tls, { type SecureContext, type TLSSocket } from 'node:tls';

export interface Handshake {
  host: string;
  /** The user chose to accept this host's certificate whatever its faults. */
  trusted: boolean;
  offerHttp2: boolean;
  /** Holds the host's latest session, for the next handshake to resume. */
  cache: { session?: Buffer };
}

/** One for all connections: building it reads every root certificate. */
let context: SecureContext | undefined;
let hasSystemRoots = false;

export function sharedContext(): SecureContext {
  context ??= tls.createSecureContext();
  return context;
}

/**
 * Adds the system's certificates, which are slow to read and seldom needed. A new context would lose the roots that
 * Node cannot list, such as those of OpenSSL's own store.
 */
export function addSystemRoots(): void {
  if (hasSystemRoots) return;
  hasSystemRoots = true;
  for (const certificate of tls.getCACertificates('system')) sharedContext().context.addCACert(certificate);
}

export async function secure(socket: Socket, { host, trusted, offerHttp2, cache }: Handshake): Promise<TLSSocket> {
  const secured = tls.connect({
    socket,
    host,
    servername: isIP(host) ? undefined : host.replace(/\.$/, ''),
    secureContext: sharedContext(),
    rejectUnauthorized: !trusted,
    ALPNProtocols: offerHttp2 ? ['h2', 'http/1.1'] : ['http/1.1'],
    session: cache.session,
  });
  secured.on('error', () => socket.destroy());
  secured.on('session', (session) => {
    cache.session = session;
  });
  await once(secured, 'secureConnect');
  return secured;
}

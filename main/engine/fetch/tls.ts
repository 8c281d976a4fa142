import { once } from 'node:events';
import { isIP, type Socket } from 'node:net';
import tls, { type SecureContext, type TLSSocket } from 'node:tls';

export interface Handshake {
  host: string;
  /** The user chose to accept this host's certificate whatever its faults. */
  trusted: boolean;
  offerHttp2: boolean;
  session?: Buffer;
  onSession?(session: Buffer): void;
}

/** One for all connections: building it reads every root certificate. */
let context: SecureContext | undefined;
let hasSystemRoots = false;

export function sharedContext(): SecureContext {
  context ??= tls.createSecureContext();
  return context;
}

/** Adds the system's certificates, which are slow to read and seldom needed. Node lists them from 22.15 on. */
export function addSystemRoots(): void {
  const { getCACertificates } = tls as { getCACertificates?(kind: 'default' | 'system'): string[] };
  if (hasSystemRoots || !getCACertificates) return;
  hasSystemRoots = true;
  context = tls.createSecureContext({ ca: [...getCACertificates('default'), ...getCACertificates('system')] });
}

export async function secure(socket: Socket, handshake: Handshake, signal: AbortSignal): Promise<TLSSocket> {
  const { host, trusted, offerHttp2, session, onSession } = handshake;
  const secured = tls.connect({
    socket,
    host,
    servername: isIP(host) ? undefined : host.replace(/\.$/, ''),
    secureContext: sharedContext(),
    rejectUnauthorized: !trusted,
    ALPNProtocols: offerHttp2 ? ['h2', 'http/1.1'] : ['http/1.1'],
    session,
  });
  secured.on('error', () => socket.destroy());
  if (onSession) secured.on('session', onSession);
  await once(secured, 'secureConnect', { signal });
  return secured;
}

import type { Failure } from '../../../app/reasons.ts';
import type { Exchange } from './exchange.ts';

/** An open connection of either protocol. */
export interface Connection {
  /** False once it takes no more requests. */
  readonly usable: boolean;
  send(exchange: Exchange): void;
  destroy(): void;
}

/** What became of a request that a connection dropped before any answer. */
export type Dropped =
  /** The server provably never took it up. */
  | 'unsent'
  /** The connection had most likely died while it was idle. */
  | 'stale'
  /** A new connection was closed on its first request, as a server with too many does. */
  | 'turned-away'
  | 'needs-http1'
  /** The answer was not strictly valid HTTP/1. */
  | 'needs-leniency';

/** What a connection tells its pool. */
export interface ConnectionEvents {
  onFree(connection: Connection): void;
  onClosed(connection: Connection): void;
  onDropped(exchange: Exchange, how: Dropped, failure: Failure): void;
}

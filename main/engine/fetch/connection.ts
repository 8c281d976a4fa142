import type { Failure } from '../../../app/reasons.ts';
import type { Exchange } from './exchange.ts';

/** An open connection of either protocol. */
export interface Connection {
  readonly multiplexes: boolean;
  /** False once it takes no more requests. */
  readonly usable: boolean;
  /** It takes one request at a time, and has carried a whole response. */
  readonly proven?: boolean;
  send(exchange: Exchange): void;
  /** Takes no more requests, and ends after those it has. */
  close(): void;
}

/**
 * Why a connection dropped a request unanswered: the server never took it up, the connection had died while idle,
 * it was closed on its first request as by a server with too many, or the server's HTTP/2 is of no use.
 */
export type Drop = 'unsent' | 'stale' | 'turned-away' | 'needs-http1';

/** What a connection tells its pool. */
export interface ConnectionEvents {
  onFree(connection: Connection): void;
  onDropped(exchange: Exchange, drop: Drop, failure: Failure): void;
}

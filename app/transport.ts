import type { ServiceEvent } from './api.ts';
import type { RefusalCode } from './errors.ts';

/** How a call ends. Errors travel as values, because neither IPC nor JSON keeps their class. */
export type CallResult = { value?: unknown } | { error: { code: RefusalCode | 'bug'; message: string } };

/** The window's line to the service. The desktop app's preload offers it as `window.sitefold`. */
export interface Transport {
  call(method: string, args: unknown[]): Promise<CallResult>;
  onEvent(listener: (event: ServiceEvent) => void): void;
  /** Where a dropped file is. Only the desktop app can tell. */
  pathOf?(file: File): string;
}

export const CALL_CHANNEL = 'sitefold:call';
export const EVENT_CHANNEL = 'sitefold:event';

export const SOCKET_PATH = '/api';
export type SocketCall = { id: number; method: string; args: unknown[] };
export type SocketMessage = { id: number; answer: CallResult } | { event: ServiceEvent };

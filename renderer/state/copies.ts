import { useSyncExternalStore } from 'react';
import type { Copy } from '../../app/api.ts';
import { api, onConnection, onServiceEvent } from '../connection/index.ts';
import { queries, refresh } from './queries.ts';
import { recordSpeed } from './speed.ts';

export interface Library {
  /** Undefined until the service has answered. */
  copies?: Copy[];
  error?: Error;
  connected: boolean;
}

let library: Library = { connected: true };
const listeners = new Set<() => void>();
/** What arrived while the list was being asked for, and so is newer than the answer. Null is a removal. */
let overtaking: Map<string, Copy | null> | undefined;

function publish(change: Partial<Library>): void {
  library = { ...library, ...change };
  for (const listener of listeners) listener();
}

function replaced(copies: Copy[], id: string, copy: Copy | null): Copy[] {
  if (!copy) return copies.filter((other) => other.id !== id);
  return copies.some((other) => other.id === id)
    ? copies.map((other) => (other.id === id ? copy : other))
    : [copy, ...copies];
}

const findCopy = (id: string): Copy | undefined => library.copies?.find((copy) => copy.id === id);

function receive(id: string, copy: Copy | null): void {
  overtaking?.set(id, copy);
  recordSpeed(id, copy?.progress ?? null);
  // Screens poll while a copy runs; at any other change, what they show is out of date.
  if (copy && (copy.status !== 'running' || findCopy(id)?.status !== 'running')) void refresh(id);
  if (library.copies) publish({ copies: replaced(library.copies, id, copy) });
}

export async function loadCopies(): Promise<void> {
  const meanwhile = new Map<string, Copy | null>();
  overtaking = meanwhile;
  try {
    let copies = await api.listCopies();
    for (const [id, copy] of meanwhile) copies = replaced(copies, id, copy);
    publish({ copies, error: undefined });
  } catch (error) {
    publish({ error: error as Error });
  } finally {
    if (overtaking === meanwhile) overtaking = undefined;
  }
}

/** Adds a copy that a call returned, unless an event has already brought newer word of it. */
export function adopt(copy: Copy): void {
  if (!findCopy(copy.id)) receive(copy.id, copy);
}

export function followService(): void {
  onServiceEvent((event) => {
    if (event.kind === 'copy') receive(event.copy.id, event.copy);
    if (event.kind === 'removed') receive(event.id, null);
  });
  onConnection((connected) => {
    const isBack = connected && !library.connected;
    publish({ connected });
    if (isBack) void Promise.all([loadCopies(), queries.invalidateQueries()]);
  });
  void loadCopies();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Renders again only when the selected value changes. */
export const useLibrary = <T>(select: (library: Library) => T): T =>
  useSyncExternalStore(subscribe, () => select(library));

export const useCopy = (id: string): Copy | undefined => useLibrary(() => findCopy(id));

import { type MessagePort, parentPort, type Worker } from 'node:worker_threads';
import { type BirpcReturn, createBirpc } from 'birpc';
import { Refusal, type RefusalCode } from '../../app/errors.ts';
import { asRefusal } from './refusals.ts';
import { END_THREAD, type Thread } from './thread.ts';

interface Message {
  e?: unknown;
  refusal?: { code: RefusalCode; message: string };
}

/** Cloning an error drops its class and its code, so a refusal travels as data. */
function pack(message: Message): Message {
  const refusal = asRefusal(message.e);
  return refusal ? { ...message, refusal: { code: refusal.code, message: refusal.message } } : message;
}

const unpack = (message: Message): Message =>
  message.refusal ? { ...message, e: new Refusal(message.refusal.code, message.refusal.message) } : message;

function connect<Remote extends object, Local extends object>(port: MessagePort | Worker, local: Local) {
  return createBirpc<Remote, Local>(local, {
    // Ports cannot be cloned, only handed over.
    post: (message: { a?: unknown[] }) => port.postMessage(message, message.a?.filter(isPort) ?? []),
    on: (listener) => void port.on('message', (message) => message !== END_THREAD && listener(message)),
    serialize: pack,
    deserialize: unpack,
    timeout: -1,
  });
}

const isPort = (value: unknown): value is MessagePort => value instanceof globalThis.MessagePort;

/** Calls that are under way when the thread ends reject with the cause. */
export function connectToThread<Remote extends object, Local extends object>(
  thread: Thread,
  local: Local,
): BirpcReturn<Remote, Local> {
  const remote = connect<Remote, Local>(thread.worker, local);
  void thread.ended.then((crash) => remote.$close(crash));
  return remote;
}

export function connectToHost<Remote extends object, Local extends object>(local: Local): BirpcReturn<Remote, Local> {
  if (!parentPort) throw new Error('This module runs only as a worker thread');
  // Inside a worker this ends the thread alone, and between two tasks, so never inside a query.
  parentPort.on('message', (message) => message === END_THREAD && process.exit());
  return connect<Remote, Local>(parentPort, local);
}

import type { MessagePort } from 'node:worker_threads';
import type { Progress } from '../../app/progress.ts';
import type { Secrets } from '../engine/fetch/secrets.ts';
import { browserOver } from '../engine/render/bridge.ts';
import { type Run, type RunOptions, startRun } from '../engine/run.ts';
import { connectToHost } from './rpc.ts';

type RunRequest = Pick<RunOptions, 'dir' | 'job' | 'settings' | 'actions' | 'secrets' | 'attended'>;

/** What a host may ask of a run under way. */
export type Steering = Omit<Run, 'done'>;

export interface RunHost {
  progress(progress: Progress): void;
  secrets(secrets: Secrets): void;
  systemProxy(url: string): Promise<string | undefined>;
}

export type RunWorker = typeof functions;

let run: Run;
let isOver = false;

const functions = {
  start(request: RunRequest, hasSystemProxy: boolean, browserPort: MessagePort): void {
    run = startRun({
      ...request,
      systemProxy: hasSystemProxy ? (url) => host.systemProxy(url) : undefined,
      openBrowser: browserOver(browserPort),
      onProgress: (progress) => void host.progress.asEvent(progress),
      onSecrets: (secrets) => void host.secrets.asEvent(secrets),
    });
    const markOver = () => {
      isOver = true;
    };
    run.done.then(markOver, markOver);
  },
  outcome: () => run.done,
  /** False when the run ended before the request arrived, so that the host can start another. */
  async steer(method: keyof Steering, args: unknown[]): Promise<boolean> {
    if (isOver) return false;
    await Reflect.apply(run[method], run, args);
    return true;
  },
};

const host: ReturnType<typeof connectToHost<RunHost, object>> = connectToHost<RunHost, object>(functions);

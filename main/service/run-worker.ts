import type { MessagePort } from 'node:worker_threads';
import type { Action, Progress } from '../../app/progress.ts';
import type { Settings } from '../../app/project.ts';
import type { Secrets } from '../engine/fetch/secrets.ts';
import { browserOver } from '../engine/render/bridge.ts';
import { type Job, type Run, startRun } from '../engine/run.ts';
import { connectToHost } from './rpc.ts';

export interface RunRequest {
  dir: string;
  job: Job;
  settings?: Settings;
  actions?: Action[];
  secrets: Secrets;
  attended: boolean;
  hasSystemProxy: boolean;
}

export interface RunHost {
  progress(progress: Progress): void;
  secrets(secrets: Secrets): void;
  systemProxy(url: string): Promise<string | undefined>;
}

export type RunWorker = typeof functions;

let run: Run;
let isOver = false;

/** Answers false when the run ended before the request arrived, so that the host can start another. */
const whileRunning =
  <Args extends unknown[]>(steer: (...args: Args) => unknown) =>
  async (...args: Args): Promise<boolean> => {
    if (isOver) return false;
    await steer(...args);
    return true;
  };

const functions = {
  start({ hasSystemProxy, ...request }: RunRequest, browserPort: MessagePort): void {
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
  pause: whileRunning(() => run.pause()),
  resume: whileRunning(() => run.resume()),
  stop: whileRunning(() => run.stop()),
  configure: whileRunning((settings: Settings) => run.configure(settings)),
  act: whileRunning((action: Action) => run.act(action)),
  setSecrets: whileRunning((secrets: Secrets) => run.setSecrets(secrets)),
  rename: whileRunning((name: string) => run.rename(name)),
};

const host: ReturnType<typeof connectToHost<RunHost, object>> = connectToHost<RunHost, object>(functions);

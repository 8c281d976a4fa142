import { MessageChannel } from 'node:worker_threads';
import { usesNetwork } from '../../app/jobs.ts';
import type { Action, Progress, RunResult } from '../../app/progress.ts';
import type { Project, Settings } from '../../app/project.ts';
import { NO_SECRETS, type Secrets } from '../engine/fetch/secrets.ts';
import { serveBrowser } from '../engine/render/bridge.ts';
import type { Job } from '../engine/run.ts';
import { serveDemoOf } from './demo.ts';
import type { Platform } from './platform.ts';
import { connectToThread } from './rpc.ts';
import type { RunHost, RunWorker, Steering } from './run-worker.ts';
import type { SecretStore } from './secret-store.ts';
import { refuseIdleCookies, withoutOldTokens } from './setup.ts';
import { endThread, takeRunThread } from './thread.ts';

export interface RunPlan {
  dir: string;
  project: Project;
  job: Job;
  settings: Settings;
  actions?: Action[];
  /** Left out for a job that needs no network, which then neither reads nor changes what is stored. */
  secrets?: Secrets;
}

export interface RunSurroundings extends Pick<Platform, 'openBrowser' | 'systemProxy'> {
  secretStore: SecretStore;
  attended: boolean;
  onProgress(progress: Progress): void;
}

export interface HostedRun {
  /** Settles once the thread is gone and the project is free. */
  done: Promise<RunResult>;
  /** False if the run ended first. */
  steer<Method extends keyof Steering>(method: Method, ...args: Parameters<Steering[Method]>): Promise<boolean>;
}

/** Runs one job on a thread of its own, and ends the thread whatever happens. */
export async function hostRun(plan: RunPlan, around: RunSurroundings): Promise<HostedRun> {
  const { dir, project, job, actions } = plan;
  let { secrets } = plan;
  const { secretStore, attended, systemProxy } = around;
  const thread = takeRunThread();
  const { port1, port2 } = new MessageChannel();
  const closeBrowser = serveBrowser(around.openBrowser, port1);
  let closeDemo: (() => Promise<void>) | undefined;
  let secretsStored: Promise<unknown> = Promise.resolve();
  const release = () => Promise.all([endThread(thread), closeBrowser(), closeDemo?.(), secretsStored]);

  const remote = connectToThread<RunWorker, RunHost>(thread, {
    progress: around.onProgress,
    secrets(changed) {
      // Cookies that cannot be stored cost a later run its session, which is no reason to end this one.
      if (secrets) secretsStored = secretStore.refresh(plan, changed).catch(() => {});
    },
    systemProxy: async (url) => systemProxy?.(url),
  });

  let isStarted = false;
  try {
    const setup = await withoutOldTokens(plan, secretStore);
    const { settings } = setup;
    secrets = setup.secrets;
    if (secrets && usesNetwork(job)) refuseIdleCookies(settings ?? project.settings, secrets);
    if (usesNetwork(job)) closeDemo = await serveDemoOf(dir, project);
    const request = { dir, job, settings, actions, secrets: secrets ?? NO_SECRETS, attended };
    await remote.start(request, systemProxy !== undefined, port2);
    isStarted = true;
    // Only now, so that a run refused as busy leaves the secrets of the one that owns the project alone.
    if (secrets) await secretStore.save(plan, secrets, settings);
  } catch (error) {
    if (isStarted) await Promise.allSettled([remote.steer('stop', []), remote.outcome()]);
    await release();
    throw error;
  }

  return {
    done: remote.outcome().finally(release),
    steer: (method, ...args) =>
      remote.steer(method, args).catch((error) => {
        if (remote.$closed) return false;
        throw error;
      }),
  };
}

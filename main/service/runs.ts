import { isDeepStrictEqual } from 'node:util';
import pLimit, { type LimitFunction } from 'p-limit';
import { Refusal } from '../../app/errors.ts';
import type { Action, RunResult } from '../../app/progress.ts';
import { NO_SECRETS } from '../engine/fetch/secrets.ts';
import type { Job } from '../engine/run.ts';
import type { CopyStates } from './copy-states.ts';
import { type HostedRun, hostRun, needsNetwork, type RunPlan } from './hosted-run.ts';
import type { Library } from './library.ts';
import type { Platform } from './platform.ts';
import { refuseIfBusy, renameProject } from './project-access.ts';
import { closingRefusal } from './query-pool.ts';
import { asRefusal, messageOf } from './refusals.ts';
import type { SecretStore } from './secret-store.ts';
import { type Change, changeSetup } from './setup.ts';
import { startThread } from './thread.ts';

type Work = Omit<RunPlan, 'dir' | 'project'>;
type Request = Parameters<HostedRun['steer']>[0];

interface Active {
  run: Promise<HostedRun>;
  /** Settles, never rejecting, once the copy is free again. */
  over: Promise<void>;
}

const troubleOf = (error: unknown): string =>
  asRefusal(error)?.message ?? `Copying broke off unexpectedly (${messageOf(error)}). What was saved is kept.`;

/** The runs of the library's copies. Any number go at once, and each copy takes its requests in turn. */
export class Runs {
  readonly #active = new Map<string, Active>();
  readonly #turns = new Map<string, LimitFunction>();
  #isClosed = false;

  constructor(
    private readonly platform: Platform,
    private readonly library: Library,
    private readonly states: CopyStates,
    private readonly secrets: SecretStore,
  ) {}

  /** Resolves when a job that needs the network has begun, and when any other has ended. */
  start(id: string, job: Job): Promise<void> {
    return this.#inTurn(id, async () => {
      if (this.#active.has(id)) throw new Refusal('project-busy', 'This copy is running. Stop it first.');
      await (needsNetwork(job) ? this.#goOnline(id, { job }) : this.#workOffline(id, { job }));
    });
  }

  resume(id: string): Promise<void> {
    return this.#inTurn(id, async () => {
      if (!(await this.#steer(id, (run) => run.resume()))) await this.#goOnline(id, { job: { kind: 'copy' } });
    });
  }

  async pause(id: string): Promise<void> {
    await this.#steer(id, (run) => run.pause());
  }

  async stop(id: string): Promise<void> {
    const active = this.#active.get(id);
    await this.#steer(id, (run) => run.stop());
    await active?.over;
    if (active) await this.states.announce(id);
  }

  configure(id: string, change: Change): Promise<void> {
    return this.#inTurn(id, async () => {
      const copy = this.library.locate(id);
      const held = await this.secrets.load(copy, true);
      const { settings, secrets } = await changeSetup(copy, change, this.secrets);
      // Unchanged secrets are not sent, since the run's own cookies may be newer than the stored ones.
      if (!isDeepStrictEqual(held, secrets)) await this.#steer(id, (run) => run.setSecrets(secrets));
      if (await this.#steer(id, (run) => run.configure(settings))) {
        await this.secrets.save(copy, secrets, settings);
        if (change.signIn) await this.#steer(id, (run) => run.resume());
      } else if (change.signIn) {
        await this.#goOnline(id, { job: { kind: 'copy' }, settings, secrets, actions: [{ kind: 'retry-all' }] });
      } else {
        const { counts } = await this.states.view(this.library.entry(id));
        await this.#apply(id, { settings, secrets }, counts.waiting);
      }
    });
  }

  act(id: string, action: Action): Promise<void> {
    return this.#inTurn(id, async () => {
      if (await this.#steer(id, (run) => run.act(action))) return;
      const asksForMore = action.kind !== 'skip' && action.kind !== 'dismiss';
      await this.#apply(id, { actions: [action] }, asksForMore ? 0 : Number.POSITIVE_INFINITY);
    });
  }

  rename(id: string, name: string): Promise<void> {
    return this.#inTurn(id, async () => {
      const { dir } = this.library.locate(id);
      if (!(await this.#steer(id, (run) => run.rename(name)))) renameProject(dir, name);
      this.library.put({ id, folder: dir, name });
    });
  }

  forgetSecrets(id: string): Promise<void> {
    return this.#inTurn(id, async () => {
      const copy = this.library.locate(id);
      if (!(await this.#steer(id, (run) => run.setSecrets(NO_SECRETS)))) refuseIfBusy(copy.dir);
      await this.secrets.forget(copy);
    });
  }

  /** Stops the copy, and lets nothing start it before `work` is done. */
  whileStopped(id: string, work: () => Promise<void>): Promise<void> {
    return this.#inTurn(id, () => this.stop(id).then(work));
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.allSettled([...this.#active.keys()].map((id) => this.stop(id)));
  }

  async #inTurn(id: string, work: () => Promise<void>): Promise<void> {
    this.library.entry(id);
    const inTurn = this.#turns.get(id) ?? pLimit(1);
    this.#turns.set(id, inTurn);
    await inTurn(() => work().finally(() => this.states.announce(id)));
  }

  /** False if the copy is not running, or no longer is. */
  async #steer(id: string, request: Request): Promise<boolean> {
    const active = this.#active.get(id);
    const run = await active?.run.catch(() => undefined);
    if (await run?.steer(request)) return true;
    await active?.over;
    return false;
  }

  /** Applies a change with no network, then goes on copying if that leaves more than `waiting` to fetch. */
  async #apply(id: string, work: Omit<Work, 'job'>, waiting: number): Promise<void> {
    const { counts } = await this.#workOffline(id, { ...work, job: { kind: 'apply' } });
    if (counts.waiting > waiting && !this.#isClosed) await this.#goOnline(id, { job: { kind: 'copy' } });
  }

  async #workOffline(id: string, work: Work): Promise<RunResult> {
    const { run, over } = this.#launch(id, work);
    await over;
    return (await run).done;
  }

  async #goOnline(id: string, work: Work): Promise<void> {
    const secrets = work.secrets ?? (await this.secrets.load(this.library.locate(id)));
    const { run, over } = this.#launch(id, { ...work, secrets });
    void over.then(() => this.states.announce(id, true));
    await run.catch((error) => over.then(() => Promise.reject(error)));
  }

  #launch(id: string, work: Work): Active {
    if (this.#isClosed) throw closingRefusal();
    const plan = { ...this.library.locate(id), ...work };
    this.states.began(id, !needsNetwork(work.job));
    const run = hostRun(startThread('run-worker'), plan, {
      secretStore: this.secrets,
      attended: true,
      openBrowser: this.platform.openBrowser,
      systemProxy: this.platform.systemProxy,
      onProgress: (progress) => this.states.progressed(id, progress),
    });
    // A refusal to start goes to the caller. A later fault has nobody waiting for it, so it stays on the copy.
    const trouble = run.then(
      ({ done }) => done.then(() => undefined, troubleOf),
      () => undefined,
    );
    const over = trouble.then((message) => {
      this.#active.delete(id);
      this.states.ended(id, message);
    });
    const active = { run, over };
    this.#active.set(id, active);
    return active;
  }
}

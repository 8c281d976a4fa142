import { isDeepStrictEqual } from 'node:util';
import pLimit, { type LimitFunction } from 'p-limit';
import { Refusal } from '../../app/errors.ts';
import { usesNetwork } from '../../app/jobs.ts';
import type { Action } from '../../app/progress.ts';
import { editedSettings, type RuleEdit } from '../../app/rule-edits.ts';
import { NO_SECRETS } from '../engine/fetch/secrets.ts';
import type { CopyStates } from './copy-states.ts';
import { type HostedRun, hostRun, type RunPlan } from './hosted-run.ts';
import type { Library } from './library.ts';
import type { Amendments, Job, Plans } from './operations/plans.ts';
import type { Platform } from './platform.ts';
import { renameProject } from './project-access.ts';
import { closingRefusal } from './query-pool.ts';
import { asRefusal, messageOf } from './refusals.ts';
import type { Steering } from './run-worker.ts';
import type { SecretStore } from './secret-store.ts';
import type { Change } from './setup.ts';

interface Active {
  run: Promise<HostedRun>;
  /** Settles, never rejecting, once the copy is free again. */
  over: Promise<void>;
}

const COPY: Job = { kind: 'copy' };
const ERRAND: Job = { kind: 'errand' };
const APPLY: Job = { kind: 'apply' };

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
    private readonly plans: Plans,
  ) {}

  /** Resolves when a job that needs the network has begun, and when any other has ended. */
  start(id: string, work: Job | RunPlan): Promise<void> {
    return this.#inTurn(id, async () => {
      if (this.#active.has(id)) throw new Refusal('project-busy', 'This copy is running. Stop it first.');
      await this.#run(id, 'job' in work ? work : await this.#plan(id, work));
    });
  }

  resume(id: string): Promise<void> {
    return this.#inTurn(id, async () => {
      if (!(await this.#steer(id, 'resume'))) await this.#run(id, await this.#plan(id, COPY));
    });
  }

  async whenOver(id: string): Promise<void> {
    await this.#active.get(id)?.over;
  }

  async pause(id: string): Promise<void> {
    await this.#steer(id, 'pause');
  }

  async stop(id: string): Promise<void> {
    const active = this.#active.get(id);
    await this.#steer(id, 'stop');
    await active?.over;
    if (active) await this.states.announce(id);
  }

  configure(id: string, change: Change): Promise<void> {
    return this.#inTurn(id, () => this.#configure(id, change));
  }

  /** The settings are read in the copy's turn, so an edit builds on those before it. */
  editRules(id: string, edit: RuleEdit): Promise<void> {
    return this.#inTurn(id, async () => {
      const settings = editedSettings(this.library.locate(id).project.settings, edit);
      await this.#configure(id, { settings, names: 'label' });
    });
  }

  act(id: string, action: Action): Promise<void> {
    return this.#inTurn(id, async () => {
      if (await this.#steer(id, 'act', action)) return;
      const asksForMore = action.kind !== 'skip' && action.kind !== 'dismiss';
      await this.#run(id, await this.#plan(id, asksForMore ? ERRAND : APPLY, { actions: [action] }));
    });
  }

  rename(id: string, name: string): Promise<void> {
    return this.#inTurn(id, async () => {
      const { dir } = this.library.locate(id);
      if (!(await this.#steer(id, 'rename', name))) renameProject(dir, name);
      this.library.put({ id, folder: dir, name });
    });
  }

  forgetSecrets(id: string): Promise<void> {
    return this.#inTurn(id, async () => {
      const copy = this.library.locate(id);
      await ((await this.#steer(id, 'setSecrets', NO_SECRETS))
        ? this.secrets.forget(copy)
        : this.plans.logout(copy.dir));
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
  async #steer<Method extends keyof Steering>(
    id: string,
    method: Method,
    ...args: Parameters<Steering[Method]>
  ): Promise<boolean> {
    const active = this.#active.get(id);
    const run = await active?.run.catch(() => undefined);
    if (await run?.steer(method, ...args)) return true;
    await active?.over;
    return false;
  }

  #plan(id: string, job: Job, amendments?: Amendments): Promise<RunPlan> {
    return this.plans.job(this.library.locate(id).dir, job, amendments);
  }

  async #configure(id: string, change: Change): Promise<void> {
    const held = await this.secrets.load(this.library.locate(id), true);
    const goesOnline = change.signIn !== undefined || change.settings.startUrls !== undefined;
    const plan = await this.#plan(id, goesOnline ? COPY : APPLY, { change });
    const { settings, secrets, actions = [] } = plan;
    // Unchanged secrets are not sent, since the run's own cookies may be newer than the stored ones.
    if (secrets && !isDeepStrictEqual(held, secrets)) await this.#steer(id, 'setSecrets', secrets);
    if (await this.#steer(id, 'configure', settings)) {
      if (secrets) await this.secrets.save(plan, secrets, settings);
      for (const action of actions) await this.#steer(id, 'act', action);
      if (change.signIn) await this.#steer(id, 'resume');
    } else if (goesOnline) await this.#run(id, plan);
    else await this.#apply(id, plan);
  }

  /** Applies a change with no network, then fetches what it lets in. A copy that was stopped stays so. */
  async #apply(id: string, plan: RunPlan): Promise<void> {
    const wasStopped = (await this.states.view(this.library.entry(id))).counts.waiting > 0;
    const { counts } = await (await this.#run(id, plan)).done;
    if (counts.waiting > 0 && !wasStopped && !this.#isClosed) await this.#run(id, await this.#plan(id, COPY));
  }

  async #run(id: string, plan: RunPlan): Promise<HostedRun> {
    if (this.#isClosed) throw closingRefusal();
    const isOffline = !usesNetwork(plan.job);
    this.states.began(id, isOffline);
    const run = hostRun(plan, {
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
    this.#active.set(id, { run, over });
    if (isOffline) await over.then(async () => (await run).done);
    else void over.then(() => this.states.announce(id, true));
    return run.catch((error) => over.then(() => Promise.reject(error)));
  }
}

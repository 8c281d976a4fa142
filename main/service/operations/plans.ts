import { startCandidates } from '../../../app/addresses.ts';
import { Refusal } from '../../../app/errors.ts';
import type { ArchiveFacts } from '../../../app/imports.ts';
import { usesNetwork } from '../../../app/jobs.ts';
import { commandLine } from '../../../app/options.ts';
import type { Action } from '../../../app/progress.ts';
import type { Project, Settings } from '../../../app/project.ts';
import { isWithin } from '../../engine/disk.ts';
import { NO_SECRETS, takeSecrets } from '../../engine/fetch/secrets.ts';
import { createProject, isProject, readProject, writeProject } from '../../engine/project.ts';
import type { Job } from '../../engine/run.ts';
import { Store } from '../../engine/store/store.ts';
import { DEMO_NAME, demoSettings, isDemo, markAsDemo } from '../demo.ts';
import type { RunPlan } from '../hosted-run.ts';
import { readStore, refuseIfBusy, renameProject, whileLocked } from '../project-access.ts';
import type { SecretStore } from '../secret-store.ts';
import { type Change, changeSetup, firstAddress, setUp } from '../setup.ts';

export type { Job };

/** What is asked of a copy along with a job. */
export interface Amendments {
  change?: Change;
  actions?: Action[];
  name?: string;
}

const NO_CHANGE: Change = { settings: {}, names: 'flag' };

export const startingAt = (startUrls: string[], change: Change): Change => ({
  ...change,
  settings: { ...change.settings, startUrls },
});

/** The same addresses in any order, with or without their scheme. */
function startsAlike(a: Settings, b: Settings): boolean {
  const spelled = ({ startUrls }: Settings): string =>
    [...new Set(startUrls.map((url) => startCandidates(url)[0]?.replace(/^https?:/, '')))].sort().join(' ');
  return spelled(a) === spelled(b);
}

/** Whether a change may hold secrets, or alters who may see them. */
function touchesSecrets({ headers, cookiesFile, signIn, settings }: Change): boolean {
  const { startUrls, sitemapUrls, proxy, trustedHosts } = settings;
  return [headers, cookiesFile, signIn, startUrls, sitemapUrls, proxy, trustedHosts].some((it) => it !== undefined);
}

/** The operations that change a copy. Each checks what is asked and returns a plan, which a host runs with `hostRun`. */
export class Plans {
  constructor(private readonly secretStore: SecretStore) {}

  /** Any job on a copy that exists: resume, update, repair, undo, prune, or only applying `amendments`. */
  async job(dir: string, job: Job, { change = NO_CHANGE, actions = [], name }: Amendments = {}): Promise<RunPlan> {
    const project = readProject(dir);
    // Stored secrets are otherwise left unread, since only the host that stored them may be able to.
    const setup =
      usesNetwork(job) || touchesSecrets(change)
        ? await changeSetup({ dir, project }, change, this.secretStore)
        : { settings: (await setUp(change, project.settings)).settings };
    if (name) renameProject(dir, name);
    // A new sign-in is given for the sake of the pages that came or failed without it.
    const retries = change.signIn || change.cookiesFile || change.headers?.length;
    return { dir, project, job, ...setup, actions: retries ? [...actions, { kind: 'signed-in' }] : actions };
  }

  /** A copy in a new or empty folder. */
  async create(dir: string, change: Change, name?: string): Promise<RunPlan> {
    const setup = await setUp(change);
    return { dir, project: createProject(dir, setup.settings, name), job: { kind: 'copy' }, ...setup };
  }

  /** Creates a copy, or goes on with the one of the same addresses that the folder holds. */
  async copy(dir: string, change: Change, name?: string): Promise<RunPlan> {
    if (!isProject(dir)) return this.create(dir, change, name);
    const { settings } = await setUp(change);
    const old = readProject(dir);
    const oldSettings = takeSecrets(old.settings, NO_SECRETS).settings;
    const isSame = startsAlike(oldSettings, settings);
    const { saved, waiting, failure } = await readStore(dir, (store) => ({
      ...store.ledger.counts(),
      failure: store.meta.get('outcome')?.failure,
    }));
    if (saved === 0 && !(isSame && waiting > 0 && !failure)) {
      return this.#startOver(dir, old, { ...old, name: name ?? old.name, settings }, change);
    }
    if (isSame) return this.job(dir, { kind: 'copy' }, { change, name });
    throw new Refusal(
      'folder-not-empty',
      `${dir} holds a copy of ${firstAddress(oldSettings)}, made from other addresses. Choose another folder, or continue that copy with: ${commandLine(['resume', dir])}`,
    );
  }

  /** A copy made from an archive, with its settings and those that `change` adds. A stopped import goes on. */
  async import(
    dir: string,
    { kind, path, settings, unmatched, name: own }: ArchiveFacts,
    change = NO_CHANGE,
    name = own,
  ): Promise<RunPlan> {
    const begun = isProject(dir) ? await readStore(dir, (store) => store.meta.get('import')) : undefined;
    if (begun?.open && begun.path === path) return this.job(dir, { kind: 'copy' }, { change });
    if (kind === 'httrack' && isWithin(path, dir))
      throw new Refusal(
        'bad-input',
        `${dir} is inside ${path}, which an import leaves as it is. Choose another folder.`,
      );
    const added = (['filters', 'stripQuery'] as const).map((list) => [
      list,
      [...(settings[list] ?? []), ...(change.settings[list] ?? [])],
    ]);
    const setup = await setUp({
      ...change,
      settings: { ...settings, ...change.settings, ...Object.fromEntries(added) },
    });
    const project = createProject(dir, setup.settings, name, {
      import: { kind, path, unmatched, open: true, round: 1, damage: [] },
    });
    return { dir, project, job: { kind: 'copy' }, ...setup };
  }

  async demo(dir: string): Promise<RunPlan> {
    if (isProject(dir) && isDemo(dir)) return this.job(dir, { kind: 'copy' });
    const plan = await this.create(dir, { ...NO_CHANGE, settings: await demoSettings() }, DEMO_NAME);
    markAsDemo(dir);
    return plan;
  }

  /** Forgets a copy's secrets. False if the copy itself is gone, and only they were left. */
  async logout(dir: string): Promise<boolean> {
    if (!isProject(dir) && (await this.secretStore.remove(dir))) return false;
    const project = readProject(dir);
    // A running copy holds the secrets in memory, and would store them again.
    refuseIfBusy(dir);
    await this.secretStore.forget({ dir, project });
    return true;
  }

  /** A try that saved nothing is forgotten, options and all. Only what signs the user in carries over. */
  async #startOver(dir: string, old: Project, project: Project, change: Change): Promise<RunPlan> {
    const held = await this.secretStore.load({ dir, project: old }, true);
    const signedIn = held.signIn ? { ...NO_SECRETS, cookies: held.cookies, signIn: held.signIn } : NO_SECRETS;
    const { secrets } = await setUp(change, undefined, signedIn);
    whileLocked(dir, () => {
      Store.create(dir);
      writeProject(dir, project);
    });
    return { dir, project, job: { kind: 'copy' }, settings: project.settings, secrets };
  }
}

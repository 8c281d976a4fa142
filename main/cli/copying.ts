import { readFileSync } from 'node:fs';
import { startCandidates } from '../../app/addresses.ts';
import { Refusal } from '../../app/errors.ts';
import type { Project, Settings } from '../../app/project.ts';
import { hasCredentials, NO_SECRETS, takeSecrets } from '../engine/fetch/secrets.ts';
import { createProject, isProject, readProject, writeProject } from '../engine/project.ts';
import type { Job } from '../engine/run.ts';
import { Store } from '../engine/store/store.ts';
import { DEMO_NAME, demoSettings, isDemo, markAsDemo } from '../service/demo.ts';
import { needsNetwork, type RunPlan } from '../service/hosted-run.ts';
import type { Located } from '../service/library.ts';
import { readStore, renameProject, whileLocked } from '../service/project-access.ts';
import { naming } from '../service/refusals.ts';
import { type Change, changeSetup, firstAddress, type Setup, setUp } from '../service/setup.ts';
import { commandOn } from './advice.ts';
import { runAndSumUp, secretStore, type TakeThread } from './run-job.ts';
import type { ExtraOptions } from './setting-options.ts';

export type CopyOptions = ExtraOptions & { out: string; urlList?: string };

/** The same addresses in any order, with or without their scheme. */
function startsAlike(a: Settings, b: Settings): boolean {
  const spelled = ({ startUrls }: Settings): string =>
    [...new Set(startUrls.map((url) => startCandidates(url)[0]?.replace(/^https?:/, '')))].sort().join(' ');
  return spelled(a) === spelled(b);
}

export async function planContinuing(dir: string, job: Job, change: Change, { name }: ExtraOptions): Promise<RunPlan> {
  const project = readProject(dir);
  const { settings, secrets } = needsNetwork(job)
    ? await changeSetup({ dir, project }, change, secretStore)
    : await offlineSetup({ dir, project }, change);
  if (name) renameProject(dir, name);
  return { dir, project, job, settings, secrets };
}

/** Stored secrets are left unread, unless the change touches them or who may see them. */
async function offlineSetup(copy: Located, change: Change): Promise<Pick<RunPlan, 'settings' | 'secrets'>> {
  const touchesSecrets = [change.headers, change.cookiesFile, change.settings.proxy, change.settings.trustedHosts];
  if (touchesSecrets.some((given) => given !== undefined)) return changeSetup(copy, change, secretStore);
  const { settings, secrets } = await setUp(change, copy.project.settings);
  return hasCredentials(secrets) ? changeSetup(copy, change, secretStore) : { settings };
}

/** A try that saved nothing is forgotten, options and all. Only what signs the user in carries over. */
async function startOver(dir: string, old: Project, change: Change, fresh: Setup, name = old.name): Promise<RunPlan> {
  const held = await secretStore.load({ dir, project: old }, true);
  const signedIn = held.signIn ? { ...NO_SECRETS, cookies: held.cookies, signIn: held.signIn } : NO_SECRETS;
  const { secrets } = await setUp(change, undefined, signedIn);
  const project = { ...old, name, settings: fresh.settings };
  whileLocked(dir, () => {
    Store.create(dir);
    writeProject(dir, project);
  });
  return { dir, project, job: { kind: 'copy' }, secrets };
}

export async function planCopy(change: Change, options: CopyOptions): Promise<RunPlan> {
  const { out: dir, name } = options;
  const fresh = await setUp(change);
  if (!isProject(dir)) {
    return { dir, project: createProject(dir, fresh.settings, name), job: { kind: 'copy' }, secrets: fresh.secrets };
  }
  const old = readProject(dir);
  const oldSettings = takeSecrets(old.settings, NO_SECRETS).settings;
  const isSame = startsAlike(oldSettings, fresh.settings);
  const { saved, waiting, failure } = await readStore(dir, (store) => ({
    ...store.counts(),
    failure: store.meta('outcome')?.failure,
  }));
  if (saved === 0 && !(isSame && waiting > 0 && !failure)) return startOver(dir, old, change, fresh, name);
  if (!isSame) {
    throw new Refusal(
      'folder-not-empty',
      `${dir} holds a copy of ${firstAddress(oldSettings)}, made from other addresses. Choose another folder, or continue that copy with: ${commandOn(dir, 'resume')}`,
    );
  }
  return planContinuing(dir, { kind: 'copy' }, change, options);
}

export const startingAt = (startUrls: string[], change: Change): Change => ({
  ...change,
  settings: { ...change.settings, startUrls },
});

async function listedUrls(file: string): Promise<string[]> {
  const { readUrlList } = await import('../engine/fetch/url-list.ts');
  return naming('--url-list', () => readUrlList(readFileSync(file)));
}

export async function copy(
  urls: string[],
  change: Change,
  options: CopyOptions,
  takeThread: TakeThread,
): Promise<number> {
  const { urlList } = options;
  const startUrls = urlList === undefined ? urls : [...urls, ...(await listedUrls(urlList))];
  if (startUrls.length === 0) {
    throw new Refusal(
      'bad-input',
      urlList ? `--url-list: ${urlList} holds no address` : 'Give an address to copy, or --url-list.',
    );
  }
  return runAndSumUp(await planCopy(startingAt(startUrls, change), options), options.json, takeThread);
}

export async function resume(
  dir: string,
  change: Change,
  options: ExtraOptions & { retry?: boolean; offline?: boolean },
  takeThread: TakeThread,
): Promise<number> {
  const plan = await planContinuing(dir, { kind: options.offline ? 'apply' : 'copy' }, change, options);
  // New cookies or headers are given for the sake of the pages that failed without them.
  const retries = options.retry || change.cookiesFile || change.headers?.length;
  return runAndSumUp({ ...plan, actions: retries ? [{ kind: 'retry-all' }] : [] }, options.json, takeThread);
}

export async function update(
  dir: string,
  change: Change,
  options: ExtraOptions & { force?: boolean },
  takeThread: TakeThread,
): Promise<number> {
  const plan = await planContinuing(dir, { kind: 'update', force: options.force }, change, options);
  return runAndSumUp(plan, options.json, takeThread);
}

export async function demo({ out, json }: ExtraOptions & { out?: string }, takeThread: TakeThread): Promise<number> {
  const dir = out ?? (await import('../service/folders.ts')).freeFolder(process.cwd(), 'sitefold-demo');
  if (!isProject(dir) || !isDemo(dir)) {
    createProject(dir, (await setUp({ settings: await demoSettings(), names: 'flag' })).settings, DEMO_NAME);
    markAsDemo(dir);
  }
  const plan = await planContinuing(dir, { kind: 'copy' }, { settings: {}, names: 'flag' }, {});
  return runAndSumUp(plan, json, takeThread);
}

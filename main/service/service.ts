import { existsSync } from 'node:fs';
import type { Api, Copy, SecretsInput, ServiceEvent } from '../../app/api.ts';
import { Refusal } from '../../app/errors.ts';
import type { LedgerPage, LedgerQuery, LedgerTab } from '../../app/ledger.ts';
import type { Settings, SettingsInput } from '../../app/project.ts';
import { version } from '../../package.json';
import { privatePath, readProject } from '../engine/project.ts';
import { AutoUpdates } from './auto-updates.ts';
import { CopyStates } from './copy-states.ts';
import { deleteForGood, moveToBin } from './deleting.ts';
import { DEMO_NAME } from './demo.ts';
import { fullPath, planFolder, usableFolder } from './folders.ts';
import type { RunPlan } from './hosted-run.ts';
import { existingFolder, Library } from './library.ts';
import { Plans } from './operations/plans.ts';
import type { Platform } from './platform.ts';
import { QueryPool } from './query-pool.ts';
import { Reading } from './reading.ts';
import { Runs } from './runs.ts';
import { SecretStore } from './secret-store.ts';
import { type Change, type Setup, setUp, signInRoute } from './setup.ts';
import { SignIns } from './sign-ins.ts';
import { coolDown, warmUp } from './thread.ts';

export interface Service {
  api: Api;
  subscribe(listener: (event: ServiceEvent) => void): () => void;
  /** Stops every run cleanly. */
  close(): Promise<void>;
}

export function createService(platform: Platform): Service {
  const listeners = new Set<(event: ServiceEvent) => void>();
  const emit = (event: ServiceEvent): void => {
    for (const passed of autoUpdates.filter(event)) for (const listener of listeners) listener(passed);
  };
  const library = new Library(platform.conf);
  const secretStore = new SecretStore(platform.cipher);
  const pool = new QueryPool(platform.systemProxy);
  const states = new CopyStates(library, pool, secretStore, emit);
  const plans = new Plans(secretStore);
  const runs = new Runs(platform, library, states, secretStore, plans);
  const reading = new Reading(library, pool, emit);
  const autoUpdates: AutoUpdates = new AutoUpdates(library, states, runs);
  const signIns = new SignIns(platform.openBrowser);

  const dirOf = (id: string): string => library.locate(id).dir;

  async function changeOf(settings: Partial<SettingsInput>, secrets: SecretsInput = {}): Promise<Change> {
    const signIn = secrets.signIn ? await signIns.finish(secrets.signIn) : undefined;
    return { settings, headers: secrets.headers, cookiesFile: secrets.cookiesFile, signIn, names: 'label' };
  }

  async function draftOf(id: string, change: Partial<SettingsInput> = {}): Promise<[dir: string, Settings]> {
    const { dir, project } = library.locate(id);
    return [dir, (await setUp(await changeOf(change), project.settings)).settings];
  }

  /** Of a copy in the library, or of one that the wizard is planning. */
  async function setupOf(copy: string | SettingsInput): Promise<Setup> {
    if (typeof copy !== 'string') return setUp(await changeOf(copy));
    const located = library.locate(copy);
    return { settings: located.project.settings, secrets: await secretStore.load(located, true) };
  }

  async function addCopy(plan: RunPlan): Promise<Copy> {
    const entry = library.put({ id: plan.project.id, folder: plan.dir, name: plan.project.name });
    await runs.start(entry.id, plan);
    return states.view(entry);
  }

  async function deleteFilesOf(id: string, forGood = false): Promise<void> {
    const { folder } = library.entry(id);
    // The copy is not there any more, and whatever is there now is not its to delete.
    if (!existsSync(privatePath(folder)) || readProject(folder).id !== id) return;
    await pool.retireIdle();
    const files = await pool.task((queries) => queries.findOwnFiles(folder));
    await (platform.trash && !forGood ? moveToBin(files, platform.trash) : deleteForGood(files));
  }

  const api: Api = {
    environment: async () => ({
      host: platform.host,
      version,
      hasDialogs: platform.dialogs !== undefined,
      preferences: library.preferences(),
    }),
    setPreferences: async ({ libraryFolder, ...others }) =>
      library.setPreferences(
        libraryFolder === undefined ? others : { ...others, libraryFolder: usableFolder(libraryFolder) },
      ),
    chooseFolder: async (startIn) =>
      platform.dialogs?.chooseFolder(startIn || library.preferences().libraryFolder) ?? null,
    chooseFile: async () => platform.dialogs?.chooseFile() ?? null,
    chooseSavePath: async (suggested) => platform.dialogs?.chooseSavePath(suggested) ?? null,
    async openExternal(url) {
      const address = URL.parse(url);
      if (!address || !/^https?:$/.test(address.protocol))
        throw new Refusal('bad-input', 'Only web addresses can be opened.');
      await platform.openExternal(address.href);
    },

    listCopies: async () => Promise.all(library.entries().map((entry) => states.view(entry))),
    async openFolder(folder) {
      const entry = library.adopt(fullPath(folder));
      await states.announce(entry.id);
      return states.view(entry);
    },
    removeCopy: (id, deleteFiles, forGood) =>
      runs.whileStopped(id, async () => {
        await reading.release(id);
        if (deleteFiles) await deleteFilesOf(id, forGood);
        await secretStore.remove(library.entry(id).folder, id);
        library.remove(id);
        emit({ kind: 'removed', id });
      }),
    showInFolder: async (id) => platform.showInFolder(existingFolder(library.entry(id))),

    checkAddress(...asked) {
      // A copy is likely to follow.
      warmUp();
      return pool.probe(async (queries) => queries.checkAddress(await setUp(await changeOf(...asked))));
    },
    outlineSite: (...asked) =>
      pool.probe(async (queries) => queries.outlineSite(await setUp(await changeOf(...asked)))),
    planFolder: async (name, folder) => planFolder(library.preferences().libraryFolder, name, folder),
    async createCopy(name, folder, settings, secrets) {
      const change = await changeOf(settings, secrets);
      const copy = await addCopy(await plans.create(fullPath(folder), change, name.trim() || undefined));
      if (secrets?.signIn) await signIns.drop(secrets.signIn);
      return copy;
    },
    findArchive: async (path) => pool.task((queries) => queries.findArchive(fullPath(path))),
    async importArchive(path, name, folder) {
      const archive = await pool.task((queries) => queries.describeArchive(fullPath(path)));
      return addCopy(await plans.import(fullPath(folder), archive, undefined, name || undefined));
    },
    createDemo: async () =>
      addCopy(await plans.demo(planFolder(library.preferences().libraryFolder, DEMO_NAME).folder)),

    signIn: async (url, copy) => signIns.begin(url, copy ? signInRoute(await setupOf(copy)) : undefined),
    async finishSignIn(ticket, id) {
      await (id === undefined ? signIns.finish(ticket) : api.configure(id, {}, { signIn: ticket }));
    },
    cancelSignIn: (ticket) => signIns.drop(ticket),
    forgetSignIn: (id) => runs.forgetSecrets(id),

    getSettings: async (id) => library.locate(id).project.settings,
    async configure(id, change, secrets) {
      await runs.configure(id, await changeOf(change, secrets));
      if (secrets?.signIn) await signIns.drop(secrets.signIn);
    },
    editRules: (id, edit) => runs.editRules(id, edit),
    async rename(id, name) {
      if (!name) throw new Refusal('bad-input', 'A copy needs a name.');
      await runs.rename(id, name);
    },
    schedule: (id, every) => autoUpdates.set(id, every),
    async markLookedAt(id) {
      library.amend(id, { lookedAt: Date.now() });
      await states.announce(id);
    },
    pause: (id) => runs.pause(id),
    resume: (id) => runs.resume(id),
    stop: (id) => runs.stop(id),
    update: (id, force) => runs.start(id, { kind: 'update', force }),
    undo: (id) => runs.start(id, { kind: 'undo' }),
    redo: (id) => runs.start(id, { kind: 'redo' }),
    async accept(id, urls) {
      const ids = urls && (await pool.brief((queries) => queries.findIds(dirOf(id), urls, 'saved')));
      const damaged = ids ? await pool.brief((queries) => queries.editedWithoutOriginal(dirOf(id), ids)) : [];
      if (damaged.length > 0) await runs.start(id, { kind: 'repair', damaged }).then(() => runs.whenOver(id));
      await runs.start(id, { kind: 'accept', ids });
    },
    restore: (id, to) => runs.start(id, { kind: 'restore', ...to }),
    forget: (id, run) => runs.start(id, { kind: 'forget', run }),
    forgettable: (id, run) => pool.brief((queries) => queries.forgettable(dirOf(id), String(run))),
    history: (id) => pool.brief((queries) => queries.runs(dirOf(id))),
    versions: (id, url) =>
      pool.brief(async (queries) =>
        queries.versions(dirOf(id), (await queries.findIds(dirOf(id), [url], 'known'))[0] as number),
      ),
    prune: (id) => runs.start(id, { kind: 'prune' }),
    act: (id, action) => runs.act(id, action),
    async keep(id, url) {
      const ids = await pool.brief((queries) => queries.findIds(dirOf(id), [url], 'rejected'));
      await runs.act(id, { kind: 'keep-anyway', ids });
    },
    verify: async (id) => (await reading.verify(id)).verification,
    repair: async (id) => runs.start(id, (await reading.verify(id)).repair),

    ledger: <Tab extends LedgerTab>(id: string, query: LedgerQuery<Tab>) =>
      pool.brief((queries) => queries.ledger(dirOf(id), query)) as Promise<LedgerPage<Tab>>,
    // A native dialog has asked before naming a file that exists. A typed path has not.
    saveCsv: (id, tab, path) =>
      pool.task((queries) => queries.saveCsv(dirOf(id), tab, fullPath(path), platform.dialogs !== undefined)),
    decisions: (id) => pool.brief((queries) => queries.decisions(dirOf(id))),
    sitemaps: (id) => pool.brief((queries) => queries.sitemaps(dirOf(id))),
    queryKeys: (id) => pool.brief((queries) => queries.queryKeys(dirOf(id))),
    previewRules: (id, change) => pool.brief(async (queries) => queries.previewRules(...(await draftOf(id, change)))),
    trace: (id, url, change) => pool.brief(async (queries) => queries.trace(...(await draftOf(id, change)), url)),
    screenshots: (id, pageId) => pool.brief((queries) => queries.screenshots(dirOf(id), pageId)),
    diff: (id, addressId) => pool.brief((queries) => queries.versionPair(dirOf(id), addressId)),

    readerUrl: (id, path) => reading.readerUrl(id, path),
    search: async (id, words, limit) => reading.search(id, words, limit),
    exportCopy: async (id, format, path, page) => reading.exportCopy(id, format, fullPath(path), page),
    cancelExport: async (id) => reading.cancelExport(id),
  };

  return {
    api,
    subscribe(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
    async close() {
      autoUpdates.close();
      await Promise.all([runs.close(), reading.close(), signIns.close(), coolDown()]);
      states.close();
      await pool.close();
    },
  };
}

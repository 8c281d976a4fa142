import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { settingsSchema } from '../../app/project.ts';
import { NO_SECRETS } from '../../main/engine/fetch/secrets.ts';
import { createProject, readProject } from '../../main/engine/project.ts';
import { startRun } from '../../main/engine/run.ts';
import { Store } from '../../main/engine/store/store.ts';
import { tempDir } from './site.ts';

/** Every file of a copy by its path, as text, without Sitefold's own folder. */
export function filesOf(dir) {
  const entries = readdirSync(dir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = entries.map((entry) => relative(dir, join(entry.parentPath, entry.name)).replaceAll('\\', '/'));
  const copied = paths.filter((path) => !path.startsWith('.sitefold/')).sort();
  return Object.fromEntries(copied.map((path) => [path, readFileSync(join(dir, path), 'latin1')]));
}

/** A project to run jobs on in this process. `start` is a site from `serve`, an address or a list of them. */
export function project(start, settings = {}) {
  const dir = join(tempDir(), 'copy');
  const startUrls = [start].flat().map((each) => (typeof each === 'string' ? each : each.url()));
  createProject(dir, settingsSchema.parse({ startUrls, ...settings }));
  const query = (read) => {
    const store = Store.read(dir);
    try {
      return read(store);
    } finally {
      store.close();
    }
  };
  const copy = {
    dir,
    outcome: undefined,
    /** Starts a job. `change` alters the saved settings. */
    start: (job = { kind: 'copy' }, change = {}, options = {}) =>
      startRun({
        dir,
        job,
        settings: settingsSchema.parse({ ...readProject(dir).settings, ...change }),
        secrets: NO_SECRETS,
        attended: false,
        scanThreads: 0,
        onProgress() {},
        onSecrets() {},
        ...options,
      }),
    async run(...args) {
      copy.outcome = await copy.start(...args).done;
      return copy.outcome;
    },
    settings: () => readProject(dir).settings,
    query,
    row: (url) => query((store) => store.addresses.exact(store.ledger.appliedKeys().keyOf(url), url)),
    /** The text of the file that answers for an address. */
    text(url) {
      const path = query((store) => store.addresses.destination(copy.row(url)).path);
      return path === null ? undefined : readFileSync(join(dir, path), 'utf8');
    },
    files: () => filesOf(dir),
  };
  return copy;
}

/** Copies a site, and returns its project. */
export async function copy(start, settings = {}, options = {}) {
  const made = project(start, settings);
  await made.run({ kind: 'copy' }, {}, options);
  return made;
}

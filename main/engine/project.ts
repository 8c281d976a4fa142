import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { Refusal } from '../../app/errors.ts';
import { type Project, projectSchema, type Settings } from '../../app/project.ts';
import { makeFolder, moveFile } from './disk.ts';
import { explainFault } from './store/faults.ts';
import { lockProject } from './store/lock.ts';
import { PRIVATE_FOLDER, privatePath } from './store/private-path.ts';
import type { Meta } from './store/rows.ts';
import { FORMAT_VERSION } from './store/schema.ts';
import { Store, tooNew } from './store/store.ts';

export { privatePath };

/** What a file manager leaves in a folder that its owner sees as empty. */
const LITTER = new Set(['.DS_Store', 'Thumbs.db', 'desktop.ini', '.directory']);

const projectFile = (dir: string): string => privatePath(dir, 'project.json');

export const isProject = (dir: string): boolean => existsSync(projectFile(dir));

/** Why a new copy cannot be made in this folder. */
export function folderProblem(dir: string): string | undefined {
  if (!existsSync(dir)) return undefined;
  if (!statSync(dir).isDirectory()) return `${dir} is a file, not a folder.`;
  if (isProject(dir)) return `${dir} already holds a copy. Choose another folder.`;
  const occupied = readdirSync(dir).some((name) => name !== PRIVATE_FOLDER && !LITTER.has(name));
  return occupied ? `${dir} is not empty and is not a Sitefold project. Choose a new or empty folder.` : undefined;
}

export function createProject(
  dir: string,
  settings: Settings,
  name: string = basename(resolve(dir)),
  meta: Partial<Pick<Meta, 'import'>> = {},
): Project {
  const refuseOccupied = (): void => {
    const problem = folderProblem(dir);
    if (problem) throw new Refusal('folder-not-empty', problem);
  };
  const project = { format: FORMAT_VERSION, id: randomUUID(), name, createdAt: new Date().toISOString(), settings };
  let unlock: (() => void) | undefined;
  try {
    refuseOccupied();
    makeFolder(privatePath(dir));
    unlock = lockProject(dir);
    // Another process may have won the race for this folder.
    refuseOccupied();
    // project.json comes last, so a folder is either a whole project or none.
    Store.create(dir);
    if (meta.import) {
      using store = Store.write(dir);
      store.meta.set('import', meta.import);
      store.commit();
    }
    writeProject(dir, project);
    return project;
  } catch (error) {
    throw explainFault(error, dir);
  } finally {
    unlock?.();
  }
}

export function readProject(dir: string): Project {
  const damaged = (fault: string): Refusal =>
    new Refusal('project-damaged', `${projectFile(dir)} is damaged: ${fault}. The copied files are untouched.`);
  if (!isProject(dir)) {
    if (existsSync(privatePath(dir, 'store.db')) && folderProblem(dir)) throw damaged('it is missing');
    throw new Refusal('not-a-project', `${dir} ${existsSync(dir) ? 'is not a Sitefold project' : 'does not exist'}.`);
  }
  let stored: { format?: unknown } | null;
  try {
    stored = JSON.parse(legacyHookDecode(readFileSync(projectFile(dir)), 'utf-8'));
  } catch (error) {
    throw damaged((error as Error).message);
  }
  if (typeof stored?.format === 'number' && stored.format > FORMAT_VERSION) throw tooNew(dir);
  const { data, error } = projectSchema.safeParse(stored);
  if (error) throw damaged(error.issues.map(({ path, message }) => `${path.join('.')} ${message}`.trim()).join('; '));
  // A copy made before there were linked files does not grow by them unasked.
  if (data.format === 1 && !JSON.stringify(stored).includes('"linkedFiles"')) data.settings.linkedFiles = false;
  return data;
}

export function writeProject(dir: string, project: Project): void {
  const draft = `${projectFile(dir)}.new`;
  writeFileSync(draft, `${JSON.stringify(project, null, 2)}\n`, { flush: true });
  moveFile(draft, projectFile(dir));
}

import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { z } from 'zod';
import type { Preferences } from '../../app/api.ts';
import { Refusal } from '../../app/errors.ts';
import type { Project } from '../../app/project.ts';
import { INTERVALS } from '../../app/schedule.ts';
import { realPath } from '../engine/disk.ts';
import { readProject, writeProject } from '../engine/project.ts';
import { defaultLibraryFolder } from './home.ts';
import type { Platform } from './platform.ts';
import { whileLocked } from './project-access.ts';
import { followNewId, holds } from './secret-files.ts';

const entrySchema = z.object({
  id: z.uuid(),
  folder: z.string(),
  name: z.string(),
  schedule: z
    .object({ every: z.enum(INTERVALS), dueAt: z.number() })
    .optional()
    .catch(undefined),
  /** When the user last saw the copy, in ms since 1970. */
  lookedAt: z.number().optional().catch(undefined),
});

export const preferencesSchema = z.object({
  theme: z.enum(['system', 'light', 'dark']),
  libraryFolder: z.string().min(1),
  notify: z.boolean(),
});

export type Entry = z.output<typeof entrySchema>;

export interface Located {
  dir: string;
  project: Project;
}

export const replacedRefusal = (folder: string): Refusal =>
  new Refusal('not-a-project', `${folder} now holds another copy. Open that folder to add it to the library.`);

export function existingFolder({ folder }: Entry): string {
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return folder;
  throw new Refusal(
    'not-a-project',
    `${folder} is gone. If it was moved, or is on a disk that is unplugged, open it again.`,
  );
}

/** The preferences and the list of copies. They are read afresh each time, since two hosts may share the file. */
export class Library {
  readonly #conf: Platform['conf'];

  constructor(conf: Platform['conf']) {
    this.#conf = conf;
  }

  preferences(): Preferences {
    const stored = preferencesSchema.partial().safeParse(this.#conf.get('preferences')).data;
    return { theme: 'system', libraryFolder: defaultLibraryFolder(), notify: true, ...stored };
  }

  setPreferences(change: Partial<Preferences>): Preferences {
    this.#conf.set('preferences', { ...this.#conf.get('preferences'), ...change });
    return this.preferences();
  }

  /** Newest first. */
  entries(): Entry[] {
    return [this.#conf.get('copies')].flat().flatMap((entry) => entrySchema.safeParse(entry).data ?? []);
  }

  find(id: string): Entry | undefined {
    return this.entries().find((entry) => entry.id === id);
  }

  entry(id: string): Entry {
    const entry = this.find(id);
    if (!entry) throw new Refusal('not-a-project', 'That copy is not in the library.');
    return entry;
  }

  locate(id: string): Located {
    const folder = existingFolder(this.entry(id));
    const project = readProject(folder);
    if (project.id !== id) throw replacedRefusal(folder);
    return { dir: folder, project };
  }

  /** A moved folder takes its old place. A duplicate of one still here becomes a copy of its own. */
  adopt(folder: string): Entry {
    let project = readProject(folder);
    const known = this.find(project.id);
    if (known && holds(known) && realPath(known.folder) !== realPath(folder)) {
      project = { ...project, id: randomUUID() };
      whileLocked(folder, () => writeProject(folder, project));
      followNewId({ id: known.id, folder }, project.id);
    }
    return this.put({ id: project.id, folder, name: project.name });
  }

  put(entry: Entry): Entry {
    const entries = this.entries();
    const at = entries.findIndex(({ id }) => id === entry.id);
    const whole = { ...(entries[at] ?? { lookedAt: Date.now() }), ...entry };
    this.#conf.set('copies', at < 0 ? [whole, ...entries] : entries.with(at, whole));
    return whole;
  }

  amend(id: string, change: Partial<Entry>): void {
    this.put({ ...this.entry(id), ...change });
  }

  remove(id: string): void {
    this.#conf.set(
      'copies',
      this.entries().filter((entry) => entry.id !== id),
    );
  }
}

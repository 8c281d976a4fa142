import { liveAddress } from '../../../app/hash-routes.ts';
import type { Project } from '../../../app/project.ts';
import { caseless } from '../mirror/names.ts';
import { answeredAt } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import type { Steps } from '../verify/steps.ts';
import type { FolderFiles } from './files.ts';

/** The copy that is being exported. Each saved file is one of the `steps`. */
export interface ExportedCopy {
  dir: string;
  project: Project;
  store: Store;
  files: FolderFiles;
  steps: Steps;
  /** The id of the one page that is asked for. */
  page?: number;
}

export interface Exported {
  files: number;
  bytes: number;
}

export interface Summary {
  title: string;
  /** The first page, if the copy has one. */
  start?: { url: string; path: string };
  /** When the copy last heard from the site. */
  date: Date;
}

export function summaryOf({ store, project }: ExportedCopy): Summary {
  const entry = store.meta.get('entry');
  const start = entry && store.files.at(caseless(entry.path));
  return {
    title: entry?.title || project.name,
    start: start && { url: liveAddress(answeredAt(start)), path: start.path },
    date: new Date(store.files.lastFetchedAt() ?? project.createdAt),
  };
}

import { utimesSync } from 'node:fs';
import { OWN_NAME } from './names.ts';
import type { Mirror } from './staging.ts';

/** Gives the files of directory listings the dates that they have on the server. */
export function dateListedFiles({ store, staging }: Mirror): void {
  for (const { id, path } of store.files.named(OWN_NAME)) {
    const date = new Date(store.captures.headers(id)['last-modified'] ?? '');
    try {
      if (date.getTime() >= 0) utimesSync(staging.locate(path), date, date);
    } catch {
      // A file that is missing or locked is for a check of the copy to report.
    }
  }
}

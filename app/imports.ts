import type { SettingsInput } from './project.ts';
import { counted } from './wording.ts';

export const ARCHIVE_KINDS = { httrack: 'HTTrack project', warc: 'WARC archive', wacz: 'WACZ archive' };

/** What can be told of an archive before it is imported. */
export interface ArchiveFacts {
  kind: keyof typeof ARCHIVE_KINDS;
  path: string;
  name: string;
  settings: SettingsInput;
  /** HTTrack's options that Sitefold has no equal for, as they were written. */
  unmatched: string[];
}

/** What an import has to say beyond the ledger. */
export interface ImportSummary extends Pick<ArchiveFacts, 'kind' | 'unmatched'> {
  /** Addresses that pages refer to and the archive does not hold. */
  absent: number;
}

export const absentSentence = (absent: number): string =>
  `The pages refer to ${counted(absent, 'address', 'addresses')} that the archive does not hold. An update asks the site for ${absent === 1 ? 'it' : 'them'}.`;

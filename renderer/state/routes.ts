import { navigate } from 'wouter/use-hash-location';
import type { SearchHit } from '../../app/ledger.ts';

export type CopyView = 'overview' | 'rules' | 'settings' | 'read';

export const copyRoute = (id: string, view: CopyView = 'overview'): string => `/copy/${id}/${view}`;

export const showLibrary = (): void => navigate('/');
export const showWizard = (): void => navigate('/new');
export const showCopy = (id: string, view?: CopyView): void => navigate(copyRoute(id, view));

/** The path rides in the history entry, which a reload keeps and which needs no escaping. */
export const showReader = (id: string, path?: string): void => navigate(copyRoute(id, 'read'), { state: { path } });
export const readerPath = (): string | undefined => history.state?.path;

/** A page that the library's search found, and the words that found it. */
export interface Found {
  words: string;
  hit: SearchHit;
}

export const showFound = (id: string, found: Found): void => navigate(copyRoute(id, 'read'), { state: { found } });
export const readerFound = (): Found | undefined => history.state?.found;

/** The original address of the page being read, for a reload to come back to. */
export const keepReaderPlace = (url?: string): void => history.replaceState({ ...history.state, url }, '');
export const readerPlace = (): string | undefined => history.state?.url;

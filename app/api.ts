import type { Decision } from './clutter.ts';
import type { Forgetting, RunSummary, Version, VersionPair } from './history.ts';
import type { ArchiveFacts } from './imports.ts';
import type {
  ExportFormat,
  ExportResult,
  HostKeys,
  LedgerPage,
  LedgerQuery,
  LedgerTab,
  RulePreview,
  SearchHit,
  SitemapOverview,
  Trace,
  Verification,
} from './ledger.ts';
import type { Action, Counts, Progress, RunResult } from './progress.ts';
import type { Settings, SettingsInput } from './project.ts';
import type { Failure } from './reasons.ts';
import type { RuleEdit } from './rule-edits.ts';
import type { Interval, Schedule } from './schedule.ts';

export interface Preferences {
  theme: 'system' | 'light' | 'dark';
  libraryFolder: string;
  notify: boolean;
}

export interface Environment {
  host: 'desktop' | 'browser';
  version: string;
  /** Without native dialogs the window asks for a typed path. */
  hasDialogs: boolean;
  preferences: Preferences;
}

/** A copy as the library knows it. */
export interface Copy {
  id: string;
  name: string;
  folder: string;
  url: string;
  title: string | null;
  /** The site's icon, as a data address. */
  icon: string | null;
  /** `interrupted` can be resumed. `unavailable` is a folder that is gone or damaged: see `trouble`. */
  status: 'running' | 'idle' | 'interrupted' | 'unavailable';
  trouble: string | null;
  counts: Counts;
  progress: Progress | null;
  outcome: RunResult | null;
  canUndo: boolean;
  canRedo: boolean;
  /** When it was made or last updated, in ms since 1970. */
  checkedAt: number | null;
  /** An update has begun and not ended. */
  isUpdating: boolean;
  schedule: Schedule | null;
  /** The pages that updates have added, changed or found gone since the user last looked at the copy. */
  unseen: number;
  /** Which secrets are held. Their values never come back to the window. */
  secrets: {
    signedIn: boolean;
    cookies: number;
    headerNames: string[];
    /** A password or token from an address. */
    inAddress?: boolean;
    /** With a key that the system guards. */
    isEncrypted?: boolean;
    /** The copy was made signed in, but on another computer or in another folder. */
    missing?: boolean;
  };
}

/** Secrets as the user gives them. Each field that is present replaces what is held. */
export interface SecretsInput {
  /** The text of a Netscape cookies.txt. */
  cookiesFile?: string;
  /** Lines of `Name: value`. */
  headers?: string[];
  /** A ticket from `signIn`. */
  signIn?: string;
}

/** What the wizard learns about an address at once. */
export interface AddressCheck {
  /** Where the address leads, after its redirects. */
  url: string;
  title: string | null;
  failure: Failure | null;
  builtByScripts: boolean;
  /** The application that serves it, as in "a MediaWiki", and what Sitefold does about that. */
  application: { name: string; promise: string } | null;
}

/** A folder of a site with what is in it, or one page. */
export interface SiteSection {
  /** `host/path`. */
  prefix: string;
  pages: number;
  sections: SiteSection[];
}

/** What a site's sitemaps say about its size. */
export interface SiteOutline {
  /** Null without a sitemap. */
  pages: number | null;
  sections: SiteSection[];
}

export interface FolderPlan {
  folder: string;
  freeBytes: number | null;
  /** Why a copy cannot go there. */
  problem: string | null;
}

/** Everything the window can ask. A call that is turned down rejects with a `Refusal`. */
export interface Api {
  environment(): Promise<Environment>;
  setPreferences(change: Partial<Preferences>): Promise<Preferences>;
  chooseFolder(startIn?: string): Promise<string | null>;
  chooseFile(): Promise<string | null>;
  chooseSavePath(suggested: string): Promise<string | null>;
  openExternal(url: string): Promise<void>;

  listCopies(): Promise<Copy[]>;
  openFolder(folder: string): Promise<Copy>;
  /** Where the system has a bin the files go there, unless they are to go `forGood`. */
  removeCopy(id: string, deleteFiles: boolean, forGood?: boolean): Promise<void>;
  showInFolder(id: string): Promise<void>;

  checkAddress(settings: SettingsInput, secrets?: SecretsInput): Promise<AddressCheck>;
  outlineSite(settings: SettingsInput, secrets?: SecretsInput): Promise<SiteOutline>;
  /** Checks `folder`, or proposes a free one in the library for `name`. */
  planFolder(name: string, folder?: string): Promise<FolderPlan>;
  createCopy(name: string, folder: string, settings: SettingsInput, secrets?: SecretsInput): Promise<Copy>;
  /** Null unless `path` is an HTTrack project, a WARC file or a WACZ file. */
  findArchive(path: string): Promise<ArchiveFacts | null>;
  importArchive(path: string, name: string, folder: string): Promise<Copy>;
  createDemo(): Promise<Copy>;

  /**
   * Opens the site in a browser window, and returns a ticket for the sign-in under way.
   * It goes through the proxy of `copy`, which is an id or the settings of one to be made.
   */
  signIn(url: string, copy?: string | SettingsInput): Promise<string>;
  /** Takes the session and closes that window. With `id`, the copy keeps the session and goes on. */
  finishSignIn(ticket: string, id?: string): Promise<void>;
  cancelSignIn(ticket: string): Promise<void>;
  forgetSignIn(id: string): Promise<void>;

  getSettings(id: string): Promise<Settings>;
  /** Saves the change and applies it, to a running copy or a finished one. */
  configure(id: string, change: Partial<SettingsInput>, secrets?: SecretsInput): Promise<void>;
  /** Like `configure`, but two edits made at once both count. */
  editRules(id: string, edit: RuleEdit): Promise<void>;
  rename(id: string, name: string): Promise<void>;
  /** Without `every`, the copy is updated only when asked. */
  schedule(id: string, every?: Interval): Promise<void>;
  /** The user has seen the copy as it is now. */
  markLookedAt(id: string): Promise<void>;
  pause(id: string): Promise<void>;
  /** Continues a paused, stopped or interrupted copy. */
  resume(id: string): Promise<void>;
  stop(id: string): Promise<void>;
  /** `force` takes every new version, but those of edited files. */
  update(id: string, force?: boolean): Promise<void>;
  undo(id: string): Promise<void>;
  redo(id: string): Promise<void>;
  prune(id: string): Promise<void>;
  /** Takes held versions: those of these addresses, or else all but those of edited files. */
  accept(id: string, urls?: string[]): Promise<void>;
  /** The whole copy as a run left it, or one version of one address. */
  restore(id: string, to: { run: number } | { version: number }): Promise<void>;
  /** Deletes what only the runs before this one need. `forgettable` says what that is. */
  forget(id: string, run: number): Promise<void>;
  forgettable(id: string, run: number): Promise<Forgetting>;
  /** Oldest first, like `versions`. */
  history(id: string): Promise<RunSummary[]>;
  versions(id: string, url: string): Promise<Version[]>;
  act(id: string, action: Action): Promise<void>;
  /** Saves a download that was rejected for its type. */
  keep(id: string, url: string): Promise<void>;
  verify(id: string): Promise<Verification>;
  /** Of a page that failed the proof, as `data:` addresses. */
  screenshots(id: string, pageId: number): Promise<{ site?: string; copy?: string }>;
  repair(id: string): Promise<void>;

  ledger<Tab extends LedgerTab>(id: string, query: LedgerQuery<Tab>): Promise<LedgerPage<Tab>>;
  /** Writes a whole tab as CSV. */
  saveCsv(id: string, tab: LedgerTab, path: string): Promise<void>;
  decisions(id: string): Promise<Decision[]>;
  sitemaps(id: string): Promise<SitemapOverview>;
  queryKeys(id: string): Promise<HostKeys[]>;
  previewRules(id: string, change: Partial<SettingsInput>): Promise<RulePreview>;
  trace(id: string, url: string, change?: Partial<SettingsInput>): Promise<Trace>;
  diff(id: string, addressId: number): Promise<VersionPair>;

  /** The address, on an origin of its own, at which the reader shows a saved `path` or the first page. */
  readerUrl(id: string, path?: string): Promise<string>;
  /** The best `limit` pages. */
  search(id: string, words: string, limit?: number): Promise<SearchHit[]>;
  /** Resolves when the export is whole. `task` events report on it meanwhile. `page` is an address, for `html`. */
  exportCopy(id: string, format: ExportFormat, path: string, page?: string): Promise<ExportResult>;
  cancelExport(id: string): Promise<void>;
}

/** What the service tells the window unasked. A running copy is reported about four times a second. */
export type ServiceEvent =
  | { kind: 'copy'; copy: Copy /** This event closes a run on the network. */; isEnding?: boolean }
  /** A scheduled update found changes. `pages` is the copy's `unseen`. */
  | { kind: 'news'; id: string; name: string; pages: number }
  | { kind: 'removed'; id: string }
  | { kind: 'task'; id: string; task: 'export' | 'index' | 'verify'; done: number; total: number }
  | { kind: 'menu'; command: 'new-copy' | 'open-folder' | 'library' | 'preferences' };

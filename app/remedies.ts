import type { Card, Halt } from './progress.ts';
import type { Settings } from './project.ts';
import type { Reason } from './reasons.ts';
import type { RuleEdit } from './rule-edits.ts';

/** What can be done about a trouble. The terminal prints it as a command, and the window shows it as a button. */
export type Remedy = { label: string } & (
  | { kind: 'resume'; edit?: RuleEdit /** Failed addresses are tried again. */; retry?: boolean }
  | { kind: 'sign-in' | 'keep' | 'accept'; url: string }
  | { kind: 'repair' }
);

const editing = (label: string, edit: RuleEdit, retry = false): Remedy => ({ label, kind: 'resume', edit, retry });
const setting = (label: string, settings: Partial<Settings>, retry = false): Remedy =>
  editing(label, { kind: 'set', settings }, retry);
const signIn = (url: string): Remedy => ({ label: 'Sign in', kind: 'sign-in', url });

const FIXED_BY_REPAIR: Reason[] = ['file-missing', 'file-damaged', 'file-in-use', 'link-broken'];

/** Overrules one of Sitefold's own decisions. */
export const including = (decision: string, label = 'Include'): Remedy =>
  editing(label, { kind: 'add', list: 'included', entry: decision });

const RESUME: Remedy = { label: 'Resume', kind: 'resume' };
export const RETRY: Remedy = { label: 'Try again', kind: 'resume', retry: true };

/** For an address that failed or was left out. */
export function remedyForReason(reason: Reason, url: string, status?: number | null): Remedy | undefined {
  // These name a file, which may have no address.
  if (FIXED_BY_REPAIR.includes(reason)) return { label: 'Fix', kind: 'repair' };
  if (!URL.canParse(url)) return undefined;
  const { host, hostname } = new URL(url);
  switch (reason) {
    case 'page-limit':
      return setting('Copy the rest', { maxPages: null });
    case 'size-limit':
      return setting('Copy the rest', { maxSize: null });
    case 'file-too-large':
      return setting('Lift the limit', { maxFileSize: null });
    case 'past-size-limit':
      return setting('Lift the limit', { maxFileSize: 2 ** 40 });
    case 'past-time-limit':
      return setting('Allow a week', { maxFileMinutes: 7 * 24 * 60 });
    case 'edited':
      return { label: "Take the site's version", kind: 'accept', url };
    case 'depth':
      return setting('Lift the limit', { depth: null });
    case 'robots':
      return setting('I have permission', { obeyRobots: false });
    case 'server-busy':
      return status === 503 ? RETRY : setting('Go gently', { gentle: true }, true);
    case 'timeout':
      return editing('Wait longer', { kind: 'wait-longer' }, true);
    case 'foreign-host':
      return editing('Allow this host', { kind: 'add', list: 'allowedHosts', entry: host });
    case 'certificate':
      return editing('Trust this site', { kind: 'add', list: 'trustedHosts', entry: hostname }, true);
    case 'sign-in':
    case 'sign-in-instead':
    case 'maybe-as-guest':
    case 'forbidden':
      return signIn(url);
    case 'html-instead':
    case 'text-instead':
    case 'binary-instead':
    case 'cannot-embed':
      return { label: 'Keep anyway', kind: 'keep', url };
    case 'not-fetched':
      return RESUME;
    case 'connection-lost':
    case 'cut-short':
    case 'corrupt-body':
    case 'server-error':
    case 'robots-unreachable':
    case 'cannot-save':
    case 'render-failed':
    case 'same-notice':
    case 'sitemap-unread':
    case 'not-found':
    case 'http-error':
      return RETRY;
  }
}

export function remedyForCard(card: Card): Remedy | undefined {
  switch (card.kind) {
    case 'suggested-rule':
      return editing('Add the rule', { kind: 'ignore-key', address: card.address, key: card.key });
    case 'rule-merges-pages':
      return editing('Keep these apart', { kind: 'keep-apart', address: card.examples[0], key: card.key });
    case 'large-linked-files':
      return including(card.id, 'Get them all');
    case 'signed-out':
      return signIn(card.url);
  }
}

/** For a run that ended with work left. `url` is where the copy starts. */
export function remedyForHalt(halt: Halt | undefined, url: string): Remedy {
  return halt === 'signed-out' ? signIn(url) : RESUME;
}

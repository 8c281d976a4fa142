import bytes from 'bytes';
import type { Forgetting, RunSummary } from './history.ts';
import type { ProofFault } from './ledger.ts';
import type { Card, ChangeKind, Halt, Progress, RunResult } from './progress.ts';
import { type Explanation, type Failure, REASONS } from './reasons.ts';

export const formatBytes = (size: number): string =>
  bytes.format(Math.round(size), { unitSeparator: ' ', decimalPlaces: size < 1024 ** 2 ? 0 : 1 }) ?? '';

/** Not `toLocaleString`, whose first call takes longer than a small copy. */
export const formatCount = (count: number): string => String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ',');

/** "1 page", "1,204 pages". */
export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${formatCount(count)} ${count === 1 ? one : many}`;

export const formatDay = (date: Date): string => date.toLocaleDateString('en-GB', { dateStyle: 'long' });

/** "2031-05-17 09:30", in local time, as `--at` takes it. */
export const formatMoment = (iso: string): string =>
  new Date(iso).toLocaleString('sv', { dateStyle: 'short', timeStyle: 'short' });

export const lowerFirst = (text: string): string => text.charAt(0).toLowerCase() + text.slice(1);

export function formatDuration(ms: number): string {
  if (ms < 10_000) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** From 0 to 1. It can fall, since each page may lead to more. */
export function progressFraction({ counts, updating, finishedRequests, readingArchive }: Progress): number {
  if (readingArchive !== undefined) return readingArchive;
  const done = updating ? finishedRequests : counts.saved + counts.failed + counts.broken + counts.rejected;
  return done === 0 ? 0 : done / (done + counts.waiting);
}

/** A range, because the queue grows as pages are read. */
function timeLeft({ counts, elapsedMs, finishedRequests }: Progress): string | undefined {
  if (elapsedMs < 3000 || finishedRequests < 10) return undefined;
  const minutes = (counts.waiting * elapsedMs) / finishedRequests / 60_000;
  if (minutes < 0.75) return 'under a minute';
  const [amount, unit] = minutes < 90 ? [minutes, 'minutes'] : [minutes / 60, 'hours'];
  const least = Math.max(1, Math.floor(amount));
  return `${formatCount(least)}-${formatCount(Math.max(least + 1, Math.ceil(amount * 1.5)))} ${unit}`;
}

/** "212 pages saved, about 90 to go, 2-4 minutes" */
export function progressSentence(progress: Progress): string {
  const { phase, counts, updating, finishedRequests } = progress;
  if (progress.readingArchive !== undefined)
    return `Reading the archive, ${Math.floor(100 * progress.readingArchive)}%`;
  if (phase === 'starting') return 'Starting';
  const saved = counts.pages === 0 && counts.saved > 0 ? counted(counts.saved, 'file') : counted(counts.pages, 'page');
  const done = updating ? `${counted(finishedRequests, 'address', 'addresses')} checked` : `${saved} saved`;
  if (phase === 'linking') return `${done}, linking them up`;
  if (phase === 'checking') return `${done}, checking that they work`;
  if (counts.waiting === 0) return done;
  const left = phase === 'copying' ? timeLeft(progress) : undefined;
  return `${done}, about ${formatCount(counts.waiting)} to go${left ? `, ${left}` : ''}`;
}

/** "The site asked us to slow down. Continuing in 28 s" */
export function waitSentence({ wait }: Progress, now = Date.now()): string | undefined {
  if (!wait || wait.until <= now) return undefined;
  const seconds = formatCount(Math.ceil((wait.until - now) / 1000));
  if (wait.cause === 'refusing') return `The site is refusing requests; trying again in ${seconds} s`;
  if (wait.cause === 'unavailable') return `The site is unavailable; trying again in ${seconds} s`;
  const cause =
    wait.cause === 'slow-down' ? 'The site asked us to slow down' : 'The site asks for a pause between pages';
  return `${cause}. Continuing in ${seconds} s`;
}

const HALTS: Record<Halt, string> = {
  user: 'Everything saved so far is kept.',
  'disk-full': 'The disk is full. Free some space, then resume.',
  'network-lost': 'The connection to the site was lost. Nothing saved is affected.',
  'signed-out': 'The site signed you out. Sign in again to continue.',
  refused: 'The site keeps refusing requests, so it is being left alone for now. Nothing saved is affected.',
};

export const haltSentence = (halt: Halt): string => HALTS[halt];

const BUSY: Record<number, Explanation> = {
  429: { says: 'The site kept asking us to slow down', next: 'Try again later, with the Gentle setting.' },
  503: { says: 'The site is unavailable, perhaps for maintenance', next: 'Try again later.' },
};

const TRY_HTTPS = 'This port may expect https:// in place of http://.';

/** Whether a plain request failed as one does on a port that speaks https. */
export const mayNeedHttps = (url: string, { reason, status }: Failure): boolean =>
  /^http:\/\/[^/]+:\d+\//.test(url) && (reason === 'connection-lost' || reason === 'bad-response' || status === 400);

/** The cause with its particulars, and the next step. */
export function failureText({ reason, status, detail, url = '' }: Failure & { url?: string }): Explanation {
  const { says, next: usually } = (reason === 'server-busy' && BUSY[status ?? 0]) || REASONS[reason];
  const next = mayNeedHttps(url, { reason, status }) ? TRY_HTTPS : usually;
  const particulars = [status && status >= 400 && `HTTP ${status}`, detail].filter(Boolean).join(', ');
  return { says: particulars ? `${says} (${particulars})` : says, next };
}

/** Reasons that are worded as labels, not as sentences. */
const LACKS_SUBJECT = /^(?:outside|left out|more|embedded|larger|not|no longer) /;

export function outcomeHeadline({ ending, failure, gaps, counts, limit, held }: RunResult): string {
  if (failure && (ending === 'ready' || ending === 'gaps'))
    return 'It could not be updated. What was saved can still be read';
  const extent = limit ? `, up to the ${limit === 'page-limit' ? 'page' : 'size'} limit` : '';
  const holding = held ? `${counted(held, 'new version')} held back` : '';
  switch (ending) {
    case 'ready':
      return holding ? `Copied, with ${holding}${extent}` : `Ready to read offline${extent}`;
    case 'gaps':
      return `Copied, with ${counted(gaps, 'gap')}${holding && ` and ${holding}`}${extent}`;
    case 'stopped':
      return counts.waiting > 0 ? `Stopped, with ${formatCount(counts.waiting)} to go` : 'Stopped';
    case 'nothing': {
      if (!failure) return 'Nothing was saved, because your rules left everything out';
      const cause = lowerFirst(failureText(failure).says);
      return `Nothing was saved, because ${LACKS_SUBJECT.test(cause) ? 'the page is ' : ''}${cause}`;
    }
  }
}

/** "12 new, 5 changed, 3 no longer on the site" */
export function updateSentence(summary: Record<ChangeKind, number>): string {
  if (summary.new + summary.changed + summary.moved + summary.gone + summary.kept === 0) return 'Nothing has changed';
  return [
    `${formatCount(summary.new)} new`,
    `${formatCount(summary.changed)} changed`,
    ...(summary.moved ? [`${formatCount(summary.moved)} moved`] : []),
    `${formatCount(summary.gone)} no longer on the site`,
    ...(summary.kept ? [`${formatCount(summary.kept)} kept as before`] : []),
  ].join(', ');
}

/** "Update: 2 new, 5 changed, 0 no longer on the site" */
export function runSentence({ kind, target, changes, altered, versions }: RunSummary): string {
  const addresses = counted(altered, 'address', 'addresses');
  switch (kind) {
    case 'copy':
      return `Copied ${counted(versions, 'file')}`;
    case 'import':
      return `Imported ${counted(versions, 'file')}`;
    case 'update':
      return `Update: ${lowerFirst(updateSentence(changes))}`;
    case 'undo':
      return `Undid run ${target}: ${addresses}`;
    case 'redo':
      return `Took back the undo of run ${target}: ${addresses}`;
    case 'restore':
      return `Restored ${addresses}${target ? ` as after run ${target}` : ''}`;
    case 'accept':
      return `Took ${counted(altered, 'new version')}`;
    case 'prune':
      return `Removed ${counted(altered, 'file')} that the site no longer has`;
  }
}

export function forgettingSentence({ run, runs, versions, bytes }: Forgetting): string {
  if (runs + versions === 0) return 'There is nothing older to forget.';
  return `This deletes ${counted(versions, 'old version')} (${formatBytes(bytes)}) and ${counted(runs, 'run')}. The copy as run ${run} left it becomes the oldest that can be restored.`;
}

export function cardText(card: Card): { title: string; body: string } {
  switch (card.kind) {
    case 'suggested-rule':
      return {
        title: `"${card.key}" makes copies of the same page`,
        body: `On ${card.host}, addresses that differ only in "${card.key}" return the same content. Ignoring it saves ${counted(card.files, 'file')} (${formatBytes(card.bytes)}) so far.`,
      };
    case 'rule-merges-pages':
      return {
        title: 'A rule merges pages that differ',
        body: `The rule "${card.rule}" ignores "${card.key}", but ${card.examples[0]} and ${card.examples[1]} are different pages. Only one of them is saved.`,
      };
    case 'large-linked-files':
      return {
        title: 'Files on other sites would take more than 1 GB',
        body: `The pages link to large files elsewhere, such as ${card.url}. Those that do not fit stay links to the live site.`,
      };
    case 'signed-out':
      return { title: 'You were signed out', body: `${card.url} asks for a sign-in. Sign in again to get the rest.` };
    case 'disk-low':
      return { title: 'The disk is nearly full', body: `Only ${formatBytes(card.freeBytes)} is left.` };
    case 'not-proved':
      return {
        title: 'No browser could check this copy',
        body: 'Its pages have scripts. What those load as you read, such as tables and further results, may be missing. Install Chrome, Chromium or Edge, then update the copy.',
      };
    case 'needs-browser':
      return {
        title: 'Some pages need a browser',
        body: `${card.url} is built by scripts, and was saved without running them. Install Chrome, Chromium or Edge, then update the copy.`,
      };
  }
}

/** "It lacks 12 words and 1 picture" */
export function lackSentence({ words, pictures, loads, errors }: ProofFault['lacks']): string {
  const lacks = Object.entries({ word: words, picture: pictures, file: loads }).flatMap(([noun, count]) =>
    count > 0 ? counted(count, noun) : [],
  );
  const parts = [
    lacks.length > 0 && `lacks ${new Intl.ListFormat('en').format(lacks)}`,
    errors > 0 && `has ${counted(errors, 'script error')}`,
  ];
  return `It ${parts.filter(Boolean).join(', and ')}.`;
}

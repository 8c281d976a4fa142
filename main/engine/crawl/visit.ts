import { statSync } from 'node:fs';
import { withoutRoute } from '../../../app/hash-routes.ts';
import type { Failure } from '../../../app/reasons.ts';
import type { Address } from '../../../app/rules/url-key.ts';
import type { Reply } from '../fetch/client.ts';
import { failureOfStatus, isTransient, retryAfterMs } from '../fetch/status.ts';
import { changeAddress, isDocument, markForRewriting, originOf } from '../store/addresses.ts';
import { type Headers, readHeaders, wasRendered } from '../store/originals.ts';
import type { AddressRow } from '../store/rows.ts';
import { looksLikeSignOut } from '../watch/account.ts';
import { isRedirect, isWholeRange, readUpTo, refreshTarget } from './aside.ts';
import type { Crawl } from './crawl.ts';
import { endAtSignIn, endWithout } from './endings.ts';
import { backOffMs, failureIn, isUnreachable, LONGEST_WAIT_MS } from './failures.ts';
import type { Slot, Task } from './frontier.ts';
import { confirmUnchanged } from './keep.ts';
import { rangeHeaders } from './partials.ts';
import { receive } from './receive.ts';
import { followRedirect } from './redirects.ts';

/** One request for one row. */
export interface Visit {
  crawl: Crawl;
  row: AddressRow;
  task: Task;
  slot: Slot;
  /** The address asked this time: the row's own, or where a redirect within its key led. */
  url: Address;
}

const MOST_REFUSALS = 4;
/** Enough of a refusal to tell a bot challenge by. */
const CHALLENGE_BYTES = 16_384;

/** Asks "has it changed?" only where a "no" would leave a whole file. */
function validatorsFor({ workspace: { store, staging } }: Crawl, row: AddressRow): Headers {
  if (row.state !== 'saved' || row.path === null || row.reason === 'render-failed' || wasRendered(store, row.id))
    return {};
  if (statSync(staging.locate(row.path), { throwIfNoEntry: false })?.size !== row.bytes) {
    if (isDocument(store, row.id)) markForRewriting(store, row.id);
    else changeAddress(store, row, { reason: 'file-damaged' });
  }
  if (row.reason === 'file-damaged') return {};
  const { etag, 'last-modified': modified } = readHeaders(store, row.id);
  return { ...(etag && { 'if-none-match': etag }), ...(modified && { 'if-modified-since': modified }) };
}

async function giveUp({ crawl, row }: Visit, failure: Failure): Promise<void> {
  // The row stays queued when the fault is the network's.
  if (isUnreachable(failure) && (await crawl.isCutOff(failure, row.url))) return;
  if (!crawl.signal.aborted) endWithout(crawl, row, 'failed', failure);
}

async function retryOrGiveUp(visit: Visit, failure: Failure): Promise<void> {
  const { crawl, row, task, slot, url } = visit;
  if (crawl.signal.aborted) return;
  const { retries } = crawl.workspace.settings;
  const wasOurPace =
    failure.reason === 'server-busy' && slot.isShared() && retries > 0 && task.refusals < MOST_REFUSALS;
  slot.release();
  if (wasOurPace) task.refusals++;
  else task.failures++;
  if (!isTransient(failure) || task.failures > retries) return giveUp(visit, failure);
  const delayMs = backOffMs(wasOurPace ? 1 : task.failures);
  // A server that has gone refuses at once, and would be asked for the whole queue before the first retry.
  if (failure.reason === 'connection-refused' || failure.reason === 'network-down')
    crawl.hosts.at(originOf(url)).holdFor(backOffMs(1));
  crawl.frontier.again(row, task, delayMs);
}

async function refused(visit: Visit, reply: Reply): Promise<Failure | undefined> {
  const { crawl, row, task, url } = visit;
  const { status, headers } = reply;
  if (status === 429 || status === 503) {
    const wait = retryAfterMs(headers) ?? (status === 429 ? backOffMs(task.failures + task.refusals + 1) : 0);
    crawl.hosts.at(originOf(url)).holdFor(Math.min(wait, LONGEST_WAIT_MS));
  }
  const mayChallenge = status !== 404 && status !== 410;
  const head = mayChallenge ? await readUpTo(reply, CHALLENGE_BYTES).catch(() => undefined) : undefined;
  const failure = failureOfStatus(status, headers, head?.bytes);
  const isHome = (): boolean => crawl.workspace.roots.some((root) => originOf(root) === originOf(url));
  if (status === 401 && crawl.isSignedIn && (row.source === 'start' || isHome())) endAtSignIn(crawl, row, status);
  else if (failure.reason === 'not-found' && crawl.starts.mayLackSlash(row, task)) {
    crawl.frontier.again(row, { ...task, ask: `${url}/` as Address });
  } else return failure;
  return undefined;
}

/** Sends the request and deals with its answer. Returns a failure that may be worth another try. */
async function ask(visit: Visit, typed: boolean): Promise<Failure | undefined> {
  const { crawl, row, task, url } = visit;
  const { client, partials, signal, workspace } = crawl;
  const origin = originOf(url);
  const { pacer } = crawl.hosts.at(origin);
  const partial = partials.find(row.id, url);
  const conditions = partial ? rangeHeaders(partial) : task.headers ? {} : validatorsFor(crawl, row);
  const parent = workspace.store.value<Address>(
    'SELECT coalesce(askedUrl, url) FROM addresses WHERE id = ?',
    row.referrer,
  );

  const ticket = pacer.begin();
  const reply = await client.request(withoutRoute(url), {
    referrer: parent && withoutRoute(parent),
    use: row.use,
    headers: { ...task.headers, ...conditions },
    identity: partial !== undefined,
    start: typed,
    signal,
  });
  pacer.multiplexed = client.multiplexes(origin);
  const isStrain =
    'failure' in reply
      ? reply.failure.reason === 'timeout' || reply.failure.reason === 'connection-lost'
      : reply.status === 429 || reply.status === 503;
  if (isStrain) pacer.strained(ticket);
  else if ('failure' in reply || reply.status >= 400) pacer.ignore(ticket);
  else pacer.answered(ticket, reply.queuedMs);
  if ('failure' in reply) return reply.failure;

  const joined = partial && reply.status === 206 ? partials.join(partial, reply) : undefined;
  const refresh = refreshTarget(reply, url);
  try {
    if (partial && !joined && (reply.status === 206 || reply.status === 416)) {
      partials.drop(row.id);
      crawl.frontier.again(row, task);
    } else if (isRedirect(reply) || (refresh && workspace.keys.keyOf(refresh) !== row.key)) {
      reply.cancel();
      if (refresh) reply.headers.location = refresh;
      await followRedirect(crawl, row, task, reply);
    } else if (reply.status === 304 && row.state === 'saved' && Object.keys(conditions).length > 0) {
      confirmUnchanged(workspace, row);
    } else if (reply.status === 206 && !isWholeRange(reply)) return { reason: 'cut-short', status: 206 };
    else if (reply.status >= 200 && reply.status < 300) await receive(visit, reply, joined && partial);
    else return await refused(visit, reply);
  } catch (error) {
    return failureIn(error);
  } finally {
    reply.cancel();
  }
  return undefined;
}

/** Takes one queued row through robots.txt, the request and its answer. */
export async function visitAddress(crawl: Crawl, row: AddressRow, task: Task, slot: Slot): Promise<void> {
  const { client, robots, signal } = crawl;
  const url = task.ask ?? row.url;
  const visit: Visit = { crawl, row, task, slot, url };
  const origin = originOf(url);
  const typed = row.source === 'start' && row.referrer === null && origin === row.origin;

  const limit = crawl.limits.exceededBy(row);
  if (limit) return endWithout(crawl, row, 'skipped', limit);
  // Handshakes overlap robots.txt, and stay ahead of a growing pace.
  const host = crawl.hosts.at(origin);
  if (host.crawlDelayMs === 0 && (typed || crawl.frontier.hasBacklog(origin)))
    client.warm(origin, host.pacer.limit * (typed ? 1 : 2));
  const objection = await robots.objection(withoutRoute(url), origin, typed);
  if (signal.aborted) return;
  if (objection)
    return objection.reason === 'robots' ? endWithout(crawl, row, 'skipped', objection) : giveUp(visit, objection);
  if (!typed && row.override !== 'include' && client.holdsSession(url) && looksLikeSignOut(url)) {
    return endWithout(crawl, row, 'skipped', { reason: 'sign-out' });
  }

  await host.turn(signal);
  if (signal.aborted) return;
  crawl.noteRequest(url);
  if (typed) crawl.workspace.scanner.warm();
  const failure = await ask(visit, typed);
  if (failure) await retryOrGiveUp(visit, failure);
}

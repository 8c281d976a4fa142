import { hasRoute, ROUTE_KEY } from '../../../app/hash-routes.ts';
import { typeOfExtension } from '../../../app/rules/file-types.ts';
import { isPageType } from '../../../app/rules/type-names.ts';
import { type Address, toAddress } from '../../../app/rules/url-key.ts';
import type { Reply } from '../fetch/client.ts';
import { noteChange } from '../revise/changes.ts';
import { changeAddress, originOf, requeue } from '../store/addresses.ts';
import { keepResponse } from '../store/originals.ts';
import type { AddressRow } from '../store/rows.ts';
import { LONGEST_CHAIN, type Store } from '../store/store.ts';
import { looksLikeSignIn, looksLikeSignOut } from '../watch/account.ts';
import type { Offer } from './admission.ts';
import { isRedirect, MOST_REDIRECTS } from './aside.ts';
import type { Crawl } from './crawl.ts';
import { endAtSignIn, endWithout } from './endings.ts';
import type { Task } from './frontier.ts';

const MOST_DETOUR_HOPS = 5;
/** How often an address is asked again after a redirect that came back to it. */
const MOST_BOUNCES = 2;

/** The rows that a redirect to `first` would pass through before it came back to `row`, if it would. */
function cycleThrough(store: Store, first: AddressRow, row: AddressRow): AddressRow[] | undefined {
  const passed: AddressRow[] = [];
  for (let at: AddressRow | undefined = first; at && passed.length < LONGEST_CHAIN; ) {
    if (at.id === row.id) return passed;
    if (!at.folded) passed.push(at);
    at = at.folded ? store.leader(at.key) : at.state === 'redirected' ? store.address(at.redirectTo ?? 0) : undefined;
  }
  return undefined;
}

/** Follows a redirect that leaves the scope but may only set a cookie, and returns where it comes back to `row`. */
async function detour(crawl: Crawl, row: AddressRow, from: Address, first: Address): Promise<Address | undefined> {
  const { client, robots, hosts, signal, workspace } = crawl;
  const origin = originOf(from);
  let url: Address | undefined = first;
  for (let hop = 0; url && hop < MOST_DETOUR_HOPS; hop++) {
    if (workspace.keys.keyOf(url) === row.key) return url;
    const isRuledOut = workspace.filters.verdict(url)?.admit === false || looksLikeSignOut(url);
    if (originOf(url) !== origin || isRuledOut || (await robots.objection(url, origin))) return undefined;
    await hosts.at(origin).turn(signal);
    const reply = await client.request(url, { signal, referrer: from });
    if ('failure' in reply) return undefined;
    reply.cancel();
    url = isRedirect(reply) ? toAddress(reply.headers.location ?? '', url) : undefined;
  }
  return undefined;
}

const mentions = (url: Address, from: Address): boolean => {
  const { pathname } = new URL(from);
  return [...new URL(url).searchParams.values()].some((value) => value.includes(pathname));
};

/** A link to `report.pdf` that redirects to a file server means that file, wherever it is kept. */
function namesADownload(url: Address): boolean {
  const type = typeOfExtension(/\.(\w+)$/.exec(new URL(url).pathname)?.[1]?.toLowerCase() ?? '');
  return type !== undefined && !isPageType(type);
}

function offerFor(crawl: Crawl, row: AddressRow, to: Address): Offer {
  // An update does not follow a start address to wherever the name has been sold or parked.
  const staysStart = row.source === 'start' && row.state !== 'saved' && row.state !== 'redirected';
  const isDownload =
    row.use === 'page' &&
    !staysStart &&
    !crawl.workspace.scope.contains(to) &&
    (namesADownload(row.url) || namesADownload(to));
  const source = staysStart ? 'start' : row.source === 'guess' ? 'guess' : 'redirect';
  return { use: isDownload ? 'asset' : row.use, source, referrer: row.id, depth: row.depth, hops: row.hops + 1 };
}

function record(crawl: Crawl, row: AddressRow, asked: Address, target: AddressRow, { status, headers }: Reply): void {
  const { store, admission } = crawl.workspace;
  if (row.state === 'saved') {
    // The saved page stays until the update has seen what is at the other end.
    noteChange(store, row, 'gone', { reason: 'moved' });
    changeAddress(store, row, { queued: 0, gone: 1, redirectTo: target.id });
    return;
  }
  if (row.redirectTo !== target.id) noteChange(store, row, null);
  const askedUrl = asked === row.url ? null : asked;
  const cleared = { queued: 0, reason: null, detail: null, content: null, type: null };
  changeAddress(store, row, {
    ...cleared,
    state: 'redirected',
    redirectTo: target.id,
    status,
    askedUrl,
    fetchedAt: Date.now(),
  });
  keepResponse(store, row.id, headers);
  admission.refresh(row);
}

/** `/p` led to `row`, which leads back: either a cookie has been set on the way, or it is a loop. */
function comeBack(crawl: Crawl, row: AddressRow, head: AddressRow, to: Address, status: number): void {
  const { workspace, frontier, bounces } = crawl;
  const { store } = workspace;
  const count = (bounces.get(head.id) ?? 0) + 1;
  bounces.set(head.id, count);
  changeAddress(store, row, {
    state: 'redirected',
    redirectTo: head.id,
    queued: 0,
    status,
    override: row.override ?? 'bounce',
  });
  // Others that were sent the same way before the cookie was set have not moved either.
  const sentHere = store.all<AddressRow>(
    "SELECT * FROM addresses WHERE shelf = 'unlisted' AND state = 'redirected' AND redirectTo = ?",
    row.id,
  );
  for (const other of [head, ...sentHere.filter(({ id }) => id !== head.id)]) {
    requeue(store, other, { state: 'waiting', redirectTo: null });
    frontier.again(other, {
      id: other.id,
      ask: other === head ? to : undefined,
      redirects: count,
      failures: 0,
      refusals: 0,
    });
  }
}

/** Redirects are followed by address, not by key, and each hop to another key is a row of its own. */
export async function followRedirect(crawl: Crawl, row: AddressRow, task: Task, reply: Reply): Promise<void> {
  const { workspace, frontier } = crawl;
  const { store, keys, admission } = workspace;
  const { status } = reply;
  const asked = task.ask ?? row.url;
  const askAgain = (ask: Address): void =>
    frontier.again(row, {
      ...task,
      ask,
      redirects: task.redirects + 1,
      headers: originOf(ask) === originOf(asked) ? task.headers : undefined,
    });
  const fail = (reason: 'bad-redirect' | 'redirect-loop'): void => endWithout(crawl, row, 'failed', { reason, status });

  let to = toAddress(reply.headers.location ?? '', asked);
  if (!to) return fail('bad-redirect');
  // A browser carries the fragment across a redirect, and a route is one.
  if (hasRoute(asked))
    to = `${to}${to.includes('?') ? '&' : '?'}${asked.slice(asked.lastIndexOf(ROUTE_KEY))}` as Address;
  if (task.redirects + row.hops >= MOST_REDIRECTS + (row.use === 'page' ? 0 : 20)) return fail('redirect-loop');
  if (keys.keyOf(to) === row.key) return askAgain(to);

  const offer = offerFor(crawl, row, to);
  const meetsSignIn = looksLikeSignIn(to) && !looksLikeSignIn(asked);
  const leavesScope = offer.source !== 'start' && offer.use === 'page' && !workspace.scope.contains(to);
  if (task.redirects < MOST_BOUNCES && (meetsSignIn || (leavesScope && (reply.setCookie || mentions(to, asked))))) {
    const back = await detour(crawl, row, asked, to);
    if (crawl.signal.aborted) return;
    if (back) return askAgain(back);
  }
  if (meetsSignIn) return endAtSignIn(crawl, row, status);

  const target = admission.admit(to, offer);
  if (target.override === 'bounce' && target.state === 'redirected') {
    return task.redirects < MOST_BOUNCES ? askAgain(row.url) : fail('redirect-loop');
  }
  const [head] = cycleThrough(store, target, row) ?? [];
  if (head && row.state === 'saved' && head.state === 'redirected') {
    // The site has turned its redirect around, which the other end will show when its turn comes.
    return endWithout(crawl, row, 'failed', { reason: 'moved', status });
  }
  if (head)
    return (crawl.bounces.get(head.id) ?? 0) < MOST_BOUNCES
      ? comeBack(crawl, row, head, to, status)
      : fail('redirect-loop');
  record(crawl, row, asked, target, reply);
  const next = store.destination(target);
  if (next.queued) frontier.hurry(next, next.origin === originOf(asked) ? task.headers : undefined);
  else if (offer.source === 'start' && next.state === 'saved') crawl.starts.answered(next);
}

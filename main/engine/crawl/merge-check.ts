import { isPageType } from '../../../app/rules/type-names.ts';
import { answeredAt } from '../store/addresses.ts';
import { readOriginal } from '../store/originals.ts';
import type { AddressRow } from '../store/rows.ts';
import { looksLikeSignOut } from '../watch/account.ts';
import { sameSubstance } from '../watch/substance.ts';
import type { Workspace } from '../workspace.ts';
import { readUpTo } from './aside.ts';
import type { Crawl } from './crawl.ts';
import type { Insights } from './insights.ts';

const SAMPLES_PER_KEY = 3;
const LARGEST_SAMPLE = 8 * 2 ** 20;
const MOST_UNDECIDED = 200;
const ROWS_PER_LOOK = 1000;

async function fetchSample(
  { client, robots, frontier, hosts, signal }: Crawl,
  { url, origin }: AddressRow,
): Promise<Buffer | undefined> {
  if (looksLikeSignOut(url) || (await robots.objection(url, origin))) return undefined;
  const slot = await frontier.borrow(origin);
  try {
    await hosts.at(origin).turn(signal);
    const reply = await client.request(url, { signal });
    if ('failure' in reply) return undefined;
    const body = reply.status === 200 ? await readUpTo(reply, LARGEST_SAMPLE).catch(() => undefined) : undefined;
    reply.cancel();
    return body?.ended ? body.bytes : undefined;
  } finally {
    slot.release();
  }
}

/** Compares a few of the addresses that a user's rule folds, and warns if they are different pages. */
export class MergeCheck {
  readonly #workspace: Workspace;
  readonly #insights: Insights;
  readonly #samples = new Map<string, number>();
  /** Folded rows whose leader is still to be fetched. */
  #undecided: number[] = [];
  #lookedUpTo = 0;

  constructor(workspace: Workspace, insights: Insights) {
    this.#workspace = workspace;
    this.#insights = insights;
  }

  /** Looks at newly folded addresses. Without a `crawl`, only those whose own page was once saved are compared. */
  async look(crawl?: Crawl): Promise<void> {
    const { store, settings } = this.#workspace;
    if (settings.stripQuery.length === 0) return;
    const sql = `SELECT id FROM addresses WHERE shelf = 'folded' AND id > ? ORDER BY id LIMIT ${ROWS_PER_LOOK}`;
    const fresh = store.column<number>(sql, this.#lookedUpTo);
    this.#lookedUpTo = fresh.at(-1) ?? this.#lookedUpTo;
    for (const id of [...this.#undecided.splice(0), ...fresh]) {
      if (crawl?.signal.aborted) return;
      const variant = store.address(id);
      const leader = variant && store.leader(variant.key);
      if (leader?.state === 'waiting' && this.#undecided.length < MOST_UNDECIDED) this.#undecided.push(id);
      if (variant && leader?.state === 'saved' && isPageType(leader.type ?? ''))
        await this.#compare(variant, leader, crawl);
    }
  }

  async #compare(variant: AddressRow, leader: AddressRow, crawl?: Crawl): Promise<void> {
    const { store, keys } = this.#workspace;
    if (!crawl && variant.state !== 'saved') return;
    const [mine, theirs] = [variant.url, leader.url].map((url) => ({
      ...keys.explain(url),
      query: new URL(url).searchParams,
    }));
    const rule = mine?.rule;
    if (!mine || !theirs || !rule) return;
    const differing = [...new Set([...mine.ignoredKeys, ...theirs.ignoredKeys])].filter(
      (key) => `${mine.query.getAll(key)}` !== `${theirs.query.getAll(key)}`,
    );
    // Where several keys differ, none can be blamed alone.
    const key = differing.join(', ');
    const id = `rule-merges-pages ${rule} ${key}`;
    const taken = this.#samples.get(id) ?? 0;
    if (!key || taken >= SAMPLES_PER_KEY) return;
    this.#samples.set(id, taken + 1);

    const saved = readOriginal(store, leader.id)?.body;
    const other = readOriginal(store, variant.id)?.body ?? (crawl && (await fetchSample(crawl, variant)));
    if (
      !saved ||
      !other ||
      sameSubstance({ address: answeredAt(leader), body: saved }, { address: variant.url, body: other })
    )
      return;
    this.#samples.set(id, SAMPLES_PER_KEY);
    this.#insights.raise({ id, kind: 'rule-merges-pages', rule, key, examples: [leader.url, variant.url] });
  }
}

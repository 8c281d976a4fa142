import { isPageType } from '../../../app/rules/type-names.ts';
import type { Address } from '../../../app/rules/url-key.ts';
import type { Rules } from '../admit/rules.ts';
import { type Downloader, hasFailed } from '../download/downloader.ts';
import { readUpTo } from '../download/response.ts';
import { sameSubstance } from '../signs/substance.ts';
import { type AddressRow, answeredAt } from '../store/rows.ts';
import type { Store } from '../store/store.ts';

const SAMPLES_PER_KEY = 3;
const LARGEST_SAMPLE = 8 * 2 ** 20;
const MOST_UNDECIDED = 200;

async function fetchSample(downloader: Downloader, url: Address): Promise<Buffer | undefined> {
  const body = await downloader.download({ url }, (response) =>
    response.status === 200 ? readUpTo(response, LARGEST_SAMPLE) : undefined,
  );
  return !hasFailed(body) && body?.ended ? body.bytes : undefined;
}

/** Compares a few of the addresses that a user's rule folds, and warns if they are different pages. */
export class MergeCheck {
  readonly #samples = new Map<string, number>();
  /** Folded rows whose leader is still to be fetched. */
  #undecided: number[] = [];
  #lookedUpTo = 0;

  constructor(
    private readonly store: Store,
    private readonly rules: Rules,
  ) {}

  /** Looks at newly folded addresses. Without a `downloader`, only those whose own page was once saved are compared. */
  async look(downloader?: Downloader, signal?: AbortSignal): Promise<void> {
    const { store, rules } = this;
    if (rules.settings.stripQuery.length === 0) return;
    const fresh = store.keys.foldedAfter(this.#lookedUpTo);
    this.#lookedUpTo = fresh.at(-1) ?? this.#lookedUpTo;
    for (const id of [...this.#undecided.splice(0), ...fresh]) {
      if (signal?.aborted) return;
      const variant = store.addresses.byId(id);
      const leader = variant && store.addresses.leader(variant.key);
      if (leader?.state === 'waiting' && this.#undecided.length < MOST_UNDECIDED) this.#undecided.push(id);
      if (variant && leader?.state === 'saved' && isPageType(leader.type ?? ''))
        await this.#compare(variant, leader, downloader);
    }
  }

  async #compare(variant: AddressRow, leader: AddressRow, downloader?: Downloader): Promise<void> {
    const { store } = this;
    const { keys } = this.rules;
    if (!downloader && variant.state !== 'saved') return;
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

    const saved = store.responses.original(leader.id)?.body;
    const other =
      store.responses.original(variant.id)?.body ?? (downloader && (await fetchSample(downloader, variant.url)));
    if (
      !saved ||
      !other ||
      sameSubstance({ address: answeredAt(leader), body: saved }, { address: variant.url, body: other })
    )
      return;
    this.#samples.set(id, SAMPLES_PER_KEY);
    store.cards.raise({ id, kind: 'rule-merges-pages', rule, key, examples: [leader.url, variant.url] });
  }
}

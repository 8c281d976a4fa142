import { statfsSync } from 'node:fs';
import { partsOf } from '../../../app/rules/spelling.ts';
import { ruleAdding } from '../../../app/rules/strip-query.ts';
import { isPageType } from '../../../app/rules/type-names.ts';
import type { Rules } from '../admit/rules.ts';
import type { Outcome } from '../process/outcome.ts';
import type { AddressRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import { RunawayWatch } from './runaway.ts';
import { SessionKeyWatch } from './session-keys.ts';

const LOW_DISK_BYTES = 500 * 2 ** 20;

/** Raises the cards that ask the user for a decision, and takes them back when their cause has gone. */
export class CardWatch {
  #sessionKeys = new SessionKeyWatch();
  #runaways = new RunawayWatch();

  constructor(
    private readonly cards: Store['cards'],
    private readonly rules: Rules,
  ) {}

  observe(row: AddressRow, outcome: Outcome): void {
    if (
      outcome.kind !== 'received' ||
      !('scan' in outcome.body) ||
      row.state !== 'saved' ||
      !isPageType(outcome.facts.type)
    )
      return;
    const body = outcome.body.snapshot ?? outcome.body.bytes;
    const { keys } = this.rules;
    for (const { address, key, files, bytes } of this.#sessionKeys.observe(row.url, row.key, body)) {
      const folded = keys.keyOf(address);
      const { host } = partsOf(folded);
      const id = `suggested-rule ${host} ${key}`;
      if (files === 0 || this.#alreadyStrips(folded, key)) this.cards.withdraw(id);
      else this.cards.raise({ id, kind: 'suggested-rule', host, key, address: folded, files, bytes });
    }
    const runaway = this.#runaways.observe(row.url, body);
    if (!runaway) return;
    const id = `runaway ${runaway.filter}`;
    if (this.#hasNeedlessKey(runaway.example)) this.cards.withdraw(id);
    else this.cards.raise({ id, kind: 'runaway', ...runaway });
  }

  checkDisk(dir: string): void {
    const { bavail, bsize } = statfsSync(dir);
    if (bavail * bsize < LOW_DISK_BYTES)
      this.cards.raise({ id: 'disk-low', kind: 'disk-low', freeBytes: bavail * bsize });
    else this.cards.withdraw('disk-low');
  }

  /** At the end of a run. A section that the crawl has come to the end of is no runaway. */
  settle(dir: string, isQueueEmpty: boolean): void {
    const { maxPages, maxSize } = this.rules.settings;
    for (const { id, kind } of this.cards.open()) {
      if (kind === 'disk-low') this.checkDisk(dir);
      if (kind === 'runaway' && isQueueEmpty && !maxPages && !maxSize) this.cards.withdraw(id);
    }
  }

  /** After a change of rules. */
  review(): void {
    const { settings, scope } = this.rules;
    this.#sessionKeys = new SessionKeyWatch();
    this.#runaways = new RunawayWatch();
    const { filters } = settings;
    for (const card of this.cards.open()) {
      const isAnswered =
        (card.kind === 'suggested-rule' && this.#alreadyStrips(card.address, card.key)) ||
        (card.kind === 'runaway' &&
          (filters.includes(card.filter) || scope.judge(card.example as AddressRow['url'], 'page', 0))) ||
        (card.kind === 'rule-merges-pages' && !this.#stillMerges(card.examples));
      if (isAnswered) this.cards.withdraw(card.id);
    }
  }

  /** A session key multiplies real pages, which skipping their section would lose. It has a card of its own. */
  #hasNeedlessKey(address: string): boolean {
    const { searchParams } = new URL(address);
    return this.cards.open().some((card) => card.kind === 'suggested-rule' && searchParams.has(card.key));
  }

  #alreadyStrips(address: string, key: string): boolean {
    const { stripQuery } = this.rules.settings;
    return `${ruleAdding(stripQuery, address, key)}` === `${stripQuery}`;
  }

  #stillMerges(examples: string[]): boolean {
    return new Set(examples.map((url) => this.rules.keys.keyOf(url as AddressRow['url']))).size === 1;
  }
}

import { statfsSync } from 'node:fs';
import { partsOf } from '../../../app/rules/spelling.ts';
import { ruleAdding } from '../../../app/rules/strip-query.ts';
import type { Address } from '../../../app/rules/url-key.ts';
import type { Rules } from '../admit/rules.ts';
import type { AddressRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import { IdleKeyWatch } from './idle-keys.ts';

const LOW_DISK_BYTES = 500 * 2 ** 20;

/** Raises the cards that ask the user for a decision, and takes them back when their cause has gone. */
export class CardWatch {
  #idleKeys = new IdleKeyWatch();

  constructor(
    private readonly cards: Store['cards'],
    private readonly rules: Rules,
  ) {}

  observe(row: AddressRow, body: Buffer): void {
    const { keys } = this.rules;
    for (const { address, key, files, bytes } of this.#idleKeys.observe(row.url, row.key, body)) {
      const folded = keys.keyOf(address);
      const { host } = partsOf(folded);
      const id = `suggested-rule ${host} ${key}`;
      if (files === 0 || this.#alreadyStrips(folded, key)) this.cards.withdraw(id);
      else this.cards.raise({ id, kind: 'suggested-rule', host, key, address: folded, files, bytes });
    }
  }

  checkDisk(dir: string): void {
    const { bavail, bsize } = statfsSync(dir);
    if (bavail * bsize < LOW_DISK_BYTES)
      this.cards.raise({ id: 'disk-low', kind: 'disk-low', freeBytes: bavail * bsize });
    else this.cards.withdraw('disk-low');
  }

  /** At the end of a run. */
  settle(dir: string): void {
    if (this.cards.open().some(({ kind }) => kind === 'disk-low')) this.checkDisk(dir);
  }

  /** After a change of rules. */
  review(): void {
    this.#idleKeys = new IdleKeyWatch();
    for (const card of this.cards.open()) {
      const isAnswered =
        (card.kind === 'suggested-rule' && this.#alreadyStrips(card.address, card.key)) ||
        (card.kind === 'large-linked-files' && this.rules.settings.included.includes(card.id)) ||
        (card.kind === 'rule-merges-pages' && !this.#stillMerges(card.examples));
      if (isAnswered) this.cards.withdraw(card.id);
    }
  }

  #alreadyStrips(address: string, key: string): boolean {
    const { stripQuery } = this.rules.settings;
    if (this.rules.keys.explain(address as Address).ignoredKeys.includes(key)) return true;
    return `${ruleAdding(stripQuery, address, key)}` === `${stripQuery}`;
  }

  #stillMerges(examples: string[]): boolean {
    return new Set(examples.map((url) => this.rules.keys.keyOf(url as AddressRow['url']))).size === 1;
  }
}

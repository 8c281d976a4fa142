import { statfsSync } from 'node:fs';
import type { Card } from '../../../app/progress.ts';
import { partsOf } from '../../../app/rules/spelling.ts';
import { ruleAdding } from '../../../app/rules/strip-query.ts';
import { isPageType } from '../../../app/rules/type-names.ts';
import type { AddressRow } from '../store/rows.ts';
import { RunawayWatch } from '../watch/runaway.ts';
import { SessionKeyWatch } from '../watch/session-keys.ts';
import type { Workspace } from '../workspace.ts';

const LOW_DISK_BYTES = 500 * 2 ** 20;

/** Raises the cards that ask the user for a decision, and takes them back when their cause has gone. */
export class Insights {
  readonly #workspace: Workspace;
  #sessionKeys = new SessionKeyWatch();
  #runaways = new RunawayWatch();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  raise(card: Card): void {
    const sql = 'INSERT INTO cards (id, card) VALUES (?1, ?2) ON CONFLICT (id) DO UPDATE SET card = ?2';
    this.#workspace.store.run(sql, card.id, JSON.stringify(card));
  }

  withdraw(id: string): void {
    this.#workspace.store.run('DELETE FROM cards WHERE id = ?', id);
  }

  observe(row: AddressRow, body: Buffer): void {
    if (!isPageType(row.type ?? '')) return;
    const { keys } = this.#workspace;
    for (const { address, key, files, bytes } of this.#sessionKeys.observe(row.url, row.key, body)) {
      const folded = keys.keyOf(address);
      const { host } = partsOf(folded);
      const id = `suggested-rule ${host} ${key}`;
      if (files === 0 || this.#alreadyStrips(folded, key)) this.withdraw(id);
      else this.raise({ id, kind: 'suggested-rule', host, key, address: folded, files, bytes });
    }
    const runaway = this.#runaways.observe(row.url, body);
    if (runaway) this.raise({ id: `runaway ${runaway.filter}`, kind: 'runaway', ...runaway });
  }

  checkDisk(): void {
    const { bavail, bsize } = statfsSync(this.#workspace.dir);
    if (bavail * bsize < LOW_DISK_BYTES) this.raise({ id: 'disk-low', kind: 'disk-low', freeBytes: bavail * bsize });
    else this.withdraw('disk-low');
  }

  /** After a change of rules. */
  review(): void {
    const { store, settings } = this.#workspace;
    this.#sessionKeys = new SessionKeyWatch();
    this.#runaways = new RunawayWatch();
    const { filters } = settings;
    for (const card of store.cards()) {
      const isAnswered =
        (card.kind === 'suggested-rule' && this.#alreadyStrips(card.address, card.key)) ||
        (card.kind === 'runaway' && filters.includes(card.filter)) ||
        (card.kind === 'rule-merges-pages' && !this.#stillMerges(card.examples));
      if (isAnswered) this.withdraw(card.id);
    }
  }

  #alreadyStrips(address: string, key: string): boolean {
    const { stripQuery } = this.#workspace.settings;
    return `${ruleAdding(stripQuery, address, key)}` === `${stripQuery}`;
  }

  #stillMerges(examples: string[]): boolean {
    return new Set(examples.map((url) => this.#workspace.keys.keyOf(url as AddressRow['url']))).size === 1;
  }
}

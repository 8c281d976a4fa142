import assert from 'node:assert/strict';
import type { LedgerQuery } from '../app/ledger.ts';
import { withApi } from './support/api.ts';
import { type Bench, count } from './support/bench.ts';
import { now } from './support/clock.ts';
import { addAddresses, type RowKind } from './support/store.ts';

export const about = "the window's questions to a large ledger";
export const onlyWhenNamed = true;

export default (bench: Bench) =>
  withApi(bench, async (call) => {
    /** Opens a small real copy, with generated rows added to its store. */
    async function copyWith(kind: RowKind, rows: number) {
      const { dir } = await bench.copy({ pages: 10 });
      addAddresses(dir, kind, rows);
      return call('openFolder', dir);
    }

    async function timed<Value>(label: string, ask: () => Promise<Value>): Promise<Value> {
      const startedAt = now();
      const value = await ask();
      bench.report(label, { ms: now() - startedAt });
      return value;
    }

    const rows = bench.size(1_000_000);
    for (const tab of ['saved', 'waiting', 'duplicates'] as const) {
      const { id } = await copyWith(tab, rows);
      const ask = (label: string, query?: Partial<LedgerQuery>) =>
        timed(`${tab}, ${count(rows)} addresses: ${label}`, () =>
          call('ledger', id, { tab, offset: 0, limit: 100, ...query }),
        );
      const { total } = await ask('open');
      assert.equal((await ask('scroll to the end', { offset: total - 100 })).rows.length, 100);
      assert((await ask('search', { search: '-42' })).total > 0);
      const sort = { by: 'url', descending: true };
      await ask('sort', { sort });
      await ask('scroll sorted', { sort, offset: total - 100 });
    }

    const addresses = bench.size(100_000);
    const { id } = await copyWith('sessions', addresses);
    const change = { stripQuery: ['site.test/topics/*=sid'] };
    const preview = await timed(`preview of a rule, ${count(addresses)} addresses`, () =>
      call('previewRules', id, change),
    );
    assert.equal(preview.filesBefore - preview.filesAfter, addresses - Math.ceil(addresses / 3));
  });

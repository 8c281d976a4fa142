import { DatabaseSync, type StatementSync } from 'node:sqlite';

type Value = string | number;

/** A temporary database, for what must be sorted or looked up and may not fit in memory. */
export class Scratch {
  readonly #db = new DatabaseSync('');
  /** Also keeps statements alive while they are iterated, which their iterators do not. */
  readonly #statements = new Map<string, StatementSync>();

  constructor() {
    this.#db.exec('PRAGMA journal_mode = OFF; PRAGMA cache_size = -4000; BEGIN');
  }

  static async lend<Result>(use: (scratch: Scratch) => Promise<Result>): Promise<Result> {
    using scratch = new Scratch();
    return await use(scratch);
  }

  [Symbol.dispose](): void {
    this.#db.close();
  }

  /** Returns whether a row changed. */
  run(sql: string, ...values: Value[]): boolean {
    return this.#prepare(sql).run(...values).changes > 0;
  }

  row<Row extends Value[]>(sql: string, ...values: Value[]): Row | undefined {
    return this.#prepare(sql).get(...values) as Row | undefined;
  }

  rows<Row extends Value[]>(sql: string, ...values: Value[]): Iterable<Row> {
    return this.#prepare(sql).iterate(...values) as Iterable<unknown> as Iterable<Row>;
  }

  #prepare(sql: string): StatementSync {
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.#db.prepare(sql);
      statement.setReturnArrays(true);
      this.#statements.set(sql, statement);
    }
    return statement;
  }
}

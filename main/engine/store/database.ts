import type { DatabaseSync, StatementSync } from 'node:sqlite';

export type SqlValue = string | number | Uint8Array | null;

interface Prepared {
  statement: StatementSync;
  toRow(values: SqlValue[]): unknown;
}

const BATCH_ROWS = 2000;

/** A connection that prepares each statement once. Nothing outside the store gets one. */
export class Database {
  readonly #prepared = new Map<string, Prepared>();

  constructor(readonly connection: DatabaseSync) {}

  exec(sql: string): void {
    this.connection.exec(sql);
  }

  /** Returns the id of the last inserted row. */
  run(sql: string, ...values: SqlValue[]): number {
    return Number(this.#prepare(sql).statement.run(...values).lastInsertRowid);
  }

  get<Row>(sql: string, ...values: SqlValue[]): Row | undefined {
    const { statement, toRow } = this.#prepare(sql);
    const found = statement.get(...values) as SqlValue[] | undefined;
    return found && (toRow(found) as Row);
  }

  all<Row>(sql: string, ...values: SqlValue[]): Row[] {
    const { statement, toRow } = this.#prepare(sql);
    return (statement.all(...values) as unknown as SqlValue[][]).map(toRow) as Row[];
  }

  *iterate<Row>(sql: string, ...values: SqlValue[]): Generator<Row> {
    const { statement, toRow } = this.#prepare(sql);
    for (const found of statement.iterate(...values)) yield toRow(found as unknown as SqlValue[]) as Row;
  }

  /** The first column of the first row. */
  value<Value extends SqlValue>(sql: string, ...values: SqlValue[]): Value | undefined {
    return (this.#prepare(sql).statement.get(...values) as Value[] | undefined)?.[0];
  }

  has(sql: string, ...values: SqlValue[]): boolean {
    return this.value(sql, ...values) !== undefined;
  }

  /** The first column of every row. */
  column<Value extends SqlValue>(sql: string, ...values: SqlValue[]): Value[] {
    return (this.#prepare(sql).statement.all(...values) as unknown as [Value][]).map(([value]) => value);
  }

  /** Walks the rows of `SELECT ... WHERE ...` by id, a batch at a time, so the caller may change and commit them. */
  *walk<Row extends { id: number }>(select: string, ...values: SqlValue[]): Generator<Row> {
    for (let after: number | undefined = 0; after !== undefined; ) {
      const rows: Row[] = this.all(`${select} AND id > ? ORDER BY id LIMIT ${BATCH_ROWS}`, ...values, after);
      after = rows[BATCH_ROWS - 1]?.id;
      yield* rows;
    }
  }

  #prepare(sql: string): Prepared {
    let prepared = this.#prepared.get(sql);
    if (!prepared) {
      // The binding makes objects several times more slowly than arrays.
      const statement = this.connection.prepare(sql);
      statement.setReturnArrays(true);
      const names = statement.columns().map(({ name }) => name);
      const blank = JSON.parse(JSON.stringify(Object.fromEntries(names.map((name) => [name, null]))));
      const toRow = (values: SqlValue[]): unknown => {
        const row = { ...blank };
        for (let at = 0; at < names.length; at++) if (values[at] !== null) row[names[at] as string] = values[at];
        return row;
      };
      prepared = { statement, toRow };
      this.#prepared.set(sql, prepared);
    }
    return prepared;
  }
}

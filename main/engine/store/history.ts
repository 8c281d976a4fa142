import type { Forgetting, RunKind, RunSummary } from '../../../app/history.ts';
import type { ChangeKind, UpdateSummary } from '../../../app/progress.ts';
import type { Reason } from '../../../app/reasons.ts';
import { HTML, XHTML } from '../../../app/rules/type-names.ts';
import type { Database } from './database.ts';
import type { AddressRow, ChangeRow, RunRow, Standing } from './rows.ts';

/** The update whose changes are listed. */
export const LAST_UPDATE = "(SELECT max(id) FROM runs WHERE kind = 'update' AND NOT undone)";

const ALTERS = '(settings NOT NULL OR EXISTS (SELECT 1 FROM changes WHERE run = runs.id AND altered))';
/** An update that was killed has answers that the folder is still to show. */
const WILL_ALTER = "(open AND kind = 'update' AND EXISTS (SELECT 1 FROM offers WHERE reason IS NULL))";
/** The user's edit that the change `c` took out of the folder. */
const EDIT_TAKEN_OUT = "(SELECT min(id) FROM captures WHERE address = c.id AND run = c.run AND form = 'edit')";
const PAGES_LISTED = `changes c JOIN addresses a USING (id) WHERE run = ? AND a.type IN ('${HTML}', '${XHTML}')`;
const STANDING = 'id, wasState, wasReason, wasStatus, wasCapture, wasRedirectTo, wasGone';
/** The captures that nothing needs once the runs up to `?1` can no longer be undone. */
const FORGOTTEN = `SELECT id FROM captures c WHERE run <= ?1
  AND NOT EXISTS (SELECT 1 FROM addresses WHERE id = c.address AND capture = c.id)
  AND NOT EXISTS (SELECT 1 FROM offers WHERE id = c.address AND capture = c.id)
  AND NOT EXISTS (SELECT 1 FROM changes WHERE id = c.address AND altered AND run > ?1 AND wasCapture = c.id)`;
const FREED = `WITH kept AS (SELECT body, snapshot FROM captures WHERE id NOT IN (${FORGOTTEN}))
  SELECT id, file, coalesce(length(bytes), 0) + iif(file IS NULL, 0, size) AS bytes FROM bodies
  WHERE id NOT IN (SELECT body FROM kept WHERE body NOT NULL UNION SELECT snapshot FROM kept WHERE snapshot NOT NULL)`;

type Label = Partial<Pick<ChangeRow, 'reason' | 'amount' | 'movedFrom'>>;

/** The runs, and where each address stood before a run altered it. */
export class History {
  #current?: RunRow;

  constructor(private readonly db: Database) {}

  byId(id: number | null): RunRow | undefined {
    return this.db.get('SELECT * FROM runs WHERE id = ?', id);
  }

  last(): RunRow | undefined {
    return this.db.get('SELECT * FROM runs ORDER BY id DESC LIMIT 1');
  }

  lastUpdate(): RunRow | undefined {
    return this.db.get(`SELECT * FROM runs WHERE id = ${LAST_UPDATE}`);
  }

  lastBefore(at: number): RunRow | undefined {
    return this.db.get('SELECT * FROM runs WHERE at < ? ORDER BY id DESC LIMIT 1', at);
  }

  /** The run that has work left. */
  open(): RunRow | undefined {
    this.#current ??= this.db.get('SELECT * FROM runs WHERE open');
    return this.#current;
  }

  get isUpdating(): boolean {
    return this.open()?.kind === 'update';
  }

  get wasUpdated(): boolean {
    return this.db.has("SELECT 1 FROM runs WHERE kind = 'update'");
  }

  /** When the site was last gone through. */
  lastVisitAt(): number | undefined {
    return this.db.value<number>("SELECT max(at) FROM runs WHERE kind IN ('import', 'update') OR id = 1") ?? undefined;
  }

  /** Pages, and the downloads that they link to. Each counts once, however many updates listed it. */
  pagesChangedSince(at: number): number {
    const sql = `SELECT count(DISTINCT c.id) FROM runs r CROSS JOIN changes c ON c.run = r.id CROSS JOIN addresses a ON a.id = c.id
      WHERE r.kind = 'update' AND NOT r.undone AND r.at > ? AND c.kind <> 'kept' AND NOT (c.kind = 'gone' AND c.wasGone) AND a.use = 'page'`;
    return this.db.value<number>(sql, at) ?? 0;
  }

  /** The run under way. A resume that changes nothing never asks, and so leaves no trace. */
  current(): RunRow {
    return this.open() ?? this.begin('copy');
  }

  begin(kind: RunKind, { target = null, at = Date.now() }: Partial<RunRow> = {}): RunRow {
    this.close();
    const sql =
      'INSERT INTO runs (kind, at, open, lastId, target) VALUES (?, ?, 1, (SELECT coalesce(max(id), 0) FROM addresses), ?)';
    this.db.run(sql, kind, at, target);
    return this.open() as RunRow;
  }

  /** A resume or a repair that asks for saved files again is an update, and can be undone. */
  beginUpdating(): void {
    const run = this.open();
    if (!run || !['copy', 'import', 'update'].includes(run.kind)) this.begin('update');
    else if (run.id > 1) this.amend(run, { kind: 'update' });
  }

  /** Whether another run came between an update and its end. */
  get hasUpdateLeft(): boolean {
    return (
      !this.open() && this.wasUpdated && this.db.has("SELECT 1 FROM addresses WHERE queued > 0 AND +category = 'saved'")
    );
  }

  close(): void {
    // What has been put back within the run is no alteration.
    this.db.exec(`
      UPDATE changes AS c SET altered = 0 WHERE run = (SELECT id FROM runs WHERE open) AND altered AND (wasState, wasCapture, wasRedirectTo, wasGone)
        IS (SELECT state, capture, redirectTo, gone FROM addresses WHERE id = c.id) AND ${EDIT_TAKEN_OUT} IS NULL;
      UPDATE runs SET open = 0 WHERE open`);
    this.reload();
  }

  /** After the store has been rolled back. */
  reload(): void {
    this.#current = undefined;
  }

  amend({ id }: RunRow, change: Partial<Pick<RunRow, 'kind' | 'force' | 'undone' | 'settings'>>): void {
    for (const [column, value] of Object.entries(change))
      this.db.run(`UPDATE runs SET ${column} = ? WHERE id = ?`, value, id);
    this.reload();
  }

  /** What `undo` would step back over. Copying more is never undone. */
  undoable(): RunRow | undefined {
    return this.db.get(
      `SELECT * FROM runs WHERE kind IN ('update', 'restore', 'accept', 'prune') AND NOT undone AND (${ALTERS} OR ${WILL_ALTER}) ORDER BY id DESC LIMIT 1`,
    );
  }

  /** The undo that `redo` would take back, unless something undoable has happened since. */
  redoable(): RunRow | undefined {
    const sql = `SELECT * FROM runs WHERE kind = 'undo' AND NOT undone AND id > ? AND ${ALTERS} ORDER BY id DESC LIMIT 1`;
    return this.db.get(sql, this.undoable()?.id ?? 0);
  }

  /** Call this before a row is changed in a way that undoing must take back. */
  willAlter(row: AddressRow): void {
    if (this.#record(row))
      this.db.run('UPDATE changes SET altered = 1 WHERE run = ? AND id = ?', this.current().id, row.id);
  }

  /** Lists a row among the run's changes, or with null takes it off the list. */
  list(row: AddressRow, kind: ChangeKind | null, { reason = null, amount = 0, movedFrom = null }: Label = {}): void {
    const sql = 'UPDATE changes SET kind = ?, reason = ?, amount = ?, movedFrom = ? WHERE run = ? AND id = ?';
    if (this.#record(row)) this.db.run(sql, kind, reason, amount, movedFrom, this.current().id, row.id);
  }

  changeOf(address: number, run: number | null = null): ChangeRow | undefined {
    return this.db.get(`SELECT * FROM changes WHERE run = coalesce(?, ${LAST_UPDATE}) AND id = ?`, run, address);
  }

  /** Why the last run to have a say on an address, up to this one, did not take the site's answer. */
  lastReason(address: number, run: number): Reason | undefined {
    const sql = 'SELECT reason FROM changes WHERE run IN (SELECT id FROM runs WHERE id <= ? AND NOT undone) AND id = ?';
    return this.db.value<Reason>(`${sql} ORDER BY run DESC LIMIT 1`, run, address) ?? undefined;
  }

  /** The addresses that a run lists in one way. */
  listed(run: number, kind: ChangeKind): number[] {
    return this.db.column('SELECT id FROM changes WHERE run = ? AND kind = ?', run, kind);
  }

  /** Where addresses stood before this run, with the user's edits, but for those that a later one has had a say in. */
  before(run: number): Standing[] {
    return this.db.all(
      `SELECT id, wasState, wasReason, wasStatus, coalesce(${EDIT_TAKEN_OUT}, wasCapture) AS wasCapture, wasRedirectTo, wasGone
       FROM changes c WHERE run = ?1 AND altered AND NOT EXISTS (
        SELECT 1 FROM changes later JOIN runs r ON r.id = later.run
        WHERE later.id = c.id AND later.altered AND later.run > ?1 AND NOT r.undone AND r.kind NOT IN ('undo', 'redo'))`,
      run,
    );
  }

  /** Where the addresses that have been altered since this run stood at its end. */
  after(run: number, address?: number): Standing[] {
    const select = `SELECT ${STANDING}, min(run) FROM changes WHERE altered AND run > ?`;
    return address
      ? this.db.all(`${select} AND id = ? GROUP BY id`, run, address)
      : this.db.all(`${select} GROUP BY id`, run);
  }

  /** The addresses that a run met first, and that came to nothing. */
  leftOver({ id, lastId }: RunRow): Iterable<AddressRow> {
    return this.db.walk(
      `SELECT * FROM addresses WHERE state IN ('waiting', 'failed', 'rejected') AND id > ? AND id <= (SELECT lastId FROM runs WHERE id > ? ORDER BY id LIMIT 1)`,
      lastId,
      id,
    );
  }

  summary(run: RunRow): UpdateSummary {
    const summary = { startedAt: new Date(run.at).toISOString(), new: 0, changed: 0, moved: 0, gone: 0, kept: 0 };
    const sql = 'SELECT kind, count(*) AS count FROM changes WHERE run = ? AND kind NOT NULL GROUP BY kind';
    for (const { kind, count } of this.db.all<{ kind: ChangeKind; count: number }>(sql, run.id)) summary[kind] = count;
    return summary;
  }

  /** The saved pages that a run found gone or could not take, the commonest reason first. `id` is one of them. */
  misses(run: number): (Pick<ChangeRow, 'id' | 'wasGone'> & { count: number })[] {
    return this.db.all(
      `SELECT count(*) AS count, min(c.id) AS id, wasGone FROM ${PAGES_LISTED}
       AND kind IN ('kept', 'gone') AND c.reason IS NOT 'edited' GROUP BY c.reason, wasGone ORDER BY count DESC`,
      run,
    );
  }

  countNewPages(run: number): number {
    return this.db.value<number>(`SELECT count(*) FROM ${PAGES_LISTED} AND kind = 'new'`, run) ?? 0;
  }

  summaries(): RunSummary[] {
    const sql = `SELECT run, count(*) AS versions, sum(iif(first, coalesce(length(bytes), size), 0)) AS bytes
      FROM (SELECT run, body, id = min(id) OVER (PARTITION BY body) AS first FROM captures WHERE body NOT NULL) JOIN bodies ON bodies.id = body GROUP BY run`;
    const brought = new Map(
      this.db.all<{ run: number; versions: number; bytes: number }>(sql).map(({ run, ...rest }) => [run, rest]),
    );
    return this.db.all<RunRow>('SELECT * FROM runs ORDER BY id').map((run) => {
      const { startedAt: at, ...changes } = this.summary(run);
      const altered = this.db.value<number>('SELECT count(*) FROM changes WHERE run = ? AND altered', run.id) ?? 0;
      const { id, kind, target, open, undone } = run;
      return {
        id,
        at,
        kind,
        target,
        finished: !open,
        undone: undone === 1,
        changes,
        altered,
        versions: 0,
        bytes: 0,
        ...brought.get(id),
      };
    });
  }

  /** What would go if the copy as `run` left it were the oldest one kept. */
  forgettable(run: number): Forgetting {
    const count = (sql: string): number => this.db.value<number>(sql, run) ?? 0;
    return {
      run,
      runs: count('SELECT count(*) FROM runs WHERE id < ?'),
      versions: count(`SELECT count(*) FROM (${FORGOTTEN} AND form <> 'redirect')`),
      bytes: count(`SELECT sum(bytes) FROM (${FREED})`),
    };
  }

  /** Returns the archived files that are now the caller's to delete. */
  forget(run: number): string[] {
    const freed = this.db.all<{ id: number; file: string | null }>(FREED, run);
    this.db.run(`DELETE FROM captures WHERE id IN (${FORGOTTEN})`, run);
    for (const { id } of freed) this.db.run('DELETE FROM bodies WHERE id = ?', id);
    this.db.run('DELETE FROM changes WHERE run <= ?', run);
    this.db.run('DELETE FROM runs WHERE id < ?', run);
    this.db.run('UPDATE runs SET settings = NULL WHERE id = ?', run);
    return freed.flatMap(({ file }) => file ?? []);
  }

  /** Nothing lies before the first run, so it costs no rows. */
  #record({ id, state, reason, status, capture, redirectTo, gone }: AddressRow): boolean {
    const run = this.current().id;
    const sql = `INSERT OR IGNORE INTO changes (run, ${STANDING}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`;
    if (run > 1) this.db.run(sql, run, id, state, reason, status, capture, redirectTo, gone);
    return run > 1;
  }
}

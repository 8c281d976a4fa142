import type { Database } from '../database.ts';

const EXAMPLES = 3;
const DECIDED = `category = 'skipped' AND reason IN ('clutter', 'endless', 'same-as-canonical', 'too-much-elsewhere')`;

export interface Tally {
  count: number;
  examples: string[];
}

/** What each of Sitefold's own decisions has left out, by its id, the largest first. */
export function leftOutByDecision(db: Database): (Tally & { id: string })[] {
  const sql = `SELECT url FROM addresses WHERE ${DECIDED} AND rule = ? AND id BETWEEN ? AND ? ORDER BY id LIMIT ${EXAMPLES}`;
  return db
    .all<{ rule: string; count: number; first: number; last: number }>(
      `SELECT rule, count(*) AS count, min(id) AS first, max(id) AS last FROM addresses WHERE ${DECIDED} GROUP BY rule ORDER BY count DESC`,
    )
    .map(({ rule, count, first, last }) => ({ id: rule, count, examples: db.column<string>(sql, rule, first, last) }));
}

/** The folded addresses on a site that have `text` where their key lacks it. */
export function foldedWithout(db: Database, site: string, text: string): Tally {
  const where = `category = 'folded' AND instr(origin, ?1) AND iif(?2 = '/', instr(key, '/-/'), instr(url, ?2) AND NOT instr(key, ?2))`;
  return {
    count: db.value<number>(`SELECT count(*) FROM addresses WHERE ${where}`, site, text) ?? 0,
    examples: db.column(`SELECT url FROM addresses WHERE ${where} ORDER BY id LIMIT ${EXAMPLES}`, site, text),
  };
}

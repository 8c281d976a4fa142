import { type Address, toAddress, type UrlKey } from '../../../app/rules/url-key.ts';
import { Scratch } from '../export/scratch.ts';
import type { Capture, Finding } from './capture.ts';

/** A redirect or an error this near to a good answer was a step on the way to it, and no version of the address. */
const ONE_VISIT_MS = 10 * 60_000;
const BETWEEN_CRAWLS_MS = 60 * 60_000;
const MOST_DAMAGE_NAMED = 20;
const BATCH = 500;

const SETTLE = [
  // Responses to anything but a GET.
  'DELETE FROM found WHERE record IN (SELECT id FROM notGets) OR request IN (SELECT id FROM notGets)',
  'CREATE INDEX byUrl ON found (url, date)',
  'CREATE INDEX byDigest ON found (digest) WHERE isRevisit = 0',
  `DELETE FROM found AS bad WHERE NOT isGood AND EXISTS (
     SELECT 1 FROM found WHERE url = bad.url AND isGood AND (bad.status >= 500 OR bad.status < 300 OR abs(date - bad.date) < ${ONE_VISIT_MS}))`,
  // An answer that repeats the one before it is no new version.
  `CREATE TABLE distinctOnes AS SELECT id, url, key, isGood, date, before NOT NULL AS isChange
   FROM (SELECT *, lag(likeness) OVER (PARTITION BY url ORDER BY date, id) AS before FROM found) WHERE before IS NOT likeness`,
  // A long pause parts two crawls, and one that changed nothing is joined to the one before it.
  `CREATE TABLE versions AS WITH
     paused AS (SELECT *, coalesce(date - lag(date) OVER (ORDER BY date, id) > ${BETWEEN_CRAWLS_MS}, 0) AS isFirst FROM distinctOnes),
     crawled AS (SELECT *, sum(isFirst) OVER (ORDER BY date, id) AS crawl FROM paused),
     judged AS (SELECT *, isFirst AND max(isChange) OVER (PARTITION BY crawl) AS begins FROM crawled),
     joined AS (SELECT *, sum(begins) OVER (ORDER BY date, id) AS era FROM judged),
     ranked AS (SELECT *, row_number() OVER (PARTITION BY era, url ORDER BY date, id) AS place FROM joined)
   SELECT id, url, key, isGood, date, dense_rank() OVER (ORDER BY era, place) AS round FROM ranked ORDER BY id`,
  'CREATE INDEX versionsByUrl ON versions (url, round)',
  'CREATE INDEX versionsByKey ON versions (key)',
  'CREATE INDEX versionsByRound ON versions (round)',
];

/** The captures of an archive by address, on disk. They come in rounds, oldest first, of at most one for each address. */
export class Catalog {
  readonly damage: string[] = [];
  readonly #scratch = new Scratch();
  readonly #keyOf: (url: Address) => UrlKey;

  constructor(keyOf: (url: Address) => UrlKey) {
    this.#keyOf = keyOf;
    this.#scratch.run(`CREATE TABLE found (id INTEGER PRIMARY KEY, url TEXT, key TEXT, date INT, status INT, isGood INT,
      isRevisit INT, digest TEXT, likeness TEXT, record TEXT, request TEXT)`);
    this.#scratch.run('CREATE TABLE captures (id INTEGER PRIMARY KEY, json TEXT)');
    this.#scratch.run('CREATE TABLE notGets (id TEXT PRIMARY KEY) WITHOUT ROWID');
  }

  [Symbol.dispose](): void {
    this.#scratch[Symbol.dispose]();
  }

  add(finding: Finding): void {
    if ('damage' in finding && this.damage.length < MOST_DAMAGE_NAMED) this.damage.push(finding.damage);
    if ('notGet' in finding)
      for (const id of finding.notGet) this.#scratch.run('INSERT OR IGNORE INTO notGets VALUES (?)', id);
    if (!('capture' in finding)) return;
    const { ids: [record = '', request = ''] = [], ...capture } = finding.capture;
    const { status, date, digest = '', fault, headers, repeats, body } = capture;
    const url = toAddress(capture.url);
    const isPart = status === 206 && !/^bytes 0-/.test(headers['content-range'] ?? '');
    if (!url || status === 304 || isPart) return;
    const isGood = status < 300 && !fault;
    const likeness = isGood ? digest || JSON.stringify(body ?? date) : `${status} ${headers.location}`;
    const values = [
      url,
      this.#keyOf(url),
      date,
      status,
      Number(isGood),
      Number(!!repeats),
      fault ? '' : digest,
      likeness,
      record,
      request,
    ];
    this.#scratch.run('INSERT INTO found VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)', ...values);
    this.#scratch.run('INSERT INTO captures VALUES (last_insert_rowid(), ?)', JSON.stringify(capture));
  }

  /** Orders what was added. */
  settle(): void {
    for (const sql of SETTLE) this.#scratch.run(sql);
  }

  /** When a round's first capture was made. Undefined after the last round. */
  dateOf(round: number): number | undefined {
    return this.#scratch.row<[number]>('SELECT min(date) FROM versions WHERE round = ?', round)?.[0] ?? undefined;
  }

  /** What the site answered by that round: at this address, or else at another that shares its file. */
  find(url: Address, round: number): Capture | undefined {
    const [id] =
      this.#scratch.row<[number]>(
        'SELECT id FROM versions WHERE url = ? AND round <= ? ORDER BY round DESC LIMIT 1',
        url,
        round,
      ) ??
      this.#scratch.row<[number]>(
        'SELECT id FROM versions WHERE key = ? AND isGood AND round <= ? ORDER BY round DESC LIMIT 1',
        this.#keyOf(url),
        round,
      ) ??
      [];
    const capture = id === undefined ? undefined : this.#capture(id);
    return capture?.repeats && capture.status < 300 ? this.#withBody(capture) : capture;
  }

  /** The addresses that have a capture in this round, in the archive's order. */
  *addressesIn(round: number): Generator<[url: Address, capture: () => Capture]> {
    for (let after = 0; ; ) {
      const sql = `SELECT rowid, url, id FROM versions WHERE round = ? AND rowid > ? ORDER BY rowid LIMIT ${BATCH}`;
      const rows = [...this.#scratch.rows<[number, Address, number]>(sql, round, after)];
      for (const [, url, id] of rows) yield [url, () => this.#capture(id)];
      if (rows.length < BATCH) return;
      after = rows.at(-1)?.[0] as number;
    }
  }

  #withBody(revisit: Capture): Capture {
    const [id] =
      (revisit.digest
        ? this.#scratch.row<[number]>('SELECT id FROM found WHERE digest = ? AND isRevisit = 0', revisit.digest)
        : undefined) ??
      this.#scratch.row<[number]>(
        'SELECT id FROM found WHERE url = ? AND isGood AND isRevisit = 0 AND date <= ? ORDER BY date DESC LIMIT 1',
        toAddress(revisit.repeats ?? '') ?? '',
        revisit.date,
      ) ??
      [];
    if (id === undefined)
      return { ...revisit, fault: 'its content is in another archive. Import a folder that holds both' };
    const { status, headers, body } = this.#capture(id);
    // These describe the bytes, which are the original's.
    const { 'content-encoding': _, 'transfer-encoding': __, 'content-length': ___, ...own } = revisit.headers;
    return { ...revisit, status: revisit.status || status, headers: { ...headers, ...own }, body };
  }

  #capture(id: number): Capture {
    return JSON.parse(this.#scratch.row<[string]>('SELECT json FROM captures WHERE id = ?', id)?.[0] as string);
  }
}

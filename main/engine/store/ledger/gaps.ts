import { liveAddress } from '../../../../app/hash-routes.ts';
import type { GapGroup, ProofFault, Verification } from '../../../../app/ledger.ts';
import { BROKEN_ON_SITE, type Reason } from '../../../../app/reasons.ts';
import type { Addresses } from '../addresses.ts';
import type { Database } from '../database.ts';
import { HAS_FAILED } from '../offers.ts';
import { PRIVATE_FOLDER, screenshotsOf } from '../private-path.ts';
import type { AddressRow, Meta } from '../rows.ts';
import { WAS_NOT_READ } from '../sitemaps.ts';

export const EXAMPLES_PER_GROUP = 5;

/** Text that only looked like an address is never missed. */
const REAL = "a.source != 'guess'";
const UNWANTED = "a.reason = 'type-not-allowed'";

const tally = (db: Database, category: string): number =>
  db.get<{ count: number }>('SELECT count FROM tallies WHERE category = ?', category)?.count ?? 0;

const examples = (db: Database, where: string, ...values: (string | number)[]): GapGroup['examples'] =>
  db
    .all<GapGroup['examples'][number]>(
      `SELECT a.url, r.url AS referrer FROM addresses a LEFT JOIN addresses r ON r.id = a.referrer
       WHERE ${where} ORDER BY a.id LIMIT ${EXAMPLES_PER_GROUP}`,
      ...values,
    )
    .map(({ url, referrer }) => ({ url, referrer }));

function byReason(db: Database, category: string, condition: string = REAL): GapGroup[] {
  const where = `a.category = ? AND ${condition}`;
  return db
    .all<{ reason: Reason; count: number; first: number; last: number }>(
      `SELECT a.reason, count(*) AS count, min(a.id) AS first, max(a.id) AS last
       FROM addresses a WHERE ${where} GROUP BY a.reason ORDER BY count DESC`,
      category,
    )
    .map(({ reason, count, first, last }) => ({
      reason,
      count,
      examples: examples(db, `${where} AND a.id BETWEEN ? AND ? AND a.reason = ?`, category, first, last, reason),
    }));
}

/** The files that are not as the store says, since another program kept them from being replaced or removed. */
function heldOpen(db: Database): GapGroup[] {
  const moves: Meta['deferred'] = JSON.parse(
    db.value<string>("SELECT value FROM meta WHERE name = 'deferred'") ?? '[]',
  );
  const paths = [...new Set(moves.flat())].filter((path) => path && !path.startsWith(PRIVATE_FOLDER)) as string[];
  const named = paths.slice(0, EXAMPLES_PER_GROUP).map((url) => ({ url, referrer: null }));
  return paths.length > 0 ? [{ reason: 'file-in-use', count: paths.length, examples: named }] : [];
}

/** The stretches of an imported archive that could not be read. No link may tell of what was in them. */
function lostInArchive(db: Database): GapGroup[] {
  const damage = db.column<string>(
    "SELECT each.value FROM meta, json_each(meta.value, '$.damage') AS each WHERE name = 'import'",
  );
  const named = damage.slice(0, EXAMPLES_PER_GROUP).map((url) => ({ url, referrer: null }));
  return damage.length > 0 ? [{ reason: 'archive-unreadable', count: damage.length, examples: named }] : [];
}

export type FailedPage = { url: string } & Pick<ProofFault, 'id' | 'lacks'>;

/** The group for pages that failed the proof, if there are any. */
export function proofGaps(pages: FailedPage[]): GapGroup[] {
  const examples = pages.slice(0, EXAMPLES_PER_GROUP).map(({ id, url, lacks }) => ({
    url: liveAddress(url),
    referrer: null,
    proof: { id, lacks, screenshots: screenshotsOf(id) },
  }));
  return pages.length > 0 ? [{ reason: 'fails-offline', count: pages.length, examples }] : [];
}

const failedPages = (db: Database): FailedPage[] =>
  db
    .all<{ id: number; url: string; fault: string }>(
      "SELECT id, url, fault FROM pages CROSS JOIN addresses USING (id) WHERE fault NOT NULL AND category = 'saved'",
    )
    .map(({ id, url, fault }) => ({ id, url, lacks: JSON.parse(fault) }));

function grouped(rows: { url: string; reason: Reason }[]): GapGroup[] {
  return Array.from(
    Map.groupBy(rows, ({ reason }) => reason),
    ([reason, members]) => ({
      reason,
      count: members.length,
      examples: members.slice(0, EXAMPLES_PER_GROUP).map(({ url }) => ({ url, referrer: null })),
    }),
  );
}

/** The user asked for these by name, so it is no excuse that they are broken or closed to copiers. */
function missedStarts(db: Database, addresses: Addresses): { url: string; reason: Reason }[] {
  return db
    .all<AddressRow>(
      "SELECT * FROM addresses WHERE source = 'start' AND referrer IS NULL AND (state <> 'saved' OR folded)",
    )
    .flatMap((start) => {
      const { state, reason } = addresses.destination(start);
      const isMissed =
        reason &&
        (BROKEN_ON_SITE.includes(reason) ||
          reason === 'robots' ||
          (state === 'rejected' && reason !== 'type-not-allowed'));
      return isMissed ? { url: start.url, reason } : [];
    });
}

/** Saved files that the last update could not check. They are whole, but may be out of date. */
export const uncheckedGaps = (db: Database): GapGroup[] =>
  grouped(
    db.all(
      `SELECT a.url, o.reason FROM offers o JOIN addresses a USING (id) WHERE ${HAS_FAILED} AND a.category = 'saved'`,
    ),
  );

/** What we could not get. This alone decides a run's ending, and it opens no file. */
export function realGaps(db: Database, addresses: Addresses): GapGroup[] {
  const gaps = [
    ...byReason(db, 'failed'),
    ...heldOpen(db),
    ...lostInArchive(db),
    ...byReason(db, 'saved', "a.reason IN ('render-failed', 'maybe-as-guest', 'same-notice')"),
    ...proofGaps(failedPages(db)),
    ...byReason(db, 'rejected', `${REAL} AND a.use != 'page' AND NOT ${UNWANTED}`),
  ];
  gaps.push(
    ...grouped(missedStarts(db, addresses)),
    ...grouped(db.all(`SELECT url, 'sitemap-unread' AS reason FROM sitemaps WHERE ${WAS_NOT_READ}`)),
  );
  const count = tally(db, 'waiting');
  if (count > 0) gaps.push({ reason: 'not-fetched', count, examples: examples(db, "a.category = 'waiting'") });
  return gaps;
}

function frozenPages(db: Database): GapGroup[] {
  const where = "a.id IN (SELECT id FROM pages WHERE verdict = 'frozen') AND +a.category = 'saved'";
  const count = db.value<number>(`SELECT count(*) FROM addresses a WHERE ${where}`) ?? 0;
  return count > 0 ? [{ reason: 'scripts-left-out', count, examples: examples(db, where) }] : [];
}

/** What the copy lacks according to the ledger, without a look at the folder. */
export function ledgerGaps(db: Database, addresses: Addresses): Verification {
  return {
    files: tally(db, 'saved'),
    gaps: realGaps(db, addresses),
    edited: byReason(db, 'saved', "a.reason = 'edited'"),
    brokenOnSite: [
      ...byReason(db, 'broken'),
      ...byReason(db, 'rejected', `${REAL} AND a.use = 'page' AND NOT ${UNWANTED}`),
    ],
    leftOut: [...byReason(db, 'skipped'), ...byReason(db, 'rejected', UNWANTED), ...frozenPages(db)],
  };
}

import { hash } from 'node:crypto';
import type { Reason } from '../../../app/reasons.ts';
import { isPageType, isTextType, SVG, UNKNOWN_BINARY } from '../../../app/rules/type-names.ts';
import { hasShrunk, type TextChange } from '../compare/change.ts';
import type { Comparison } from '../compare/comparison.ts';
import { likeness } from '../signs/substance.ts';
import type { DocumentSource } from '../store/originals.ts';
import { type AddressRow, answeredAt, type CaptureRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import { missesOf, NEARLY_ALL } from './misses.ts';

/** A style, a script or data that has shrunk to this is an error message that was sent as a success. */
const LONGEST_ERROR_TEXT = 300;
/** So many replaced pages under one new title are one notice, whatever else varies. */
const LEAST_NAMESAKES = 3;
const MOST_HOMES = 10;

/** A new version of a saved file, and the evidence about it. */
export interface Case {
  row: AddressRow;
  shown: CaptureRow;
  offered: CaptureRow;
  amount: number;
  /** Equal for the same edit to a page that has several addresses, such as `list` and `list/?sort=1`. */
  news?: string;
  /** Equal for files that look the same. Absent if this one still says what it said. */
  look?: string;
  /** Of a page whose text has been replaced. */
  replacement?: { newTitle?: string };
  objection?: Reason;
}

function familyOf(type: string | null): string {
  if (isPageType(type ?? '')) return 'page';
  if (type === SVG || type?.startsWith('image/')) return 'image';
  return isTextType(type ?? '') ? 'text' : 'binary';
}

const endsWell = ({ bytes }: DocumentSource): boolean =>
  /<\/html\s*>/i.test(bytes.toString('latin1', Math.max(0, bytes.length - 8192)));
const isStump = (before: DocumentSource, after: DocumentSource): boolean =>
  endsWell(before) &&
  after.bytes.length < before.bytes.length &&
  /^.{0,1000}<html\b(?!.*<\/(?:html|body))/is.test(after.bytes.toString('latin1'));
export const lookOf = (row: AddressRow, { bytes, charset }: DocumentSource): string =>
  likeness(answeredAt(row), bytes, charset);

const asksForPassword = ({ bytes }: DocumentSource): boolean =>
  /<input\b[^<>]{0,500}\btype\s*=\s*["']?password/i.test(bytes.toString('latin1'));

function objectionToPage(change: TextChange, before: DocumentSource, after: DocumentSource): Reason | undefined {
  if (change.hasShrunk || after.bytes.length === 0) return 'lost-text';
  if (change.isStranger) return 'other-site';
  if (change.kept < 0.5 && asksForPassword(after) && !asksForPassword(before)) return 'lost-text';
  return change.amount > 0 && isStump(before, after) ? 'cut-short' : undefined;
}

export function examine(
  store: Store,
  comparison: Comparison,
  row: AddressRow,
  shown: CaptureRow,
  offered: CaptureRow,
): Case {
  const [before, after] = [comparison.pageOf(shown), comparison.pageOf(offered)];
  const found = { row, shown, offered };
  if (before && after) {
    const change = comparison.of(row.origin, before, after);
    const objection = objectionToPage(change, before, after);
    const newTitle = (offered.title !== shown.title && offered.title) || undefined;
    return {
      ...found,
      objection,
      amount: change.amount || Number(newTitle !== undefined),
      news:
        change.amount > 0
          ? hash('sha1', `${row.url.replace(/\/?(\?.*)?$/, '')} ${offered.title} ${change.edit}`)
          : undefined,
      look: change.kept < 0.5 ? lookOf(row, after) : undefined,
      replacement: change.isReplaced ? { newTitle } : undefined,
    };
  }
  const [was = 0, size = 0] = [shown, offered].map(({ body }) => store.captures.body(body)?.size);
  // A picture may change its format and an archive its packing, but neither becomes the other, nor a page.
  const isOtherKind =
    familyOf(shown.type) !== familyOf(offered.type) &&
    !(shown.type === UNKNOWN_BINARY && familyOf(offered.type) === 'image');
  const isMessage = familyOf(offered.type) === 'text' && size <= LONGEST_ERROR_TEXT && hasShrunk(was, size);
  return {
    ...found,
    amount: 1,
    look: String(offered.body),
    objection: size === 0 || isMessage ? 'lost-text' : isOtherKind ? 'other-kind' : undefined,
  };
}

function object(group: Case[], reason: Reason): void {
  for (const each of group) each.objection ??= reason;
}

/** Files that differed do not come to look the same. Some sites answer for a lost page with their first one. */
function objectToLookalikes(store: Store, comparison: Comparison, cases: Case[]): void {
  const { addresses, captures, history } = store;
  const lookAt = (row: AddressRow, version?: CaptureRow): string => {
    const page = comparison.pageOf(version);
    if (page) return lookOf(row, page);
    // Equal files of format 1 have a body each.
    const { size, checksum } = captures.body(version?.body) ?? {};
    return `${size} ${checksum}`;
  };
  const homes = Iterator.from(addresses.starts())
    .take(MOST_HOMES)
    .flatMap((start) => {
      const row = addresses.destination(start);
      const shown = captures.byId(row.capture);
      const versions = shown && isPageType(shown.type ?? '') ? [shown, captures.latest(row.id)] : [];
      return versions.map((version) => ({ row, shown: shown as CaptureRow, look: lookAt(row, version) }));
    })
    .toArray();
  for (const [look, group] of Map.groupBy(cases, ({ look }) => look)) {
    const [first, ...others] = [...group, ...homes.filter((home) => home.look === look)];
    if (!look || !first || others.length === 0) continue;
    const formerLook = lookAt(first.row, first.shown);
    if (others.some(({ row, shown }) => shown.body !== first.shown.body && lookAt(row, shown) !== formerLook))
      object(group, 'same-page');
  }
  // A notice is still one when the other pages have come back.
  const stillAlike = ({ row, offered }: Case): boolean => history.changeOf(row.id, offered.run)?.reason === 'same-page';
  object(cases.filter(stillAlike), 'same-page');
}

function objectToNamesakes(cases: Case[]): void {
  for (const [title, group] of Map.groupBy(cases, ({ replacement }) => replacement?.newTitle)) {
    if (title && new Set(group.map(({ shown }) => shown.title)).size >= LEAST_NAMESAKES) object(group, 'same-page');
  }
}

/** What has been replaced while the rest of the site went is another site's. */
function objectToSurvivors(store: Store, cases: Case[]): void {
  const run = store.history.current().id;
  const replaced = cases.filter(({ replacement }) => replacement);
  const { fresh, earlier } = missesOf(store, run);
  const others = store.ledger.counts().pages - replaced.length;
  const isNearlyAll = (missed: number, of: number): boolean => missed >= Math.max(2, NEARLY_ALL * of);
  const wasHeld = ({ row }: Case): boolean => store.history.lastReason(row.id, run) === 'other-site';
  if (isNearlyAll(fresh, others - earlier)) object(replaced, 'other-site');
  else if (isNearlyAll(fresh + earlier, others)) object(replaced.filter(wasHeld), 'other-site');
}

/** Adds the objections that no single case could show. */
export function weighTogether(store: Store, comparison: Comparison, cases: Case[]): void {
  objectToLookalikes(store, comparison, cases);
  objectToNamesakes(cases);
  objectToSurvivors(store, cases);
}

import { hash } from 'node:crypto';
import type { Reason } from '../../../app/reasons.ts';
import { isPageType, isTextType, SVG, UNKNOWN_BINARY } from '../../../app/rules/type-names.ts';
import { hasShrunk, type TextChange } from '../compare/change.ts';
import { Comparison } from '../compare/comparison.ts';
import type { Mirror } from '../mirror/staging.ts';
import { putAt, showing } from '../mirror/versions.ts';
import { likeness } from '../signs/substance.ts';
import type { DocumentSource } from '../store/originals.ts';
import { type AddressRow, answeredAt, type CaptureRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import { judgeMoves } from './moves.ts';

/** A style, a script or data that has shrunk to this is an error message that was sent as a success. */
const LONGEST_ERROR_TEXT = 300;
/** So many replaced pages under one new title are one notice, whatever else varies. */
const LEAST_NAMESAKES = 3;
/** When this share of its pages is gone or refused, a site is not itself. */
export const NEARLY_ALL = 0.8;
/** What was saved under one of these is not worth protecting. */
const STOPGAPS: readonly (Reason | null)[] = ['maybe-as-guest', 'render-failed', 'data-failed', 'same-notice'];

/** A new version of a saved file, and the evidence about it. */
interface Case {
  row: AddressRow;
  shown: CaptureRow;
  offered: number;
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
const lookOf = (row: AddressRow, { bytes, charset }: DocumentSource): string =>
  likeness(answeredAt(row), bytes, charset);

const asksForPassword = ({ bytes }: DocumentSource): boolean =>
  /<input\b[^<>]{0,500}\btype\s*=\s*["']?password/i.test(bytes.toString('latin1'));

function objectionToPage(change: TextChange, before: DocumentSource, after: DocumentSource): Reason | undefined {
  if (change.hasShrunk || after.bytes.length === 0) return 'lost-text';
  if (change.isStranger) return 'other-site';
  if (change.kept < 0.5 && asksForPassword(after) && !asksForPassword(before)) return 'lost-text';
  return change.amount > 0 && isStump(before, after) ? 'cut-short' : undefined;
}

function examine(store: Store, comparison: Comparison, row: AddressRow, shown: CaptureRow, offered: CaptureRow): Case {
  const [before, after] = [comparison.pageOf(shown), comparison.pageOf(offered)];
  const found = { row, shown, offered: offered.id };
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

/** Adds the objections that no single case could show. */
function weighTogether(store: Store, comparison: Comparison, cases: Case[]): void {
  const object = (group: Case[], reason: Reason): void => {
    for (const each of group) each.objection ??= reason;
  };
  // Some sites answer for a lost page with their first one.
  const homes = new Set(
    Array.from(store.addresses.starts(), (start) => store.addresses.destination(start))
      .slice(0, 10)
      .flatMap((home) => {
        const page = comparison.pageOf(store.captures.byId(home.capture));
        return page ? lookOf(home, page) : [];
      }),
  );
  for (const [look, group] of Map.groupBy(cases, ({ look }) => look)) {
    if (look && (homes.has(look) || new Set(group.map(({ shown }) => shown.body)).size > 1)) object(group, 'same-page');
  }
  for (const [title, group] of Map.groupBy(cases, ({ replacement }) => replacement?.newTitle)) {
    if (title && new Set(group.map(({ shown }) => shown.title)).size >= LEAST_NAMESAKES) object(group, 'same-page');
  }
  const missed = store.history.misses(store.history.current().id).reduce((sum, { count }) => sum + count, 0);
  const replaced = cases.filter(({ replacement }) => replacement);
  if (missed >= Math.max(2, NEARLY_ALL * (store.ledger.counts().pages - replaced.length)))
    object(replaced, 'other-site');
}

/** An address that only led to a file does not become a page of its own by answering with the site's notice. */
function keepLeadsFromNotices(copy: Mirror, comparison: Comparison, notices: Set<string | undefined>): void {
  const { store } = copy;
  const standings = store.history.before(store.history.current().id).filter(({ id, wasState }) => {
    const row = wasState === 'redirected' || wasState === 'twin' ? store.addresses.byId(id) : undefined;
    const page = row?.state === 'saved' && comparison.pageOf(store.captures.byId(row.capture));
    if (!page || !notices.has(lookOf(row, page))) return false;
    store.history.list(row, null);
    return true;
  });
  putAt(copy, standings);
}

/** Decides which of the new versions the folder shows. The others are held: stored, listed, and one click away. */
export function judgeOffers(copy: Mirror): void {
  const { store, staging } = copy;
  const { captures, history, offers } = store;
  const unjudged = offers.unjudged();
  if (unjudged.length === 0) return;
  staging.commit();
  const run = history.current();
  const comparison = new Comparison(store, (id) => captures.latest(id));
  const cases = unjudged.flatMap(({ id, capture, redirectTo }) => {
    const row = store.addresses.byId(id) as AddressRow;
    const [shown, offered] = [captures.byId(row.capture), captures.byId(capture)];
    return shown && offered && redirectTo === null ? examine(store, comparison, row, shown, offered) : [];
  });
  weighTogether(store, comparison, cases);
  const isTaken = ({ row, shown, objection }: Case): boolean =>
    !objection || run.force === 1 || STOPGAPS.includes(row.reason) || shown.run === run.id;
  const taken = cases.filter(isTaken);
  const held = cases.filter((each) => !isTaken(each));
  // Moves are judged while the folder still shows the site as it was.
  judgeMoves(
    copy,
    comparison,
    unjudged.filter(({ redirectTo }) => redirectTo !== null),
    new Set(held.map(({ row }) => row.id)),
  );
  const edited = new Set(taken.filter(({ shown }) => shown.form === 'edit').map(({ row }) => row.url as string));
  const standings = taken.filter(({ row }) => !edited.has(row.url)).map(({ row, offered }) => showing(row, offered));
  for (const { url } of putAt(copy, standings)) edited.add(url);
  const told = new Set<string | undefined>();
  for (const each of cases) {
    const { row, amount, objection, shown, news } = each;
    const reason = edited.has(row.url) ? 'edited' : isTaken(each) ? undefined : objection;
    if (reason) offers.hold(row.id, reason);
    if (reason) history.list(row, amount > 0 ? 'kept' : null, { reason, amount });
    else if (shown.run !== run.id) history.list(row, amount > 0 && !told.has(news) ? 'changed' : null, { amount });
    if (news && !reason) told.add(news);
  }
  staging.commit();
  if (held.length > 0) keepLeadsFromNotices(copy, comparison, new Set(held.map(({ look }) => look)));
  staging.commit();
}

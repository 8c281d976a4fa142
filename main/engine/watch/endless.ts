import QuickLRU from 'quick-lru';
import { endlessDecision, holds } from '../../../app/rules/learned.ts';
import { partsOf } from '../../../app/rules/spelling.ts';
import type { Admitting } from '../admit/admission.ts';
import { type Reading, readingOf } from '../compare/novelty.ts';
import { blocksOf } from '../compare/own-text.ts';
import type { Outcome } from '../process/outcome.ts';
import type { AddressRow } from '../store/rows.ts';
import { type Kinship, kinshipOf, namesOf } from './families.ts';
import { Family } from './family.ts';
import { learn } from './learn.ts';
import { type ArrivedPage, pageIn } from './pages.ts';

const REMEMBERED_FAMILIES = 5000;
/** Of the pages that an earlier run saved, this many remind a stopped family of what it has said. */
const RECALLED_PAGES = 300;
const EXPORT_TYPE = /\/(?:calendar|csv|json|xml|rss|atom)/;
const MOST_UNVOUCHED = 500_000;

/**
 * Stops calendars, facets and offsets. A family of addresses is stopped once a long run of its pages has given nothing
 * new, and even then only the links on such pages are left out: one link from a page with news brings an address back,
 * and one page with news sets its family going again.
 */
export class EndlessWatch {
  readonly #families = new QuickLRU<string, Family>({ maxSize: REMEMBERED_FAMILIES });
  /** The ids of the addresses that only pages without news link to. */
  readonly #unvouched = new Set<number>();

  constructor(private readonly copy: Admitting) {
    for (const { id } of copy.store.addresses.withReason('skipped', ['endless'])) this.#unvouched.add(id);
  }

  /** `isFirst` unless an update has fetched the address again. */
  observe(row: AddressRow, outcome: Outcome, isFirst: boolean): void {
    if (
      (row.use !== 'page' && !row.key.includes('?')) ||
      outcome.kind === 'unchanged' ||
      this.copy.rules.settings.everything
    )
      return;
    const page = pageIn(outcome);
    if (outcome.kind === 'skipped' && !page) return;
    const kinship = kinshipOf(row.key);
    const families = namesOf(kinship).map((name) => this.#family(name, name === kinship.facets));
    if (!isFirst) return families.some(({ isStopped }) => isStopped) ? undefined : this.#vouch(row, page);

    for (const family of families) family.count(kinship.choices);
    const due = families.filter(({ isDue }) => isDue);
    // Pages that scripts build are all alike until those have run.
    if (due.length === 0 || page?.scan.scriptShell) return this.#vouch(row, page);

    const file = outcome.kind === 'received' ? outcome : undefined;
    const isExport = EXPORT_TYPE.test(file?.facts.type ?? '');
    const news = page
      ? this.#newsFor(due, row, page)
      : due.map((family) => file !== undefined && family.weigh(file.digest, isExport));
    const found = this.copy.store.addresses.justFoundBy(row.id);
    const leadsOn = found.some((link) => this.#promises(link, kinship));
    for (const [at, family] of due.entries()) {
      // A file or a failure has no links, so it cannot go on for ever.
      if (!page && !news[at] && outcome.kind !== 'redirected') family.recordDeadEnd();
      else family.record(news[at] === true, leadsOn);
      if (family.isStopped && (news[at] || leadsOn)) this.#restart(family);
    }
    if (leadsOn || news.every(Boolean)) return this.#vouch(row, page);

    const pages = found.filter(({ use, state }) => use === 'page' && state === 'waiting');
    if (this.#unvouched.size < MOST_UNVOUCHED) for (const link of pages) this.#unvouched.add(link.id);
    for (const family of due) if (family.isBarren && !family.isStopped) this.#stop(family);
    for (const link of pages) this.#leaveOutIfStopped(link);
  }

  /** After a change of rules. */
  review(): void {
    for (const family of this.#families.values()) family.isStopped = this.#isStopped(family.name);
  }

  #isStopped(name: string): boolean {
    const { settings, learned } = this.copy.rules;
    return learned.endless.includes(name) && holds(settings, endlessDecision(name));
  }

  #family(name: string, isFacets: boolean): Family {
    let family = this.#families.get(name);
    if (!family) {
      family = new Family(name, isFacets, this.#isStopped(name));
      this.#families.set(name, family);
    }
    return family;
  }

  #newsFor(families: Family[], row: AddressRow, page: ArrivedPage): boolean[] {
    const reading = readingOf(blocksOf(page.source));
    const plain = this.#plainPageBehind(row);
    return families.map((family) => {
      if (family.isStopped && !family.hasRead) this.#recall(family, row);
      if (plain) family.read(plain);
      return family.read(reading);
    });
  }

  #readingOf(id: number): Reading | undefined {
    const source = this.copy.store.captures.source(id);
    return source && readingOf(blocksOf(source));
  }

  /** `/article?month=2` says what `/article` said. */
  #plainPageBehind(row: AddressRow): Reading | undefined {
    const { path, query } = partsOf(row.key);
    const referrer = query ? this.copy.store.addresses.byId(row.referrer) : undefined;
    if (!referrer || partsOf(referrer.key).path !== path) return undefined;
    const fields = query.split('&');
    const isPlainer = partsOf(referrer.key)
      .query.split('&')
      .every((field) => !field || fields.includes(field));
    return isPlainer ? this.#readingOf(referrer.id) : undefined;
  }

  #recall(family: Family, besides: AddressRow): void {
    let left = RECALLED_PAGES;
    for (const { id, key } of this.copy.store.keys.savedPages(besides.origin)) {
      const kinship = kinshipOf(key);
      if (id === besides.id || !namesOf(kinship).includes(family.name)) continue;
      family.count(kinship.choices);
      const reading = left-- > 0 && this.#readingOf(id);
      if (reading) family.read(reading);
    }
  }

  /** Whether a newly found address may hold something that the page it was found on does not. */
  #promises(link: AddressRow, from: Kinship): boolean {
    if (!link.queued) return false;
    if (link.use !== 'page' && !link.key.includes('?')) return true;
    const { series, facets, choices } = kinshipOf(link.key);
    if (link.use !== 'page') return !series || !this.#family(series, false).isDull;
    if (facets && this.#families.get(facets)?.recombines(choices)) return false;
    return !series || (series !== from.series && !this.#family(series, false).isDull);
  }

  #stop(family: Family): void {
    const { store, rules } = this.copy;
    if (!holds(rules.settings, endlessDecision(family.name))) return;
    family.isStopped = true;
    learn(this.copy, { endless: [...rules.learned.endless, family.name] });
    for (const id of this.#unvouched) this.#leaveOutIfStopped(store.addresses.byId(id) as AddressRow);
  }

  #leaveOutIfStopped(row: AddressRow): void {
    const { store, rules, admission } = this.copy;
    if (row.state !== 'waiting' || !row.queued || row.override || admission.underWay.has(row.id)) return;
    if (row.source === 'start' || row.source === 'sitemap' || row.source === 'redirect') return;
    const kinship = kinshipOf(row.key);
    const families = namesOf(kinship).map((name) => this.#family(name, name === kinship.facets));
    const stopping = families.filter(
      (family) => family.isStopped && (!family.isFacets || family.recombines(kinship.choices)),
    );
    // One trap may stop several families. The first gets the credit, so that the user sees one decision.
    const stopped =
      stopping.length > 0 && rules.learned.endless.find((name) => stopping.some((family) => family.name === name));
    const isIncluded = families.some(({ name }) => !holds(rules.settings, endlessDecision(name)));
    if (!stopped || isIncluded) return;
    store.addresses.markSkipped(row, { reason: 'endless', rule: endlessDecision(stopped) });
    admission.refresh(row);
  }

  #restart(family: Family): void {
    const { rules, admission } = this.copy;
    family.isStopped = false;
    learn(this.copy, { endless: rules.learned.endless.filter((name) => name !== family.name) });
    admission.rejudge(['endless'], 'skipped', ({ rule }) => rule !== endlessDecision(family.name));
  }

  /** Whatever a page with news links to is worth a request. */
  #vouch(row: AddressRow, page?: ArrivedPage): void {
    const { store, admission } = this.copy;
    if (this.#unvouched.size === 0 || !page) return;
    const variants = store.addresses.justFoundBy(row.id).filter(({ folded }) => folded);
    const ids = admission.admitLinks(row, page.scan, page.url).targets.flatMap((target) => target?.id ?? []);
    for (const id of [...ids, ...variants.flatMap(({ key }) => store.addresses.leader(key)?.id ?? [])]) {
      const link = this.#unvouched.delete(id) && store.addresses.byId(id);
      const leader = link && store.addresses.leader(link.key);
      if (leader) this.#unvouched.delete(leader.id);
      if (leader && leader.reason === 'endless') admission.judgeAgain(leader);
    }
  }
}

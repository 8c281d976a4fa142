import { isPageType } from '../../../app/rules/type-names.ts';
import type { DocumentSource } from '../store/originals.ts';
import type { CaptureRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import { type TextChange, textChange } from './change.ts';
import { blocksOf, identityOf, type Template, without } from './own-text.ts';
import { SAMPLED_PAGES, templatesOf } from './templates.ts';

/** A block that came or went on this share of the pages that have it is the site's doing. */
const SITE_WIDE = 0.25;

/** Compares versions of pages by their own text. `after` gives a saved address's later version, if it has one. */
export class Comparison {
  readonly #before: (origin: string) => Template;
  readonly #after: (origin: string) => Template;
  readonly #churns = new Map<string, Map<string, number>>();

  constructor(
    private readonly store: Store,
    private readonly after: (id: number) => CaptureRow | undefined,
    private readonly before = (id: number) => store.captures.byId(store.addresses.byId(id)?.capture),
  ) {
    this.#before = templatesOf(store, (id) => this.pageOf(before(id)));
    this.#after = templatesOf(store, (id) => this.pageOf(after(id)));
  }

  pageOf(version: CaptureRow | undefined): DocumentSource | undefined {
    return isPageType(version?.type ?? '') ? this.store.captures.sourceOf(version) : undefined;
  }

  ownText(origin: string, page: DocumentSource): string[] {
    return this.#before(origin).ownText(blocksOf(page));
  }

  of(origin: string, before: DocumentSource, after: DocumentSource): TextChange {
    const [old, current] = [this.#before(origin), this.#after(origin)];
    const isSiteWide = (block: string): boolean =>
      (this.#churnOf(origin).get(identityOf(block)) ?? 0) >=
      Math.max(2, SITE_WIDE * Math.max(old.countOf(block), current.countOf(block)));
    return textChange(before, after, { old, current, isSiteWide });
  }

  /** For each block, the number of sampled pages on which it came or went. */
  #churnOf(origin: string): Map<string, number> {
    let churn = this.#churns.get(origin);
    if (churn) return churn;
    churn = new Map();
    for (const id of this.store.files.samplePages(origin, SAMPLED_PAGES)) {
      const versions = [this.before(id), this.after(id)];
      if (versions[0]?.id === versions[1]?.id) continue;
      const [before, after] = versions.map((version) => this.pageOf(version)).map((page) => page && blocksOf(page));
      if (!before || !after) continue;
      for (const identity of new Set([...without(before, after), ...without(after, before)].map(identityOf)))
        churn.set(identity, (churn.get(identity) ?? 0) + 1);
    }
    this.#churns.set(origin, churn);
    return churn;
  }
}

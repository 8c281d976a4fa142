import { isPageType } from '../../../app/rules/type-names.ts';
import type { DocumentSource } from '../store/originals.ts';
import type { CaptureRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import { type TextChange, textChange } from './change.ts';
import { blocksOf, type Template } from './own-text.ts';
import { templatesOf } from './templates.ts';

/** Compares versions of pages by their own text. `after` gives a saved address's later version, if it has one. */
export class Comparison {
  readonly #before: (origin: string) => Template;
  readonly #after: (origin: string) => Template;

  constructor(
    private readonly store: Store,
    after: (id: number) => CaptureRow | undefined,
    before?: (id: number) => CaptureRow | undefined,
  ) {
    this.#before = templatesOf(store, before && ((id) => this.pageOf(before(id))));
    this.#after = templatesOf(store, (id) => this.pageOf(after(id)));
  }

  pageOf(version: CaptureRow | undefined): DocumentSource | undefined {
    return isPageType(version?.type ?? '') ? this.store.captures.sourceOf(version) : undefined;
  }

  ownText(origin: string, page: DocumentSource): string[] {
    return this.#before(origin).ownText(blocksOf(page));
  }

  of(origin: string, before: DocumentSource, after: DocumentSource): TextChange {
    return textChange(before, after, [this.#before(origin), this.#after(origin)]);
  }
}

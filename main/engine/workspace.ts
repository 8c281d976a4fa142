import { availableParallelism } from 'node:os';
import type { Settings } from '../../app/project.ts';
import { makeFilters } from '../../app/rules/filters.ts';
import { makeScope, scopeReady } from '../../app/rules/scope.ts';
import { type Address, keyMaker } from '../../app/rules/url-key.ts';
import { Admission } from './crawl/admission.ts';
import { Resolver } from './crawl/resolver.ts';
import { Scanner } from './crawl/scanner.ts';
import { Staging } from './mirror/staging.ts';
import type { Store } from './store/store.ts';

/** An open project: its store, its folder and its rules. Everything that needs no network works on this. */
export class Workspace {
  readonly dir: string;
  readonly store: Store;
  readonly staging: Staging;
  readonly admission: Admission;
  readonly scanner: Scanner;
  readonly resolver = new Resolver();
  settings!: Settings;
  keys!: ReturnType<typeof keyMaker>;
  filters!: ReturnType<typeof makeFilters>;
  scope!: ReturnType<typeof makeScope>;
  /** The addresses that the scope is measured from: start addresses, once they have answered. */
  roots: Address[] = [];

  constructor(dir: string, store: Store, scanThreads: number = Math.min(2, availableParallelism() - 1)) {
    this.dir = dir;
    this.store = store;
    this.staging = new Staging(dir, store, scanThreads > 0);
    this.admission = new Admission(this);
    this.scanner = new Scanner(scanThreads);
  }

  async close(): Promise<void> {
    await Promise.all([this.scanner.close(), this.staging.close()]);
  }

  /** Judges new addresses by these settings. `applyRules` brings the old ones in line. */
  async use(settings: Settings): Promise<void> {
    await scopeReady(settings);
    this.settings = settings;
    this.keys = keyMaker(settings);
    this.filters = makeFilters(settings.filters, settings.foldUrls);
    this.readRoots();
  }

  readRoots(): void {
    this.roots = this.store.column<Address>(
      "SELECT root FROM addresses WHERE source = 'start' AND root NOT NULL ORDER BY id",
    );
    this.store.setMeta('roots', this.roots);
    this.scope = makeScope(this.settings, this.roots);
    this.admission.reset();
  }
}

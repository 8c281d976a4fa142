import { closeSync, openSync, readSync } from 'node:fs';
import { setImmediate as breathe } from 'node:timers/promises';
import type { Failure } from '../../../app/reasons.ts';
import { isUnreachable } from '../../../app/reasons.ts';
import type { Address } from '../../../app/rules/url-key.ts';
import type { Admitting } from '../admit/admission.ts';
import { LISTED, takeEntry } from '../admit/sitemap-entries.ts';
import type { Downloader } from '../download/downloader.ts';
import { downloadSitemap, sitemapsOf } from '../download/sitemaps.ts';
import { looksLikeSitemap } from '../links/sitemap.ts';
import type { Mirror } from '../mirror/staging.ts';
import type { Outcome } from '../process/outcome.ts';
import type { AddressRow, SitemapRow } from '../store/rows.ts';
import type { Activity } from './activity.ts';

interface SitemapParts extends Admitting, Mirror {
  downloader: Downloader;
  activity: Activity;
  isCutOff(failure: Failure, url: Address): Promise<boolean>;
}

const AT_ONCE = 4;
const SNIFFED_BYTES = 8192;

/** Finds and reads sitemaps beside the crawl, which does not wait for them. */
export class Sitemaps {
  readonly #reading = new Set<number>();

  constructor(private readonly parts: SitemapParts) {}

  /** Due once the scope is known. */
  async discover(): Promise<void> {
    const { store, rules, downloader, activity } = this.parts;
    const found = await sitemapsOf(downloader, rules.settings, rules.roots);
    if (activity.signal.aborted) return;
    for (const sitemap of found) store.sitemaps.add({ ...sitemap, level: 0 });
    this.readPending();
  }

  /** With sniffing on, a saved document that is a sitemap is read as one too. */
  sniff(row: AddressRow, outcome: Outcome): void {
    const { store, staging, rules } = this.parts;
    if (!rules.settings.sniffSitemaps || outcome.kind !== 'received' || row.path === null) return;
    if (!/xml|gzip/.test(outcome.facts.type) || row.declared === 'text/html') return;
    staging.settle(row.path);
    const opening = Buffer.alloc(SNIFFED_BYTES);
    const descriptor = openSync(staging.locate(row.path), 'r');
    const length = readSync(descriptor, opening);
    closeSync(descriptor);
    if (!looksLikeSitemap(opening.subarray(0, length))) return;
    store.sitemaps.add({ url: row.url, speaksFor: row.url, source: 'sniffed', level: 0 });
    this.readPending();
  }

  readPending(): void {
    const { store, activity } = this.parts;
    for (const sitemap of store.sitemaps.unread(2 * AT_ONCE)) {
      if (activity.signal.aborted || this.#reading.size >= AT_ONCE || this.#reading.has(sitemap.id)) continue;
      this.#reading.add(sitemap.id);
      void activity.track(async () => {
        await this.#read(sitemap);
        this.#reading.delete(sitemap.id);
        this.readPending();
      });
    }
  }

  async #read(sitemap: SitemapRow): Promise<void> {
    const { store, rules, admission, downloader, activity } = this.parts;
    let kept = 0;
    const fault = await downloadSitemap(downloader, rules.filters, sitemap, async (entries, isFirst) => {
      kept = (isFirst ? 0 : kept) + entries.filter((entry) => takeEntry(this.parts, sitemap, entry)).length;
      store.sitemaps.setKept(sitemap.id, kept);
      await breathe();
      return !activity.signal.aborted;
    });
    if (activity.signal.aborted || (fault && isUnreachable(fault) && (await this.parts.isCutOff(fault, sitemap.url))))
      return;
    const isADocument = fault?.reason === 'not-a-sitemap' || fault?.reason === 'damaged-sitemap';
    if (store.sitemaps.markRead(sitemap.id, fault) && isADocument) admission.admit(sitemap.url, LISTED);
  }
}

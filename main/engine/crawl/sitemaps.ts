import { closeSync, openSync, readSync } from 'node:fs';
import { setImmediate as breathe, setTimeout as sleep } from 'node:timers/promises';
import type { Failure } from '../../../app/reasons.ts';
import { type Address, toAddress } from '../../../app/rules/url-key.ts';
import type { Reply } from '../fetch/client.ts';
import { failureOfStatus, isTransient } from '../fetch/status.ts';
import { looksLikeSitemap, readSitemap } from '../links/sitemap.ts';
import { originOf } from '../store/addresses.ts';
import type { AddressRow, SitemapRow } from '../store/rows.ts';
import { fetchFollowing } from './aside.ts';
import type { Crawl } from './crawl.ts';
import { backOffMs, failureIn, isUnreachable } from './failures.ts';
import type { Arrival } from './keep.ts';
import { addSitemap, LISTED, takeEntry } from './sitemap-entries.ts';

const AT_ONCE = 4;
const SNIFFED_BYTES = 8192;

async function* chunksOf(reply: Reply): AsyncGenerator<Buffer> {
  for (let chunk = await reply.read(); chunk; chunk = await reply.read()) yield chunk;
}

/** Finds and reads sitemaps beside the crawl, which does not wait for them. */
export class Sitemaps {
  readonly #crawl: Crawl;
  readonly #reading = new Set<number>();

  constructor(crawl: Crawl) {
    this.#crawl = crawl;
  }

  /** Due once the scope is known. */
  async discover(): Promise<void> {
    const { workspace, robots } = this.#crawl;
    const { store, settings, roots } = workspace;
    const named = settings.sitemapUrls.flatMap((text) => toAddress(text, roots[0]) ?? []);
    for (const url of named) addSitemap(store, { url, speaksFor: url, source: 'user', level: 0 });
    const mayAddPages = settings.readSitemaps && settings.scope !== 'page' && settings.depth !== 0;
    for (const origin of mayAddPages ? new Set(roots.map(originOf)) : []) {
      const file = await robots.of(origin);
      if (this.#crawl.signal.aborted) return;
      const speaksFor = `${origin}/` as Address;
      const listed = 'sitemaps' in file ? file.sitemaps.flatMap((text) => toAddress(text, speaksFor) ?? []) : [];
      for (const url of listed) addSitemap(store, { url, speaksFor, source: 'robots', level: 0 });
      if (listed.length === 0)
        addSitemap(store, { url: `${origin}/sitemap.xml` as Address, speaksFor, source: 'guess', level: 0 });
    }
    this.#readPending();
  }

  /** With sniffing on, a saved document that is a sitemap is read as one too. */
  sniff(row: AddressRow, content: Arrival['content']): void {
    const { store, settings, staging } = this.#crawl.workspace;
    if (!settings.sniffSitemaps || row.declared === 'text/html') return;
    let head = 'bytes' in content ? content.bytes : Buffer.alloc(SNIFFED_BYTES);
    if ('file' in content) {
      const descriptor = openSync(staging.locate(content.file), 'r');
      head = head.subarray(0, readSync(descriptor, head));
      closeSync(descriptor);
    }
    if (!looksLikeSitemap(head.subarray(0, SNIFFED_BYTES))) return;
    addSitemap(store, { url: row.url, speaksFor: row.url, source: 'sniffed', level: 0 });
    this.#readPending();
  }

  #readPending(): void {
    const { workspace, signal } = this.#crawl;
    for (const sitemap of workspace.store.all<SitemapRow>(
      `SELECT * FROM sitemaps WHERE done = 0 ORDER BY id LIMIT ${2 * AT_ONCE}`,
    )) {
      if (signal.aborted || this.#reading.size >= AT_ONCE || this.#reading.has(sitemap.id)) continue;
      this.#reading.add(sitemap.id);
      void this.#crawl.track(async () => {
        await this.#readWithRetries(sitemap);
        this.#reading.delete(sitemap.id);
        this.#readPending();
      });
    }
  }

  async #readWithRetries(sitemap: SitemapRow): Promise<void> {
    const { workspace, signal } = this.#crawl;
    const { store, settings, admission } = workspace;
    let fault = await this.#read(sitemap);
    for (let failures = 1; fault && isTransient(fault) && failures <= settings.retries; failures++) {
      await sleep(backOffMs(failures), undefined, { signal }).catch(() => {});
      fault = await this.#read(sitemap);
    }
    if (signal.aborted || (fault && isUnreachable(fault) && (await this.#crawl.isCutOff(fault, sitemap.url)))) return;
    if (
      fault &&
      sitemap.source === 'guess' &&
      sitemap.kept === 0 &&
      !store.value('SELECT 1 FROM sitemap_drops WHERE sitemap = ?', sitemap.id)
    ) {
      store.run('DELETE FROM sitemaps WHERE id = ?', sitemap.id);
      return;
    }
    const sql = 'UPDATE sitemaps SET done = 1, kept = ?, reason = ?, detail = ? WHERE id = ?';
    store.run(sql, sitemap.kept, fault?.reason ?? null, fault?.detail ?? null, sitemap.id);
    if (fault?.reason === 'not-a-sitemap' || fault?.reason === 'damaged-sitemap') admission.admit(sitemap.url, LISTED);
  }

  async #read(sitemap: SitemapRow): Promise<Failure | undefined> {
    const { workspace, client, robots, frontier, hosts, signal } = this.#crawl;
    const origin = originOf(sitemap.url);
    const typed = sitemap.source === 'user';
    // A sitemap that robots.txt itself names is meant to be read.
    const objection = sitemap.source === 'robots' ? undefined : await robots.objection(sitemap.url, origin, typed);
    if (objection) return objection;
    const slot = await frontier.borrow(origin);
    let reply: Reply | undefined;
    try {
      await hosts.at(origin).turn(signal);
      const answer = await fetchFollowing(client, sitemap.url, { signal, start: typed });
      if ('failure' in answer) return answer.failure;
      reply = answer.reply;
      if (reply.status !== 200) return failureOfStatus(reply.status, reply.headers);
      sitemap.kept = 0;
      const batches = readSitemap(chunksOf(reply));
      for (let batch = await batches.next(); !signal.aborted; batch = await batches.next()) {
        if (batch.done) return batch.value;
        for (const entry of batch.value) if (takeEntry(workspace, sitemap, entry)) sitemap.kept++;
        workspace.store.run('UPDATE sitemaps SET kept = ? WHERE id = ?', sitemap.kept, sitemap.id);
        await breathe();
      }
      return { reason: 'stopped' };
    } catch (error) {
      return failureIn(error);
    } finally {
      reply?.cancel();
      slot.release();
    }
  }
}

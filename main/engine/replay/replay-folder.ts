import { randomBytes } from 'node:crypto';
import { setImmediate as breathe } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { liveAddress } from '../../../app/hash-routes.ts';
import { isJsonType, JAVASCRIPT, PDF, SVG } from '../../../app/rules/type-names.ts';
import { toAddress } from '../../../app/rules/url-key.ts';
import type { Rules } from '../admit/rules.ts';
import { postedQuery } from '../download/posted-queries.ts';
import { type Scan, scanDocument, scannersReady } from '../links/scan.ts';
import { HLS_TYPES, isStreamType } from '../links/streams.ts';
import { baseOf, type PageTreatment, withLinks } from '../mirror/documents.ts';
import { pageEncodingFor } from '../mirror/page-encoding.ts';
import type { Mirror } from '../mirror/staging.ts';
import { storedAnswer, storedCopyOf } from '../render/stored-answers.ts';
import { charsetOf } from '../store/originals.ts';
import { type AddressRow, answeredAt, type SavedRow } from '../store/rows.ts';
import { indexOf, type Listed } from './address-index.ts';
import { DerivedFiles } from './derived-files.ts';
import { piecePath, REPLAY_FOLDER, SEARCH_PATH, shardPath, sourcePath } from './format.ts';
import replayScript from './in-page/main.ts?classic-script';
import searchScript from './in-page/search.ts?classic-script';
import workerScript from './in-page/worker.ts?classic-script';
import { callingRuntime, pieceOf } from './pieces.ts';
import type { Plan } from './plan.ts';
import { type PagePlace, revivedSource, treatPage } from './rewrite-page.ts';
import { writeSearchIndex } from './search-index.ts';

/** Raised whenever pages or pieces are to be written differently. */
const VERSION = '1';
/** A script may name a large download without ever reading it. */
const LARGEST_UNASKED_DATA = 16 * 2 ** 20;

/** Writes `_sitefold/`, and gives the pages that need it their script. */
export class ReplayFolder implements PageTreatment {
  readonly #copy: Mirror & { rules: Rules };
  readonly #plan: Plan;
  readonly #folder: string;

  constructor(copy: Mirror & { rules: Rules }, plan: Plan) {
    // Any local page may load a script whose path it knows. Only this copy's pages know this one.
    const name = copy.store.meta.get('replayFolder') ?? randomBytes(8).toString('hex');
    copy.store.meta.set('replayFolder', name);
    this.#copy = copy;
    this.#plan = plan;
    this.#folder = `${REPLAY_FOLDER}/${name}`;
  }

  markOf(id: number): number {
    const treatment = this.#plan.treatments.get(id);
    return treatment ? crc32(`${VERSION} ${treatment} ${this.#folder}`) | 0 : 0;
  }

  apply(row: AddressRow, page: Buffer, scan: Scan): Buffer {
    const treatment = this.#plan.treatments.get(row.id);
    // A snapshot that only sends the reader on does that without scripts.
    if (!treatment || (treatment === 'revive' && scan.refresh !== undefined)) return page;
    return treatPage(
      page,
      treatment,
      this.#placeOf(row, treatment === 'revive' ? (this.#originalOf(row)?.scan ?? scan) : scan, scan.encoding),
    );
  }

  /** The search index takes long on a large site, and is left as it is until the copy `isFinal`. */
  async write(isFinal: boolean): Promise<void> {
    const { treatments, hasSearch } = this.#plan;
    const files = new DerivedFiles(this.#copy, this.#folder);
    await scannersReady('text/html');
    if (treatments.values().some((treatment) => treatment !== 'search')) {
      const stamp = this.#writeIndex(files);
      await this.#writePieces(files, stamp);
    }
    if (hasSearch) {
      files.putText('search.js', `\ufeff${searchScript}`);
      if (isFinal) await writeSearchIndex(this.#copy.store, files, VERSION);
      else files.keep(SEARCH_PATH);
    }
    files.removeTheRest();
  }

  *#listed(): Generator<Listed> {
    const { addresses, files } = this.#copy.store;
    const listing = (url: string, { path, fetchedAt, use }: AddressRow): Listed[] =>
      path ? [{ url, path, at: fetchedAt ?? 0, isUrgent: use === 'script' || use === 'style' || use === 'font' }] : [];
    for (const row of files.all()) yield* listing(answeredAt(row), row);
    for (const rows of [addresses.aliases(), addresses.leadingOn('redirected')]) {
      for (const row of rows) yield* listing(row.url, addresses.destination(row));
    }
  }

  /** Returns a stamp that changes when any address comes to lead elsewhere. */
  #writeIndex(files: DerivedFiles): string {
    const { common, shards } = indexOf(this.#listed());
    const start = callingRuntime('start', { ...common, hasSearch: this.#plan.hasSearch });
    const texts = shards.map((entries) => callingRuntime('deliver', entries));
    files.putText('replay.js', `\ufeff${replayScript};\n${start}`);
    files.putText('worker.js', callingRuntime('deliver', workerScript));
    for (const [shard, text] of texts.entries()) files.putText(shardPath(shard), text);
    return String(texts.reduce((sum, text) => crc32(text, sum), crc32(start)));
  }

  async #writePieces(files: DerivedFiles, indexStamp: string): Promise<void> {
    const { store } = this.#copy;
    const destinationOf = (id: number): number =>
      store.addresses.destination(store.addresses.byId(id) ?? ({ id } as AddressRow)).id;
    let hasHls = false;
    const read = new Set(store.scripts.readIds().map(destinationOf));
    for (const row of store.files.all()) {
      const stamp = `${VERSION} ${row.capture} ${crc32(answeredAt(row))}`;
      if (this.#plan.treatments.get(row.id) === 'revive')
        files.put(sourcePath(row.path), `${stamp} ${indexStamp}`, () => this.#sourceOf(row));
      if (!read.has(row.id) && !this.#mayBeRead(row)) continue;
      files.put(piecePath(row.path), stamp, () => this.#pieceOf(row, read.has(row.id)));
      hasHls ||= HLS_TYPES.includes(row.type ?? '');
      await breathe();
    }
    if (hasHls) files.putText('player.js', `\ufeff${(await import('./in-page/player.ts?classic-script')).default}`);
  }

  #mayBeRead({ type, use, bytes, referrer }: SavedRow): boolean {
    if (type === JAVASCRIPT) return use !== 'page' || bytes <= LARGEST_UNASKED_DATA;
    if (type === SVG || isStreamType(type) || use === 'script') return true;
    // A player reads a stream's segments itself.
    if (use === 'media') return isStreamType(this.#copy.store.addresses.byId(referrer)?.type ?? null);
    return (
      bytes <= LARGEST_UNASKED_DATA &&
      (use === 'asset' ? type !== PDF : isJsonType(type ?? undefined) && use !== 'page')
    );
  }

  #pieceOf(row: SavedRow, wasRead: boolean): string | undefined {
    const { headers, body } = storedAnswer(storedCopyOf(this.#copy), row) ?? {};
    const type = row.type as string;
    // Of pictures, only a sheet of symbols is read rather than shown.
    if (!headers || !body || (type === SVG && !wasRead && !/<symbol|<defs|\sid=/.test(body.toString('latin1'))))
      return undefined;
    const charset = charsetOf(headers);
    const pageEncoding = pageEncodingFor(this.#copy.store, row, { bytes: body, type, charset });
    return pieceOf({ url: postedQuery(row.url)?.url ?? answeredAt(row), type, headers, body, charset, pageEncoding });
  }

  #originalOf(row: AddressRow): { body: Buffer; scan: Scan } | undefined {
    const { headers = {}, body } = this.#copy.store.captures.original(row.id) ?? {};
    return body && { body, scan: scanDocument(body, row.type as string, charsetOf(headers)) };
  }

  /** What the site sent for a rendered page, with its links as they stand. Nothing new is let into the copy. */
  #sourceOf(row: SavedRow): string | undefined {
    const { store, rules } = this.#copy;
    const { body, scan } = this.#originalOf(row) ?? {};
    if (!body || !scan) return undefined;
    const base = baseOf(answeredAt(row), scan);
    const targets = scan.references.map(({ value, kind }) => {
      const url = kind === 'link' || kind === 'tentative' ? toAddress(value, base) : undefined;
      const leader = url && store.addresses.leader(rules.keys.keyOf(url));
      return url && { url, path: leader ? store.addresses.destination(leader).path : null };
    });
    const linked = withLinks(body, scan, { base, targets }, row.path);
    return callingRuntime('revive', revivedSource(linked, this.#placeOf(row, scan, scan.encoding)));
  }

  #placeOf(row: AddressRow, scan: Scan, charset: string): PagePlace {
    const url = answeredAt(row);
    const base = scan.base === undefined ? undefined : baseOf(url, scan);
    return { path: row.path as string, folder: this.#folder, url: liveAddress(url), base, charset };
  }
}

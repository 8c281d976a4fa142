import { basename } from 'node:path';
import { withoutRoute } from '../../../app/hash-routes.ts';
import { version } from '../../../package.json';
import type { AddressRow, SavedRow } from '../store/rows.ts';
import { answeredAt } from '../store/rows.ts';
import { Output } from './output.ts';
import { Scratch } from './scratch.ts';
import type { Exported, ExportedCopy } from './source.ts';
import {
  type Extent,
  type Fields,
  fieldLines,
  httpHead,
  newRecordId,
  type Payload,
  RecordWriter,
} from './warc-record.ts';

export const SOFTWARE = `Sitefold ${version}`;
const NOTHING = Buffer.alloc(0);

/** A record that answers for an address. */
export interface IndexEntry extends Extent {
  url: string;
  date: string;
  status: number;
  mime: string;
  digest: string;
}

/** The address that answered. */
export const targetOf = (row: AddressRow): string => withoutRoute(answeredAt(row));

export const dateOf = (row: AddressRow, { project }: ExportedCopy): string =>
  new Date(row.fetchedAt ?? project.createdAt).toISOString();

/** A file that was checked by a conditional request, or fetched in parts, is whole all the same. */
const statusOf = ({ status }: AddressRow): number => (!status || status === 304 || status === 206 ? 200 : status);

class WarcWriter {
  readonly #source: ExportedCopy;
  readonly #records: RecordWriter;
  readonly #onRecord?: (capture: IndexEntry) => void;
  readonly #infoId = newRecordId();
  readonly #scratch: Scratch;

  constructor(source: ExportedCopy, records: RecordWriter, scratch: Scratch, onRecord?: (capture: IndexEntry) => void) {
    this.#source = source;
    this.#records = records;
    this.#scratch = scratch;
    this.#onRecord = onRecord;
    scratch.run(
      'CREATE TABLE targets (url TEXT PRIMARY KEY, record TEXT, date TEXT, digest TEXT, size INTEGER) WITHOUT ROWID',
    );
  }

  info(name: string): Promise<void> {
    const fields = {
      'WARC-Type': 'warcinfo',
      'WARC-Record-ID': this.#infoId,
      'WARC-Date': new Date().toISOString(),
      'WARC-Filename': name,
      'Content-Type': 'application/warc-fields',
    };
    const about = { software: SOFTWARE, format: 'WARC File Format 1.1', isPartOf: this.#source.project.name };
    return this.#records.write(fields, Buffer.from(fieldLines(about)), NOTHING);
  }

  async file(row: SavedRow): Promise<void> {
    const { store, files } = this.#source;
    const { headers = {}, body } = store.captures.original(row.id) ?? {};
    const file = body ? undefined : files.open(row);
    const [payload, size = 0] = [body ?? file?.bytes ?? file?.chunks, body?.length ?? file?.size];
    if (payload) await this.#response(row, httpHead(statusOf(row), headers, size), payload, size);
  }

  redirect(row: AddressRow): Promise<void> {
    return this.#response(row, httpHead(statusOf(row), this.#source.store.captures.headers(row.id), 0), NOTHING, 0);
  }

  /** Pages link to every address that shares a file, so each needs a record in order to replay. */
  async revisit(url: string, original: AddressRow): Promise<void> {
    const known = this.#scratch.row<[string, string, string, string, number]>(
      'SELECT * FROM targets WHERE url = ? AND record IS NOT NULL',
      targetOf(original),
    );
    if (!known || !this.#claim(url)) return;
    const [target, record, date, digest, size] = known;
    const fields = {
      ...this.#fields('revisit', url, date),
      'WARC-Profile': 'http://netpreserve.org/warc/1.1/revisits/identical-payload-digest',
      'WARC-Payload-Digest': digest,
      'WARC-Refers-To': record,
      'WARC-Refers-To-Target-URI': target,
      'WARC-Refers-To-Date': date,
      'Sitefold-Folded': 'true',
    };
    const status = statusOf(original);
    const head = httpHead(status, this.#source.store.captures.headers(original.id), size);
    await this.#records.write(fields, head, NOTHING, (extent) =>
      this.#onRecord?.({ ...extent, url, date, status, mime: 'warc/revisit', digest }),
    );
  }

  async #response(row: AddressRow, head: Buffer, payload: Payload, size: number): Promise<void> {
    const [url, date] = [targetOf(row), dateOf(row, this.#source)];
    // The routes of one document share its response.
    if (!this.#claim(url)) return;
    await this.#records.write(this.#fields('response', url, date), head, payload, (extent, fields) => {
      const digest = fields['WARC-Payload-Digest'] as string;
      this.#scratch.run(
        'UPDATE targets SET record = ?, date = ?, digest = ?, size = ? WHERE url = ?',
        fields['WARC-Record-ID'] as string,
        date,
        digest,
        size,
        url,
      );
      this.#onRecord?.({ ...extent, url, date, status: statusOf(row), mime: row.type ?? 'unk', digest });
    });
  }

  /** Whether this address has no record yet. */
  #claim(url: string): boolean {
    return this.#scratch.run('INSERT OR IGNORE INTO targets (url) VALUES (?)', url);
  }

  #fields(type: string, url: string, date: string): Fields {
    return {
      'WARC-Type': type,
      'WARC-Record-ID': newRecordId(),
      'WARC-Warcinfo-ID': this.#infoId,
      'WARC-Target-URI': url,
      'WARC-Date': date,
      'Content-Type': 'application/http; msgtype=response',
    };
  }
}

/** Appends the copy's original responses to `output` as a WARC file called `name`. */
export async function appendWarc(
  source: ExportedCopy,
  { output, name, scratch }: { output: Output; name: string; scratch: Scratch },
  onRecord?: (capture: IndexEntry) => void,
): Promise<void> {
  const { store, steps } = source;
  const warc = new WarcWriter(source, new RecordWriter(output, /\.gz$/i.test(name)), scratch, onRecord);
  await warc.info(name);
  for (const row of store.files.all()) {
    await warc.file(row);
    await steps.take();
  }
  for (const row of store.addresses.leadingOn('redirected')) {
    await warc.redirect(row);
    await steps.take(0);
  }
  await output.drain();
  for (const row of store.addresses.aliases()) {
    const leader = (row.folded && store.addresses.leader(row.key)) || row;
    await warc.revisit(withoutRoute(row.url), leader.state === 'twin' ? store.addresses.destination(leader) : leader);
    await steps.take(0);
  }
  await output.drain();
}

/** A name that ends in `.gz` gets a compressed file. */
export async function writeWarc(source: ExportedCopy, draft: string, to: string): Promise<Exported> {
  const bytes = await Scratch.lend((scratch) =>
    Output.to(draft, (output) => appendWarc(source, { output, name: basename(to), scratch })),
  );
  return { files: source.store.ledger.counts().saved - source.files.leftOut.count, bytes };
}

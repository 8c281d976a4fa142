import { neededHeaders } from '../fetch/echoes.ts';
import type { Database } from './database.ts';
import {
  type Digest,
  type DocumentSource,
  digestOf,
  type Headers,
  type Original,
  type Packed,
  pack,
  sourceOf,
  unpack,
} from './originals.ts';
import type { BodyRow, CaptureRow, ResponseFacts } from './rows.ts';

export type NewCapture = Pick<CaptureRow, 'address' | 'run' | 'form'> &
  Partial<Pick<CaptureRow, 'body' | 'snapshot' | 'trouble'>> & { facts: Partial<ResponseFacts>; headers: Headers };

export type Body = Omit<BodyRow, 'coding' | 'bytes'> & { isPacked: number };

const SHOWN = 'FROM captures WHERE id = (SELECT capture FROM addresses WHERE id = ?)';
const BODY = 'SELECT id, hash, size, checksum, file, coding NOT NULL AS isPacked FROM bodies';

/** Every version of every address, and their bodies. A method that takes an `address` reads the one that is shown. */
export class Captures {
  constructor(private readonly db: Database) {}

  byId(id: number | null | undefined): CaptureRow | undefined {
    return this.db.get('SELECT * FROM captures WHERE id = ?', id ?? 0);
  }

  /** Oldest first. */
  versionsOf(address: number): CaptureRow[] {
    return this.db.all(
      "SELECT * FROM captures WHERE address = ? AND form <> 'redirect' ORDER BY run, fetchedAt, id",
      address,
    );
  }

  headers(address: number): Headers {
    return JSON.parse(this.db.value<string>(`SELECT headers ${SHOWN}`, address) ?? '{}');
  }

  wasRendered(address: number): boolean {
    return this.db.has(`SELECT 1 ${SHOWN} AND snapshot NOT NULL`, address);
  }

  original(address: number): Original | undefined {
    const capture = this.db.get<CaptureRow>(`SELECT form, body, snapshot, headers ${SHOWN}`, address);
    return capture && this.read(capture);
  }

  source(address: number): DocumentSource | undefined {
    return sourceOf(this.original(address));
  }

  /** The version that the site gave last, unless that has been held back. */
  latest(address: number): CaptureRow | undefined {
    const offered = 'SELECT capture FROM offers WHERE id = ?1 AND reason IS NULL AND redirectTo IS NULL';
    return this.db.get(
      `SELECT * FROM captures WHERE id = coalesce((${offered}), (SELECT capture FROM addresses WHERE id = ?1))`,
      address,
    );
  }

  sourceOf(capture: CaptureRow | undefined): DocumentSource | undefined {
    return capture && sourceOf(this.read(capture));
  }

  read({ form, body, snapshot, headers }: CaptureRow): Original {
    const unpacked = (id: number | null): Buffer | undefined =>
      id && form === 'document' ? this.unpacked(id) : undefined;
    return { headers: JSON.parse(headers), body: unpacked(body), snapshot: unpacked(snapshot) };
  }

  unpacked(body: number): Buffer | undefined {
    const packed = this.db.get<Packed>('SELECT coding, bytes FROM bodies WHERE id = ? AND coding NOT NULL', body);
    return packed && unpack(packed);
  }

  body(id: number | null | undefined): Body | undefined {
    return this.db.get(`${BODY} WHERE id = ?`, id ?? 0);
  }

  bodyShownAt(address: number | null): number | undefined {
    return this.db.value<number>(`SELECT body ${SHOWN}`, address) ?? undefined;
  }

  /** Finds or adds the body with this digest. `packed` is a document's bytes. */
  keepBody({ hash, size, checksum }: Digest, packed?: Packed): { id: number; isKnown: boolean } {
    const known = this.db.get<Body>(`${BODY} WHERE hash = unhex(?)`, hash);
    const [coding, bytes] = [packed?.coding ?? null, packed?.bytes ?? null];
    if (packed && known && !known.isPacked)
      this.db.run('UPDATE bodies SET coding = ?, bytes = ? WHERE id = ?', coding, bytes, known.id);
    const sql = 'INSERT OR FAIL INTO bodies (hash, size, checksum, coding, bytes) VALUES (unhex(?), ?, ?, ?, ?)';
    return { id: known?.id ?? this.db.run(sql, hash, size, checksum, coding, bytes), isKnown: known !== undefined };
  }

  keepSnapshot(snapshot: Buffer): number {
    return this.keepBody(digestOf(snapshot), pack(snapshot)).id;
  }

  /** A body without a hash is known by its size and CRC-32, and gets its hash here. */
  isBody(id: number | null | undefined, { hash, size, checksum }: Digest): boolean {
    const body = this.body(id);
    if (body?.size !== size || body.checksum !== checksum) return false;
    if (body.hash) return Buffer.from(body.hash).toString('hex') === hash;
    this.db.run('UPDATE OR IGNORE bodies SET hash = unhex(?) WHERE id = ?', hash, body.id);
    return true;
  }

  markArchived(body: number, file: string | null): void {
    this.db.run('UPDATE bodies SET file = ? WHERE id = ?', file, body);
  }

  /** Whether a plain file's body belongs to any capture that the folder does not show. */
  isNeededInArchive(body: number): boolean {
    const sql = `SELECT 1 FROM captures c WHERE body = ? AND form IN ('file', 'edit')
      AND NOT EXISTS (SELECT 1 FROM addresses WHERE id = c.address AND capture = c.id)`;
    return this.db.has(sql, body);
  }

  add({ address, run, form, body, snapshot, trouble, facts, headers }: NewCapture): number {
    const { status, askedUrl, declared, type, firstBytes, renamed = 0, fileName, title, fetchedAt } = facts;
    const values = [
      address,
      run,
      form,
      body,
      snapshot,
      trouble,
      status,
      askedUrl,
      declared,
      type,
      firstBytes,
      renamed,
      fileName,
      title,
      fetchedAt,
    ];
    const sql = 'INSERT OR FAIL INTO captures VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)';
    return this.db.run(sql, ...values.map((value) => value ?? null), JSON.stringify(neededHeaders(headers)));
  }

  /** The same bytes came again, perhaps with other validators. */
  renewHeaders(capture: number | null, headers: Headers): void {
    this.db.run(
      'UPDATE OR FAIL captures SET headers = ? WHERE id = ?',
      JSON.stringify(neededHeaders(headers)),
      capture,
    );
  }
}

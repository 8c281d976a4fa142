import {
  createReadStream,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import type { Address } from '../../../app/rules/url-key.ts';
import type { Reply } from '../fetch/client.ts';
import { neededHeaders } from '../fetch/echoes.ts';
import { BodyError } from '../fetch/faults.ts';
import { PARTIAL_FOLDER, type Staging } from '../mirror/staging.ts';
import type { Headers } from '../store/originals.ts';

/** A download that was cut short, and the response that it began with. */
export interface PartialDownload {
  path: string;
  have: number;
  headers: Headers;
}

/** A smaller file is quicker to fetch again. */
const WORTH_CONTINUING = 2 ** 20;

/** If-Range needs a strong validator. */
const validatorOf = ({ etag, 'last-modified': modified }: Headers): string | undefined =>
  etag && !etag.startsWith('W/') ? etag : modified;

export const rangeHeaders = ({ have, headers }: PartialDownload): Headers => ({
  range: `bytes=${have}-`,
  'if-range': validatorOf(headers) ?? '',
});

/** Large downloads under way. They stay on disk between tries and between runs. */
export class Partials {
  readonly #staging: Staging;
  readonly #ids: Set<number>;

  constructor(staging: Staging) {
    this.#staging = staging;
    const folder = staging.locate(PARTIAL_FOLDER);
    this.#ids = new Set(existsSync(folder) ? readdirSync(folder).map((name) => Number.parseInt(name, 10)) : []);
  }

  find(id: number, url: Address): PartialDownload | undefined {
    if (!this.#ids.has(id)) return undefined;
    const path = `${PARTIAL_FOLDER}/${id}`;
    const place = this.#staging.locate(path);
    try {
      const note: { url: Address; headers: Headers } = JSON.parse(readFileSync(`${place}.json`, 'utf8'));
      // At least one byte has to be left to ask for.
      const have = Math.min(statSync(place).size, Number(note.headers['content-length']) - 1);
      if (note.url !== url || !(have > 0)) return undefined;
      truncateSync(place, have);
      return { path, have, headers: note.headers };
    } catch {
      return undefined;
    }
  }

  /** Starts a download that can be continued, if this response allows it. */
  begin(id: number, url: Address, { headers, encoded }: Reply): PartialDownload | undefined {
    if (encoded || !validatorOf(headers) || !(Number(headers['content-length']) >= WORTH_CONTINUING)) return undefined;
    const path = `${PARTIAL_FOLDER}/${id}`;
    this.drop(id);
    mkdirSync(this.#staging.locate(PARTIAL_FOLDER), { recursive: true });
    writeFileSync(this.#staging.locate(`${path}.json`), JSON.stringify({ url, headers: neededHeaders(headers) }));
    this.#ids.add(id);
    return { path, have: 0, headers };
  }

  drop(id: number): void {
    if (!this.#ids.delete(id)) return;
    for (const name of [`${id}`, `${id}.json`])
      rmSync(this.#staging.locate(`${PARTIAL_FOLDER}/${name}`), { force: true });
  }

  /** Makes a 206 read like the whole response, if it continues exactly where the file ends. */
  join(partial: PartialDownload, reply: Reply): Reply | undefined {
    const total = Number(partial.headers['content-length']);
    const isSameVersion = [undefined, validatorOf(partial.headers)].includes(validatorOf(reply.headers));
    const fits = reply.headers['content-range'] === `bytes ${partial.have}-${total - 1}/${total}`;
    if (!fits || !isSameVersion || reply.encoded) return undefined;
    const stream = createReadStream(this.#staging.locate(partial.path), {
      end: partial.have - 1,
      highWaterMark: 2 ** 20,
    });
    const onDisk = stream[Symbol.asyncIterator]();
    let received = 0;
    const [read, cancel] = [reply.read.bind(reply), reply.cancel.bind(reply)];
    return Object.assign(reply, {
      status: 200,
      headers: partial.headers,
      async read(): Promise<Buffer | null> {
        const chunk: Buffer | null = (received < partial.have && (await onDisk.next()).value) || (await read());
        received += chunk?.length ?? 0;
        if (!chunk && received !== total) throw new BodyError({ reason: 'cut-short' });
        return chunk;
      },
      cancel(): void {
        stream.destroy();
        cancel();
      },
    });
  }
}

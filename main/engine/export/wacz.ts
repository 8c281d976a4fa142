import { createHash } from 'node:crypto';
import { basename } from 'node:path/posix';
import { gzipSync } from 'node:zlib';
import { getSurt } from 'warcio/utils';
import { liveAddress } from '../../../app/hash-routes.ts';
import { isPageType } from '../../../app/rules/type-names.ts';
import { titleOf } from '../search/readable.ts';
import { answeredAt } from '../store/rows.ts';
import { Output } from './output.ts';
import { Scratch } from './scratch.ts';
import { type Exported, type ExportedCopy, summaryOf } from './source.ts';
import { appendWarc, dateOf, type IndexEntry, SOFTWARE } from './warc.ts';
import { digestOf } from './warc-record.ts';
import { ZipWriter } from './zip-writer.ts';

const WARC_NAME = 'data.warc.gz';
const INDEX_NAME = 'index.cdx.gz';
/** A player fetches the index in blocks of this many lines. */
const LINES_PER_BLOCK = 1000;

interface Resource {
  name: string;
  path: string;
  hash: string;
  bytes: number;
}

function indexLine({ url, date, mime, status, digest, length, offset }: IndexEntry): string {
  const entry = {
    url,
    mime,
    status: String(status),
    digest,
    length: String(length),
    offset: String(offset),
    filename: WARC_NAME,
  };
  return `${getSurt(url)} ${date.replace(/\D/g, '')} ${JSON.stringify(entry)}\n`;
}

function* inBlocks(lines: Iterable<string>): Generator<string[]> {
  let block: string[] = [];
  for (const line of lines) {
    if (block.push(line) < LINES_PER_BLOCK) continue;
    yield block;
    block = [];
  }
  if (block.length > 0) yield block;
}

function* sortedIndex(scratch: Scratch): Generator<string> {
  for (const [line] of scratch.rows<[string]>('SELECT line FROM captures ORDER BY line')) yield line;
}

function* pageList(source: ExportedCopy): Generator<string> {
  yield `${JSON.stringify({ format: 'json-pages-1.0', id: 'pages', title: 'All Pages' })}\n`;
  for (const row of source.store.files.all()) {
    if (row.use !== 'page' && !(row.use === 'frame' && isPageType(row.type))) continue;
    const url = liveAddress(answeredAt(row));
    yield `${JSON.stringify({ id: String(row.id), url, ts: dateOf(row, source), title: titleOf(row) })}\n`;
  }
}

async function writePackage(source: ExportedCopy, output: Output, scratch: Scratch): Promise<void> {
  const zip = new ZipWriter(output);
  const modified = new Date();
  const resources: Resource[] = [];
  // The size is known only afterwards, so this errs towards ZIP64.
  const addresses = source.store.addresses.lastId();
  const mayBeLarge = source.store.ledger.counts().bytes + addresses * 4096 > 2 ** 30;
  /** Every part is stored as it is, so that a player can read any range of it. */
  const part = (path: string, write: () => Promise<void> | void): Promise<void> =>
    zip.addWritten({ name: path, modified }, mayBeLarge, async () => {
      const [hash, start] = [createHash('sha256'), output.position];
      await output.observe((bytes) => hash.update(bytes), write);
      resources.push({
        name: basename(path),
        path,
        hash: `sha256:${hash.digest('hex')}`,
        bytes: output.position - start,
      });
    });

  scratch.run('CREATE TABLE captures (line TEXT)');
  await part(`archive/${WARC_NAME}`, () =>
    appendWarc(source, { output, name: WARC_NAME, scratch }, (capture) =>
      scratch.run('INSERT INTO captures VALUES (?)', indexLine(capture)),
    ),
  );

  const blocks = [`!meta 0 ${JSON.stringify({ format: 'cdxj-gzip-1.0', filename: INDEX_NAME })}\n`];
  await part(`indexes/${INDEX_NAME}`, () => {
    const start = output.position;
    for (const lines of inBlocks(sortedIndex(scratch))) {
      const packed = gzipSync(lines.join(''));
      const place = { offset: output.position - start, length: packed.length, digest: digestOf(packed) };
      blocks.push(`${lines[0]?.split(' ', 2).join(' ')} ${JSON.stringify(place)}\n`);
      output.append(packed);
    }
  });
  await part('indexes/index.idx', () => output.append(Buffer.from(blocks.join(''))));
  await part('pages/pages.jsonl', () => {
    for (const lines of inBlocks(pageList(source))) output.append(Buffer.from(lines.join('')));
  });

  const { title, start, date } = summaryOf(source);
  const addJson = async (name: string, value: object): Promise<Buffer> => {
    const bytes = Buffer.from(JSON.stringify(value, null, 2));
    await zip.add({ name, modified, compress: true }, bytes);
    return bytes;
  };
  const manifest = await addJson('datapackage.json', {
    profile: 'data-package',
    wacz_version: '1.1.1',
    title,
    created: modified.toISOString(),
    software: SOFTWARE,
    ...(start && { mainPageUrl: start.url, mainPageDate: date.toISOString() }),
    resources,
  });
  await addJson('datapackage-digest.json', { path: 'datapackage.json', hash: digestOf(manifest) });
  await zip.finish();
}

export async function writeWacz(source: ExportedCopy, draft: string): Promise<Exported> {
  const bytes = await Scratch.lend((scratch) => Output.to(draft, (output) => writePackage(source, output, scratch)));
  return { files: source.store.ledger.counts().saved - source.files.leftOut.count, bytes };
}

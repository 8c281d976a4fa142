import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import send from 'send';
import { type Bench, type Measure, median } from './support/bench.ts';
import { now } from './support/clock.ts';

export const about = "import against copy, ZIM against ZIP and ZIP against zip -r, on Debian's openjdk-17-doc";

const JAVA_DOCS = '/usr/share/doc/openjdk-17-jre-headless/api';
const RUNS = 3;

async function medianOf(measure: () => Promise<Measure>): Promise<Measure> {
  const runs: Measure[] = [];
  while (runs.length < RUNS) runs.push(await measure());
  return { ms: median(runs.map(({ ms }) => ms)), peakBytes: median(runs.map(({ peakBytes = 0 }) => peakBytes)) };
}

const against = (measure: Measure, other: Measure, name: string, most: number): string =>
  `${(measure.ms / other.ms).toFixed(2)} times ${name}, ${measure.ms <= most * other.ms ? 'within' : 'OVER'} the target of ${most}`;

export default async function (bench: Bench): Promise<void> {
  const hasDocs = existsSync(JAVA_DOCS) && bench.size(1000) === 1000;
  await using server = createServer(
    (request, response) =>
      void send(request, request.url?.replace(/\?.*/, '') ?? '', { root: JAVA_DOCS }).pipe(response),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = hasDocs
    ? `http://127.0.0.1:${(server.address() as AddressInfo).port}/`
    : (await bench.serve({ pages: bench.size(10_000) })).url;
  if (!hasDocs) console.log('  on a generated site in its place');

  // The documentation links to the web, and no browser's time belongs in these figures.
  const options = ['--no-render', '--filter=-*', `--filter=+${new URL(url).host}/*`, '--json'];
  let [dir, saved] = ['', 0];
  const copy = await medianOf(async () => {
    dir = bench.path();
    const run = await bench.sitefold('copy', url, '--out', dir, ...options);
    saved = run.result.counts.saved;
    return run;
  });
  bench.report('copy on loopback', copy);
  const warc = bench.path('.warc.gz');
  await bench.sitefold('export', dir, '--to', warc);
  const imported = await medianOf(async () => {
    const run = await bench.sitefold('import', warc, '--out', bench.path(), ...options);
    assert.equal(run.result.counts.saved, saved);
    return run;
  });
  bench.report('import its WARC', imported, against(imported, copy, 'the copy', 1));

  const zipR = await medianOf(async () => {
    const startedAt = now();
    const { status } = spawnSync('zip', ['-qr', bench.path('.zip'), '.', '-x', '.sitefold/*'], { cwd: dir });
    return { ms: status === 0 ? now() - startedAt : Number.NaN };
  });
  const zip = await medianOf(() => bench.sitefold('export', dir, '--to', bench.path('.zip')));
  const zim = await medianOf(() => bench.sitefold('export', dir, '--to', bench.path('.zim')));
  if (zipR.ms) bench.report('zip -r', zipR);
  bench.report('export as ZIP', zip, zipR.ms ? against(zip, zipR, 'zip -r', 1) : 'zip is not installed');
  bench.report('export as ZIM', zim, against(zim, zip, 'ZIP', 3));
}

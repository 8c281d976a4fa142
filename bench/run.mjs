// Runs the benchmarks in this folder against the built command line: npm run bench -- [NAME...] [--quick] [--list]
// Each file exports `about`, a default function that takes a Bench, and `onlyWhenNamed` if it takes minutes.
import { readdirSync } from 'node:fs';
import { availableParallelism, totalmem } from 'node:os';
import { parseArgs } from 'node:util';
import { Bench } from './support/bench.mjs';

const { values: options, positionals: chosen } = parseArgs({
  options: { quick: { type: 'boolean' }, list: { type: 'boolean' } },
  allowPositionals: true,
});
const names = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith('.mjs') && file !== 'run.mjs')
  .map((file) => file.replace('.mjs', ''));

const unknown = chosen.find((name) => !names.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${names.join(', ')}`);
  process.exit(2);
}

const memory = `${Math.round(totalmem() / 2 ** 30)} GB`;
const note = options.quick ? '. Quick run: sizes are cut to a fiftieth' : '';
console.log(
  `Node ${process.version}, ${process.platform} ${process.arch}, ${availableParallelism()} cores, ${memory}${note}`,
);

for (const name of chosen.length > 0 ? chosen : names) {
  const { default: run, about, onlyWhenNamed } = await import(`./${name}.mjs`);
  const isLeftOut = onlyWhenNamed && chosen.length === 0;
  console.log(`${options.list ? '' : '\n'}${name}: ${about}${isLeftOut ? ' (runs only when named)' : ''}`);
  if (options.list || isLeftOut) continue;
  const bench = new Bench(options);
  try {
    await run(bench);
  } catch (error) {
    console.error(`  failed: ${error.message}`);
    process.exitCode = 1;
  } finally {
    await bench.close();
  }
}

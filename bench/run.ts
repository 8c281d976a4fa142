// Runs the benchmarks in this folder against the built command line: npm run bench -- [NAME...] [--quick] [--list]
import { readdirSync } from 'node:fs';
import { availableParallelism, totalmem } from 'node:os';
import { parseArgs } from 'node:util';
import { Bench } from './support/bench.ts';

/** What each file in this folder exports. */
interface Benchmark {
  about: string;
  /** For one that takes minutes. */
  onlyWhenNamed?: boolean;
  default(bench: Bench): Promise<unknown>;
}

const { values: options, positionals: chosen } = parseArgs({
  options: { quick: { type: 'boolean' }, list: { type: 'boolean' } },
  allowPositionals: true,
});
const names = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith('.ts') && file !== 'run.ts')
  .map((file) => file.replace('.ts', ''));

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
  const { default: run, about, onlyWhenNamed }: Benchmark = await import(`./${name}.ts`);
  const isLeftOut = onlyWhenNamed && chosen.length === 0;
  console.log(`${options.list ? '' : '\n'}${name}: ${about}${isLeftOut ? ' (runs only when named)' : ''}`);
  if (options.list || isLeftOut) continue;
  await using bench = new Bench(options);
  try {
    await run(bench);
  } catch (error) {
    console.error(`  failed: ${(error as Error).message}`);
    process.exitCode = 1;
  }
}

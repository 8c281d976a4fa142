import { join } from 'node:path';
import { Refusal } from '../../app/errors.ts';
import type { SearchHit, Trace } from '../../app/ledger.ts';
import { keyFacts, traceFacts } from '../../app/trace-facts.ts';
import * as queries from '../service/operations/queries.ts';
import { commandOn, indented, nextStep, type Subject, shortPath, toRun } from './advice.ts';
import { withStatus } from './status-line.ts';
import { type Line, type Output, print, printJson, styled, tell } from './terminal.ts';

function traceLines(trace: Trace, subject: Subject): Line[] {
  const { url, reason } = trace;
  const facts = Object.entries({ ...keyFacts(trace), ...traceFacts(trace) });
  return [
    styled('bold', url),
    ...indented(facts.flatMap(([label, fact]): Line[] => (fact ? [[styled('dim', label.padEnd(14)), fact]] : []))),
    ...(reason ? ['', ...nextStep(reason, url, subject)] : []),
    ...(trace.state === 'skipped' ? [toRun('To copy just this', commandOn(subject.dir, 'include', [url]))] : []),
  ];
}

export async function why(dir: string, typed: string, { json }: Output): Promise<void> {
  const { settings } = queries.readProject(dir);
  const found = await queries.trace(dir, settings, typed);
  if (json) printJson(found);
  else print(traceLines(found, { dir, settings }));
}

function hitLines(dir: string, { title, url, path, snippet, page }: SearchHit): Line[] {
  const passage = snippet.map(({ text, match }) => {
    const oneLine = text.replace(/\s+/g, ' ');
    return match ? styled('yellow', oneLine) : oneLine;
  });
  const heading = styled('bold', `${title || url}${page ? `, page ${page}` : ''}`);
  return ['', heading, ...indented([styled('dim', shortPath(join(dir, path))), passage])];
}

type SearchOptions = Output & { limit: number };

const hitsIn = (dir: string, words: string, limit: number): Promise<SearchHit[]> =>
  withStatus('Indexing', (onProgress) => queries.search(dir, words, { onProgress }, limit));

function printHits(words: string, lines: Line[]): void {
  print(lines.length > 0 ? lines.slice(1) : [`No saved page matches "${words}".`]);
}

export async function search(dir: string, words: string, { json, limit }: SearchOptions): Promise<void> {
  const hits = await hitsIn(dir, words, limit);
  if (json) printJson(hits);
  else
    printHits(
      words,
      hits.flatMap((hit) => hitLines(dir, hit)),
    );
}

/** A copy that cannot be read is named, and the others are searched all the same. */
export async function searchLibrary(words: string, { json, limit }: SearchOptions): Promise<void> {
  const [{ Library }, { nodePlatform }] = await Promise.all([
    import('../service/library.ts'),
    import('../service/node-platform.ts'),
  ]);
  const copies = new Library(nodePlatform().conf).entries();
  if (copies.length === 0)
    throw new Refusal('nothing-to-do', 'The app has no copies in its library. Name a folder to search.');
  const found: (SearchHit & { copy: string; folder: string })[] = [];
  for (const { name, folder } of copies) {
    try {
      found.push(...(await hitsIn(folder, words, limit)).map((hit) => ({ ...hit, copy: name, folder })));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      tell([`${name} was not searched: ${error.message}`]);
    }
  }
  if (json) printJson(found);
  else
    printHits(
      words,
      found.flatMap((hit) => hitLines(hit.folder, { ...hit, title: `${hit.copy}: ${hit.title}` })),
    );
}

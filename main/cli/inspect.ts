import { join } from 'node:path';
import type { DiffPart, Trace } from '../../app/ledger.ts';
import { keyFacts, traceFacts } from '../../app/trace-facts.ts';
import * as queries from '../service/operations/queries.ts';
import { indented, nextStep, type Subject, shortPath } from './advice.ts';
import { withStatus } from './status-line.ts';
import { type Line, type Output, print, printJson, styled } from './terminal.ts';

function traceLines(trace: Trace, subject: Subject): Line[] {
  const { url, reason } = trace;
  const facts = Object.entries({ ...keyFacts(trace), ...traceFacts(trace) });
  return [
    styled('bold', url),
    ...indented(facts.flatMap(([label, fact]): Line[] => (fact ? [[styled('dim', label.padEnd(14)), fact]] : []))),
    ...(reason ? ['', ...nextStep(reason, url, subject)] : []),
  ];
}

export async function why(dir: string, typed: string, { json }: Output): Promise<void> {
  const { settings } = queries.readProject(dir);
  const found = await queries.trace(dir, settings, typed);
  if (json) printJson(found);
  else print(traceLines(found, { dir, settings }));
}

const CONTEXT_LINES = 2;

function diffLines({ kind, text }: DiffPart): Line[] {
  const lines = text.replace(/\n$/, '').split('\n');
  if (kind === 'added') return lines.map((line) => styled('green', `+ ${line}`));
  if (kind === 'removed') return lines.map((line) => styled('red', `- ${line}`));
  const isLong = lines.length > 2 * CONTEXT_LINES + 1;
  return indented(
    isLong ? [...lines.slice(0, CONTEXT_LINES), styled('dim', '...'), ...lines.slice(-CONTEXT_LINES)] : lines,
  );
}

export async function diff(dir: string, typed: string, { json }: Output): Promise<void> {
  const [id = 0] = await queries.findIds(dir, [typed], 'saved');
  const parts = await queries.diff(dir, id);
  if (json) printJson(parts);
  else if (parts.some(({ kind }) => kind !== 'same')) print(parts.flatMap(diffLines));
  else print(["The last update did not change this page's text."]);
}

export async function search(dir: string, words: string, { json, limit }: Output & { limit: number }): Promise<void> {
  const hits = await withStatus('Indexing', (onProgress) => queries.search(dir, words, { onProgress }, limit));
  if (json) printJson(hits);
  else if (hits.length === 0) print([`No saved page matches "${words}".`]);
  else {
    const entries = hits.map(({ title, url, path, snippet }): Line[] => [
      '',
      styled('bold', title || url),
      ...indented([
        styled('dim', shortPath(join(dir, path))),
        snippet.map(({ text, match }) => {
          const oneLine = text.replace(/\s+/g, ' ');
          return match ? styled('yellow', oneLine) : oneLine;
        }),
      ]),
    ]);
    print(entries.flat().slice(1));
  }
}

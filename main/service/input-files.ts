import { readFileSync } from 'node:fs';
import { Refusal } from '../../app/errors.ts';
import { savedText } from '../engine/fetch/saved-text.ts';
import { naming } from './refusals.ts';

export { parseHeaderLines } from '../engine/fetch/secrets.ts';

export function headersIn(file: string): string[] {
  const lines = savedText(readFileSync(file))
    .split(/\r\n?|\n/)
    .filter((line) => !/^\s*(?:#|$)/.test(line));
  if (lines.length === 0) throw new Refusal('bad-input', `${file} holds no header.`);
  return lines;
}

export async function urlsIn(file: string): Promise<string[]> {
  const { readUrlList } = await import('../engine/fetch/url-list.ts');
  return naming('--url-list', () => readUrlList(readFileSync(file)));
}

import { addressProblem, listedEntries } from '../../../app/addresses.ts';
import { Refusal } from '../../../app/errors.ts';
import { savedText } from './saved-text.ts';

/** The distinct addresses in a list file. Refuses, naming the line, an entry that is no address. */
export function readUrlList(bytes: Uint8Array): string[] {
  const entries = listedEntries(savedText(bytes));
  for (const { entry, line } of entries) {
    const problem = addressProblem(entry);
    if (problem) throw new Refusal('bad-input', `Line ${line} of the address list: ${problem}.`);
  }
  if (entries.length === 0) throw new Refusal('bad-input', 'The address list has no addresses.');
  return [...new Set(entries.map(({ entry }) => entry))];
}

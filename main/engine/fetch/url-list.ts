import { readAddressList } from '../../../app/address-list.ts';
import { Refusal } from '../../../app/errors.ts';
import { savedText } from './saved-text.ts';

/** The distinct addresses in a list file. Refuses, naming the line, an entry that is no address. */
export function readUrlList(bytes: Uint8Array): string[] {
  const { addresses, unread } = readAddressList(savedText(bytes));
  const [first] = unread;
  if (first) throw new Refusal('bad-input', `Line ${first.line} of the address list: ${first.problem}.`);
  if (addresses.length === 0) throw new Refusal('bad-input', 'The address list has no addresses.');
  return addresses;
}

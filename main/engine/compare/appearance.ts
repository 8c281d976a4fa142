import { partsOf, percentDecoded } from '../../../app/rules/spelling.ts';
import type { Address } from '../../../app/rules/url-key.ts';
import { isToken } from '../signs/query-keys.ts';
import { appearance } from '../signs/substance.ts';
import type { DocumentSource } from '../store/originals.ts';
import { blocksOf } from './own-text.ts';

const CLOCK = /\d\d?:\d\d(?::\d\d)?/g;
/** What one spelling of an address has that another lacks. */
const SPELLING = /\b(?:https?:\/\/(?:www\.)?|www\.)|(?<=\/)\/+/g;
const VISIT_IN_ADDRESS = /;\w+=[^/?"']*|\?.*/g;

/**
 * What a reader sees of a page: its blocks of text and the files that it embeds. Echoes of its own address, times of day
 * and the `ids` of the visit are left out.
 */
export function appearanceOf(url: Address, source: DocumentSource, ids: readonly string[] = []): string[] {
  const { path, query } = partsOf(url);
  const echoes = [...(query ? [`${path}?${query}`, percentDecoded(`${path}?${query}`)] : []), ...ids];
  const plain = (text: string): string =>
    echoes.reduce((rest, echo) => rest.replaceAll(echo, ''), text).replace(SPELLING, '');
  const withoutTokens = (text: string): string => text.replace(/[\w-]{8,}/g, (word) => (isToken(word) ? '' : word));
  const text = blocksOf(source).map((block) => plain(block).replace(CLOCK, ''));
  const embeds = appearance(source.bytes.toString('latin1')).embeds.map((embed) =>
    plain(embed.replace(VISIT_IN_ADDRESS, withoutTokens)),
  );
  return [...(ids.length > 0 ? text.map(withoutTokens) : text), ...embeds];
}

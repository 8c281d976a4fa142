import { readAddressList } from '../../app/address-list.ts';
import { startCandidates } from '../../app/addresses.ts';
import type { SettingName } from '../../app/options.ts';
import type { Edits } from '../settings/draft.ts';

export interface Answers {
  step: number;
  typed: string;
  edits: Edits;
  name?: string;
  folder?: string;
}

export const ANSWERS_KEY = 'wizard';
export const NO_ANSWERS: Answers = { step: 0, typed: '', edits: {} };

/** Permissions, and settings that name a site's own hosts or files. */
const OF_ONE_SITE: SettingName[] = ['obeyRobots', 'trustedHosts', 'allowedHosts', 'sitemapUrls', 'hostAliases'];

export const hostsOf = (addresses: string[]): string[] => [
  ...new Set(addresses.flatMap((typed) => URL.parse(startCandidates(typed)[0] ?? '')?.host ?? [])),
];

/** The answers once the address field holds `typed`. What was said of another address does not carry over. */
export function retyped(answers: Answers, typed: string): Answers {
  const [before = [], after = []] = [answers.typed, typed].map((text) => readAddressList(text).addresses);
  if (before.join() === after.join()) return { ...answers, typed };
  const edits = { ...answers.edits };
  delete edits.sections;
  // One address and a list call for different amounts.
  if (before.length > 1 !== after.length > 1) delete edits.scope;
  const oldHosts = hostsOf(before);
  if (oldHosts.join() === hostsOf(after).join()) return { ...answers, step: 0, typed, edits };

  for (const name of OF_ONE_SITE) delete edits[name];
  for (const name of ['filters', 'stripQuery'] as const) {
    if (oldHosts.some((host) => String(edits[name] ?? '').includes(host.replace(/^www\./, '')))) delete edits[name];
  }
  return { step: 0, typed, edits };
}

import type { LinkUse } from '../../../app/link-use.ts';
import type { Address } from '../../../app/rules/url-key.ts';
import { looksLikeSignOut } from '../signs/account.ts';
import { intentOf } from '../signs/intent.ts';
import type { ResponseSource } from './response.ts';

/** Why an address is not asked for, or that it is asked for only as a guest. A copier never changes its site. */
export function cautionFor(
  client: ResponseSource['client'],
  url: Address,
  use?: LinkUse,
): 'sign-out' | 'may-act' | 'guest' | undefined {
  if (!client) return undefined;
  const intent = intentOf(url, use);
  if (intent === 'acts') return 'may-act';
  if (!client.holdsSession(url)) return undefined;
  if (looksLikeSignOut(url)) return 'sign-out';
  // With only the cookies that every visitor gets, leaving those out is caution enough.
  if (!client.holdsCredentials(url)) return intent === 'acts-as-user' ? 'guest' : undefined;
  return intent === 'reads' ? undefined : intent === 'unclear' ? 'guest' : 'may-act';
}

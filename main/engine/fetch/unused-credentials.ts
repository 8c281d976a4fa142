import type { Failure } from '../../../app/reasons.ts';
import { typeOfExtension } from '../../../app/rules/file-types.ts';
import { isPageType } from '../../../app/rules/type-names.ts';
import { type Address, toAddress } from '../../../app/rules/url-key.ts';
import { looksLikeSignIn } from '../signs/account.ts';
import { carriesToken, hasStandIn } from './address-tokens.ts';
import type { ResponseStart } from './exchange.ts';
import { lacksHttps } from './status.ts';
import { originOf, type Visitor } from './visitor.ts';

const unused = (detail: string): Failure => ({ reason: 'credentials-unused', detail });

const notInTheClear = (plain: string): Failure =>
  unused(`nothing answers on https, and they go unencrypted only to an address typed as ${plain}`);

/** A site that has accepted the credentials often hands a download over to a file server. */
function isHandOver(to: Address): boolean {
  const type = typeOfExtension(/\.(\w+)$/.exec(new URL(to).pathname)?.[1]?.toLowerCase() ?? '');
  return (type !== undefined && !isPageType(type)) || (!hasStandIn(to) && carriesToken(to));
}

/** Follows the start addresses, and fails one that would go on as a guest although the user gave credentials for it. */
export class UnusedCredentials {
  /** Where start addresses have led. */
  readonly #led = new Set<string>();
  /** The fallbacks whose https side has answered. */
  readonly #secured = new Set<string>();

  constructor(private readonly visitor: Visitor) {}

  /** A copy that once fell back to http has its addresses there. */
  beforeAsking(origin: string): Failure | undefined {
    return this.#isLastResort(origin) ? notInTheClear(origin) : undefined;
  }

  /** Stands in for a failure that would otherwise lead to plain http. */
  afterFailure(origin: string, failure: Failure): Failure {
    const plain = origin.replace('https:', 'http:');
    return lacksHttps(failure) && this.#isLastResort(plain) ? notInTheClear(plain) : failure;
  }

  afterAnswer(url: Address, { status, headers }: ResponseStart): Failure | undefined {
    const { visitor } = this;
    if (visitor.fallbacks.size > 0) this.#secured.add(originOf(url).replace('https:', 'http:'));
    if (status >= 400 || !(visitor.typedAddresses.has(url) || this.#led.has(url))) return undefined;
    if (status < 300 && visitor.cookiesJustMiss(url)) {
      return unused(`the cookies are for another spelling of ${originOf(url)}, such as its www. or https one`);
    }
    const to = status >= 300 && headers.location ? toAddress(headers.location, url) : undefined;
    if (!to) return undefined;
    this.#led.add(to);
    const dropsThem = originOf(to) !== originOf(url) && visitor.holdsCredentials(url) && !visitor.holdsCredentials(to);
    // A token has done its work once it is shown, and a sign-in page is reported as one.
    if (!dropsThem || hasStandIn(url) || looksLikeSignIn(to) || isHandOver(to)) return undefined;
    return unused(`the start address redirects to ${originOf(to)}, which they were not given for`);
  }

  #isLastResort(plain: string): boolean {
    return this.visitor.fallbacks.has(plain) && !this.#secured.has(plain) && this.visitor.hasCredentials;
  }
}

import { randomUUID } from 'node:crypto';
import { startCandidates } from '../../app/addresses.ts';
import { Refusal } from '../../app/errors.ts';
import { withTokens } from '../engine/fetch/address-tokens.ts';
import type { BrowserIdentity, OpenBrowser, SignInRoute } from '../engine/render/devtools.ts';
import { beginSignIn, type SignIn } from '../engine/render/sign-in.ts';
import { typedProblem } from './setup.ts';

/** Sign-ins under way. The window holds a ticket for each, and never the session itself. */
export class SignIns {
  readonly #tickets = new Map<string, { window: SignIn; identity?: Promise<BrowserIdentity> }>();

  constructor(private readonly openBrowser: OpenBrowser) {}

  async begin(typed: string, route?: SignInRoute): Promise<string> {
    const [url] = startCandidates(typed);
    const problem = typedProblem(typed);
    if (!url || problem) throw new Refusal('bad-input', problem ?? 'That is not a web address.');
    const ticket = randomUUID();
    this.#tickets.set(ticket, {
      window: await beginSignIn(
        withTokens(url, {}, () => false),
        this.openBrowser,
        route,
      ),
    });
    return ticket;
  }

  /** Closes the window the first time. The wizard uses one ticket for its check, its outline and the copy. */
  finish(ticket: string): Promise<BrowserIdentity> {
    const signIn = this.#tickets.get(ticket);
    if (!signIn) throw new Refusal('bad-input', 'That sign-in is over. Sign in again.');
    signIn.identity ??= signIn.window.finish();
    return signIn.identity;
  }

  async drop(ticket: string): Promise<void> {
    const signIn = this.#tickets.get(ticket);
    this.#tickets.delete(ticket);
    if (!signIn?.identity) await signIn?.window.cancel();
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#tickets.keys().map((ticket) => this.drop(ticket)));
  }
}

import { Refusal } from '../../../app/errors.ts';
import { withTokens } from '../../engine/fetch/address-tokens.ts';
import { folderProblem, isProject, readProject } from '../../engine/project.ts';
import { beginSignIn, type SignIn } from '../../engine/render/sign-in.ts';
import { readStore, refuseIfBusy } from '../project-access.ts';
import { type Change, firstAddress, setUp, signInRoute } from '../setup.ts';
import { installedBrowser } from '../system.ts';
import { type Plans, startingAt } from './plans.ts';

/** Waits for the person at the browser window, and takes their session. */
export type Attend = (opening: Promise<SignIn>) => ReturnType<SignIn['finish']>;

/** A try at a site that is not there is not worth continuing. */
async function wasMistyped(dir: string): Promise<boolean> {
  const outcome = await readStore(dir, (store) => store.meta.get('outcome'));
  const reason = outcome?.ending === 'nothing' && outcome.failure?.reason;
  return reason === 'host-not-found' || reason === 'connection-refused';
}

/** Signs in at `url`, then plans to continue the copy in `dir` or to start one there. */
export async function planLogin(plans: Plans, dir: string, url: string, change: Change, attend: Attend, name?: string) {
  const continues = isProject(dir) && !(await wasMistyped(dir));
  // Whatever would be refused is refused before the person has signed in for nothing.
  const saved = continues ? readProject(dir).settings : undefined;
  const { settings, secrets } = await setUp(startingAt([url], change), saved);
  const problem = !isProject(dir) && folderProblem(dir);
  if (problem) throw new Refusal('folder-not-empty', problem);
  if (isProject(dir)) refuseIfBusy(dir);

  const address = withTokens(firstAddress(settings), secrets.tokens ?? {}, () => true);
  const route = signInRoute({ settings, secrets });
  const signedIn = { ...change, signIn: await attend(beginSignIn(address, installedBrowser, route)) };
  return continues
    ? plans.job(dir, { kind: 'copy' }, { change: signedIn, name })
    : plans.copy(dir, startingAt([url], signedIn), name);
}

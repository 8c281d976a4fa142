import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { Refusal } from '../../app/errors.ts';
import { counted } from '../../app/wording.ts';
import { withTokens } from '../engine/fetch/address-tokens.ts';
import { folderProblem, isProject, readProject } from '../engine/project.ts';
import type { BrowserIdentity } from '../engine/render/devtools.ts';
import { beginSignIn } from '../engine/render/sign-in.ts';
import { readStore, refuseIfBusy } from '../service/project-access.ts';
import { type Change, firstAddress, setUp } from '../service/setup.ts';
import { installedBrowser } from '../service/system.ts';
import { type CopyOptions, startingAt } from './copying.ts';
import { plans, runAndSumUp } from './run-job.ts';
import { interruption, print, tell } from './terminal.ts';

/** A try at a site that is not there is not worth continuing. */
async function wasMistyped(dir: string): Promise<boolean> {
  const outcome = await readStore(dir, (store) => store.meta('outcome'));
  const reason = outcome?.ending === 'nothing' && outcome.failure?.reason;
  return reason === 'host-not-found' || reason === 'connection-refused';
}

async function signInAt(url: string): Promise<BrowserIdentity> {
  const interrupted = interruption();
  const signIn = await beginSignIn(url, installedBrowser).catch((error) => {
    tell(['Without a browser window, export a cookies.txt elsewhere and pass it with --cookies.']);
    throw error;
  });
  tell(['Sign in as usual in the browser window. Then close it, or press Enter here.']);
  const keyboard = createInterface({ input: process.stdin, terminal: false });
  if (!interrupted.aborted) await Promise.race([signIn.closed, once(keyboard, 'line'), once(interrupted, 'abort')]);
  keyboard.close();
  process.stdin.destroy();
  if (!interrupted.aborted) return signIn.finish();
  await signIn.cancel();
  throw new Refusal('cancelled', 'The sign-in was cancelled, and nothing was stored.');
}

export async function login(url: string, change: Change, options: CopyOptions): Promise<void> {
  const { out: dir } = options;
  const continues = isProject(dir) && !(await wasMistyped(dir));
  // Whatever would be refused is refused before the person has signed in for nothing.
  const { settings, secrets } = await setUp(
    startingAt([url], change),
    continues ? readProject(dir).settings : undefined,
  );
  const problem = isProject(dir) ? undefined : folderProblem(dir);
  if (problem) throw new Refusal('folder-not-empty', problem);
  if (isProject(dir)) refuseIfBusy(dir);

  const signIn = await signInAt(withTokens(firstAddress(settings), secrets.tokens ?? {}, () => true));
  tell([`Took ${counted(signIn.cookies.length, 'cookie')} from the browser.`]);
  const plan = continues
    ? await plans.job(dir, { kind: 'copy' }, { change: { ...change, signIn }, name: options.name })
    : await plans.copy(dir, startingAt([url], { ...change, signIn }), options.name);
  return runAndSumUp(plan, options.json);
}

export async function logout(dir: string): Promise<void> {
  if (await plans.logoutOfGone(dir))
    return print(['That copy is gone, and the secrets that were stored for it are now forgotten.']);
  await plans.logout(dir);
  print(['No sign-in, cookie, header or password is stored for this copy now. Its files are untouched.']);
}

import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { Refusal } from '../../app/errors.ts';
import { counted } from '../../app/wording.ts';
import { type Attend, planLogin } from '../service/operations/login.ts';
import type { Change } from '../service/setup.ts';
import type { CopyOptions } from './copying.ts';
import { plans, runAndSumUp } from './run-job.ts';
import { interruption, print, tell } from './terminal.ts';

const attend: Attend = async (opening) => {
  const interrupted = interruption();
  const signIn = await opening.catch((error) => {
    tell(['Without a browser window, export a cookies.txt elsewhere and pass it with --cookies.']);
    throw error;
  });
  tell(['Sign in as usual in the browser window. Then close it, or press Enter here.']);
  const keyboard = createInterface({ input: process.stdin, terminal: false });
  if (!interrupted.aborted) await Promise.race([signIn.closed, once(keyboard, 'line'), once(interrupted, 'abort')]);
  keyboard.close();
  process.stdin.destroy();
  if (interrupted.aborted) {
    await signIn.cancel();
    throw new Refusal('cancelled', 'The sign-in was cancelled, and nothing was stored.');
  }
  const identity = await signIn.finish();
  tell([`Took ${counted(identity.cookies.length, 'cookie')} from the browser.`]);
  return identity;
};

export async function login(url: string, change: Change, { out, name, json }: CopyOptions): Promise<void> {
  await runAndSumUp(await planLogin(plans, out, url, change, attend, name), json);
}

export async function logout(dir: string): Promise<void> {
  const said = (await plans.logout(dir))
    ? 'No sign-in, cookie, header or password is stored for this copy now. Its files are untouched.'
    : 'That copy is gone, and the secrets that were stored for it are now forgotten.';
  print([said]);
}

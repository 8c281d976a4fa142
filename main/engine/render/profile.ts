import { mkdir, mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const PREFIX = 'sitefold-browser-';

/** A closing browser may still be writing, hence the retries. */
export const REMOVAL = { recursive: true, force: true, maxRetries: 5 };

const PREFERENCES = {
  credentials_enable_service: false,
  autofill: { profile_enabled: false, credit_card_enabled: false },
  // Sign-ins through another site need its cookies, which a private window blocks by default.
  profile: { cookie_controls_mode: 0 },
  translate: { enabled: false },
  net: { network_prediction_options: 2 },
};

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}

/** A process that was killed outright could not remove its profile, which may hold a session. */
async function removeOrphans(): Promise<void> {
  for (const name of await readdir(tmpdir())) {
    const owner = name.startsWith(PREFIX) ? Number.parseInt(name.slice(PREFIX.length), 10) : 0;
    if (owner > 0 && !isRunning(owner)) await removeProfile(join(tmpdir(), name));
  }
}

/** An empty profile that only this user can read, and that never offers to keep a password. */
export async function createProfile(): Promise<string> {
  await removeOrphans().catch(() => {});
  const profile = await mkdtemp(join(tmpdir(), `${PREFIX}${process.pid}-`));
  await mkdir(join(profile, 'Default'));
  await writeFile(join(profile, 'Default', 'Preferences'), JSON.stringify(PREFERENCES));
  return profile;
}

/** What cannot be removed now is removed as an orphan later. */
export const removeProfile = (profile: string): Promise<void> => rm(profile, REMOVAL).catch(() => {});

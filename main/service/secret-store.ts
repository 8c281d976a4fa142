import { randomUUID } from 'node:crypto';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import pLimit from 'p-limit';
import { startCandidates } from '../../app/addresses.ts';
import type { Copy } from '../../app/api.ts';
import { Refusal } from '../../app/errors.ts';
import type { Settings } from '../../app/project.ts';
import { moveFile, realPath } from '../engine/disk.ts';
import { hasCredentials, NO_SECRETS, type Secrets } from '../engine/fetch/secrets.ts';
import { cookiesOfCopy } from '../engine/fetch/sites.ts';
import { privatePath } from '../engine/project.ts';
import type { Located } from './library.ts';
import type { Platform } from './platform.ts';
import { type Audience, fileOf, filesMadeFor, type Owner, type SecretFile } from './secret-files.ts';

const audienceOf = (...all: Settings[]): Audience => ({
  hosts: [
    ...new Set(all.flatMap(({ startUrls }) => startUrls.flatMap(startCandidates)).map((url) => new URL(url).origin)),
  ],
  proxies: all.flatMap(({ proxy }) => proxy ?? []),
  trustedHosts: all.flatMap(({ trustedHosts }) => trustedHosts),
});

/** Cookies and credentials name their own hosts, so a new start address can draw only the headers. */
function strangerIn(settings: Settings, { audience, summary }: SecretFile): string | undefined {
  const asked = audienceOf(settings);
  const kinds: (keyof Audience)[] = [
    'proxies',
    'trustedHosts',
    ...(summary.headerNames.length ? ['hosts' as const] : []),
  ];
  return kinds.flatMap((kind) => {
    const agreed = new Set(audience[kind]);
    return asked[kind].filter((name) => !agreed.has(name));
  })[0];
}

const isPersonal = (secrets: Secrets): boolean =>
  hasCredentials(secrets) || secrets.headers.length > 0 || secrets.proxyCredentials !== undefined;

const ownerOf = ({ dir, project }: Located): Owner => ({ id: project.id, folder: dir });

/** An empty file that travels with the folder, and says that a guest would be shown other pages than it holds. */
const markerOf = (folder: string): string => privatePath(folder, 'signed-in');

const unusable = (cause: string): Refusal =>
  new Refusal(
    'project-damaged',
    `${cause} Give the sign-in, cookies, headers or password again, or go on as a guest after "Forget sign-in" or "sitefold logout".`,
  );

/** Each project's secrets, in a file outside the project folder that only the user can read. */
export class SecretStore {
  readonly #cipher: Platform['cipher'];
  readonly #inTurn = pLimit(1);

  constructor(cipher?: Platform['cipher']) {
    this.#cipher = cipher;
  }

  summary(owner: Owner): Copy['secrets'] {
    const { file } = fileOf(owner);
    const summary = file?.summary ?? { signedIn: false, cookies: 0, headerNames: [] };
    return !file?.isPersonal && existsSync(markerOf(owner.folder)) ? { ...summary, missing: true } : summary;
  }

  /** With `replacing`, new secrets are on their way, so stored ones that cannot be used are dropped, not refused. */
  load(copy: Located, replacing = false): Promise<Secrets> {
    const { settings } = copy.project;
    return this.#inTurn(async () => {
      const { file } = fileOf(ownerOf(copy));
      if (!replacing && !file?.isPersonal && existsSync(markerOf(copy.dir))) {
        throw unusable(
          "This copy was made signed in, and this computer holds no sign-in for this folder. Going on would replace members' pages with what guests see.",
        );
      }
      if (!file) return NO_SECRETS;
      const stranger = strangerIn(settings, file);
      const secrets = stranger ? undefined : await this.#open(file);
      // Earlier versions, whose files name no folder, kept a whole browser's cookies.
      if (secrets?.importedCookies && !secrets.signIn && !file.folder) {
        return { ...secrets, cookies: await cookiesOfCopy(secrets.cookies, settings) };
      }
      if (secrets || replacing || !file.isPersonal) return secrets ?? NO_SECRETS;
      throw unusable(
        stranger
          ? `This copy's settings were changed outside Sitefold and now name ${stranger}, which its stored sign-in was not given for.`
          : this.#cipher
            ? "This copy's stored sign-in can no longer be decrypted."
            : "This copy's sign-in was encrypted by the desktop app, and can be read only there.",
      );
    });
  }

  /** `next` is what the user is changing the project's settings to. */
  save(copy: Located, secrets: Secrets, next = copy.project.settings): Promise<void> {
    return this.#inTurn(async () => {
      await this.#write(ownerOf(copy), secrets, () => audienceOf(copy.project.settings, next));
      if (hasCredentials(secrets)) writeFileSync(markerOf(copy.dir), '');
      else rmSync(markerOf(copy.dir), { force: true });
    });
  }

  /** Stores the cookies that a site has changed. */
  refresh(copy: Located, secrets: Secrets): Promise<void> {
    return this.#inTurn(() =>
      this.#write(ownerOf(copy), secrets, (file) => file?.audience ?? audienceOf(copy.project.settings)),
    );
  }

  /** Deletes what is stored for a folder, which may be gone. Returns whether there was anything. */
  remove(folder: string, id?: string): Promise<boolean> {
    return this.#inTurn(async () => {
      const paths = id ? [fileOf({ id, folder }).path] : filesMadeFor(folder);
      await Promise.all(paths.map((path) => rm(path, { force: true })));
      return paths.length > 0;
    });
  }

  /** The user's word that the copy is to go on as a guest. */
  async forget({ dir, project }: Located): Promise<void> {
    await this.remove(dir, project.id);
    await rm(markerOf(dir), { force: true });
  }

  async #open({ plain, encrypted = '' }: SecretFile): Promise<Secrets | undefined> {
    return plain ?? this.#cipher?.decrypt(Buffer.from(encrypted, 'base64')).then(JSON.parse, () => undefined);
  }

  async #write(owner: Owner, secrets: Secrets, audience: (file?: SecretFile) => Audience): Promise<void> {
    const { path, file: old } = fileOf(owner);
    if (!isPersonal(secrets) && secrets.cookies.length === 0) return old && rm(path, { force: true });
    const inAddress = Object.keys({ ...secrets.credentials, ...secrets.tokens }).length > 0;
    const encrypted = await this.#cipher?.encrypt(JSON.stringify(secrets));
    const file: SecretFile = {
      summary: {
        signedIn: secrets.signIn !== undefined,
        cookies: secrets.cookies.length,
        headerNames: secrets.headers.map(([name]) => name),
        ...(inAddress && { inAddress }),
        ...(encrypted && { isEncrypted: true }),
      },
      isPersonal: isPersonal(secrets),
      audience: audience(old),
      folder: realPath(owner.folder),
      ...(encrypted ? { encrypted: encrypted.toString('base64') } : { plain: secrets }),
    };
    const draft = `${path}.${randomUUID()}`;
    try {
      await mkdir(dirname(path), { recursive: true, mode: 0o700 });
      await writeFile(draft, JSON.stringify(file), { mode: 0o600 });
      moveFile(draft, path);
    } catch (error) {
      await rm(draft, { force: true }).catch(() => {});
      // A visitor's cookies are not worth refusing a copy for.
      if (file.isPersonal) throw error;
    }
  }
}

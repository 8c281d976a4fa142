import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import pLimit from 'p-limit';
import { startCandidates } from '../../app/addresses.ts';
import type { Copy } from '../../app/api.ts';
import { Refusal } from '../../app/errors.ts';
import type { Project, Settings } from '../../app/project.ts';
import { NO_SECRETS, type Secrets } from '../engine/fetch/secrets.ts';
import { sitefoldHome } from './home.ts';
import type { Platform } from './platform.ts';

/** The settings that decide who gets to see secrets. */
interface Audience {
  hosts: string[];
  proxies: string[];
  trustedHosts: string[];
}

interface SecretFile {
  /** Readable without the cipher, which may ask the user for a password. */
  summary: Copy['secrets'];
  /** False when there are only cookies that the site gives every visitor. */
  isPersonal: boolean;
  /** What the user agreed to on this computer. Anyone may have written the project folder. */
  audience: Audience;
  plain?: Secrets;
  encrypted?: string;
}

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

const isPersonal = ({ headers, credentials, proxyCredentials, signIn, importedCookies }: Secrets): boolean =>
  Boolean(headers.length || Object.keys(credentials).length || proxyCredentials || signIn || importedCookies);

/** Each project's secrets, in a file outside the project folder that only the user can read. */
export class SecretStore {
  readonly #cipher: Platform['cipher'];
  readonly #inTurn = pLimit(1);

  constructor(cipher?: Platform['cipher']) {
    this.#cipher = cipher;
  }

  summary(id: string): Copy['secrets'] {
    return this.#read(id)?.summary ?? { signedIn: false, cookies: 0, headerNames: [] };
  }

  /** With `replacing`, new secrets are on their way, so stored ones that cannot be used are dropped, not refused. */
  load({ id, settings }: Project, replacing = false): Promise<Secrets> {
    return this.#inTurn(async () => {
      const file = this.#read(id);
      if (!file) return NO_SECRETS;
      const stranger = strangerIn(settings, file);
      const secrets = stranger ? undefined : await this.#open(file);
      if (secrets || replacing || !file.isPersonal) return secrets ?? NO_SECRETS;
      const cause = stranger
        ? `This copy's settings were changed outside Sitefold and now name ${stranger}, which its stored sign-in was not given for.`
        : this.#cipher
          ? "This copy's stored sign-in can no longer be decrypted."
          : "This copy's sign-in was encrypted by the desktop app, and can be read only there.";
      throw new Refusal(
        'project-damaged',
        `${cause} Give the sign-in, cookies or headers again, or forget them with "Forget sign-in" or "sitefold logout".`,
      );
    });
  }

  /** `next` is what the user is changing the project's settings to. */
  save({ id, settings }: Project, secrets: Secrets, next = settings): Promise<void> {
    return this.#inTurn(() => this.#write(id, secrets, () => audienceOf(settings, next)));
  }

  /** Stores the cookies that a site has changed. */
  refresh({ id, settings }: Project, secrets: Secrets): Promise<void> {
    return this.#inTurn(() => this.#write(id, secrets, () => this.#read(id)?.audience ?? audienceOf(settings)));
  }

  remove(id: string): Promise<void> {
    return this.#inTurn(() => rm(this.#path(id), { force: true }));
  }

  #path(id: string): string {
    return join(sitefoldHome(), 'secrets', `${id}.json`);
  }

  /** A file that cannot be read holds no session. The site then asks for a sign-in, which says what to do. */
  #read(id: string): SecretFile | undefined {
    try {
      const file: SecretFile = JSON.parse(readFileSync(this.#path(id), 'utf8'));
      return file.summary && file.audience ? file : undefined;
    } catch {
      return undefined;
    }
  }

  async #open({ plain, encrypted = '' }: SecretFile): Promise<Secrets | undefined> {
    return plain ?? this.#cipher?.decrypt(Buffer.from(encrypted, 'base64')).then(JSON.parse, () => undefined);
  }

  async #write(id: string, secrets: Secrets, audience: () => Audience): Promise<void> {
    const path = this.#path(id);
    if (!isPersonal(secrets) && secrets.cookies.length === 0) return this.#read(id) && rm(path, { force: true });
    const file: SecretFile = {
      summary: {
        signedIn: secrets.signIn !== undefined,
        cookies: secrets.cookies.length,
        headerNames: secrets.headers.map(([name]) => name),
      },
      isPersonal: isPersonal(secrets),
      audience: audience(),
      ...(this.#cipher
        ? { encrypted: (await this.#cipher.encrypt(JSON.stringify(secrets))).toString('base64') }
        : { plain: secrets }),
    };
    const draft = `${path}.${randomUUID()}`;
    try {
      await mkdir(dirname(path), { recursive: true, mode: 0o700 });
      await writeFile(draft, JSON.stringify(file), { mode: 0o600 });
      await rename(draft, path);
    } catch (error) {
      await rm(draft, { force: true }).catch(() => {});
      // A visitor's cookies are not worth refusing a copy for.
      if (file.isPersonal) throw error;
    }
  }
}

import { addressProblem, startCandidates } from '../../app/addresses.ts';
import { Refusal } from '../../app/errors.ts';
import { SETTING_FIELDS, type SettingName } from '../../app/options.ts';
import { type Project, type Settings, type SettingsInput, settingsSchema } from '../../app/project.ts';
import { typeOfExtension } from '../../app/rules/file-types.ts';
import { parseHost } from '../../app/rules/hosts.ts';
import { NO_SECRETS, parseHeaderLines, parseProxy, type Secrets, takeSecrets } from '../engine/fetch/secrets.ts';
import type { BrowserIdentity } from '../engine/render/devtools.ts';
import { naming } from './refusals.ts';
import type { SecretStore } from './secret-store.ts';

/** What the user asks for. Each field that is present replaces what is held. */
export interface Change {
  settings: Partial<SettingsInput>;
  headers?: string[];
  cookiesFile?: Buffer | string;
  signIn?: BrowserIdentity;
  /** Whether a fault names a setting as the terminal does, or as the window does. */
  names: 'flag' | 'label';
}

export interface Setup {
  settings: Settings;
  secrets: Secrets;
}

const COOKIES = { flag: '--cookies', label: 'Cookies' };
const HEADERS = { flag: '--header', label: 'Headers' };

const LONGEST_TIMEOUT_SECONDS = 86_400;

const hostProblem = (text: string) => (parseHost(text) ? undefined : `"${text}" is not a host name`);

/** Values that fit the schema but could never work. */
const PROBLEMS: Partial<Record<keyof Settings, (text: string) => string | false | undefined>> = {
  startUrls: addressProblem,
  sitemapUrls: (text) =>
    /^[^/]*\.(?:xml|txt|gz)$/i.test(text)
      ? `"${text}" needs its site, as in example.com/${text}`
      : addressProblem(text),
  allowedHosts: hostProblem,
  trustedHosts: hostProblem,
  allowTypes: (text) =>
    !/[/*,]/.test(text) &&
    !typeOfExtension(text.toLowerCase().replace(/^\./, '')) &&
    `"${text}" is not a type such as application/pdf or image/*`,
  proxy: (text) => !parseProxy(text) && 'must be an address such as http://host:8080 or socks5://host:1080',
  userAgent: (text) => /\p{Cc}/u.test(text) && 'must not hold a line break or another control character',
  timeout: (text) => Number(text) > LONGEST_TIMEOUT_SECONDS && `must be at most ${LONGEST_TIMEOUT_SECONDS}`,
};

function refuse(name: PropertyKey | undefined, names: Change['names'], problem: string): never {
  const field = SETTING_FIELDS[name as SettingName];
  throw new Refusal('bad-input', field ? `${field[names]}: ${problem}` : problem);
}

function checkSettings(input: unknown, names: Change['names']): Settings {
  const { data, error } = settingsSchema.safeParse(input);
  if (!data) return refuse(error.issues[0]?.path[0], names, error.issues[0]?.message ?? error.message);
  for (const [name, problemOf] of Object.entries(PROBLEMS)) {
    for (const value of [data[name as keyof Settings] ?? []].flat()) {
      const problem = problemOf(String(value));
      if (problem) refuse(name, names, problem);
    }
  }
  return data;
}

async function withCookies(secrets: Secrets, { cookiesFile, signIn, names }: Change): Promise<Secrets> {
  if (cookiesFile === undefined && !signIn) return secrets;
  const { fromBrowserCookies, parseCookiesFile } = await import('../engine/fetch/cookies-file.ts');
  const imported = cookiesFile ? naming(COOKIES[names], () => parseCookiesFile(cookiesFile)) : [];
  return {
    ...secrets,
    cookies: [...imported, ...fromBrowserCookies(signIn?.cookies ?? [])],
    importedCookies: imported.length > 0,
    signIn: signIn && { userAgent: signIn.userAgent },
  };
}

/** Lays a change over what is held, with passwords moved out of the settings, and checks the result. */
export async function setUp(change: Change, saved?: Settings, held: Secrets = NO_SECRETS): Promise<Setup> {
  const { headers: lines, names } = change;
  const headers = lines ? naming(HEADERS[names], () => parseHeaderLines(lines)) : held.headers;
  const given = Object.fromEntries(Object.entries(change.settings).filter(([, value]) => value !== undefined));
  const checked = checkSettings({ ...saved, ...given }, names);
  const { settings, secrets } = takeSecrets(given, await withCookies({ ...held, headers }, change));
  const cleaned = (['startUrls', 'sitemapUrls', 'proxy'] as const).filter((name) => name in given);
  return { settings: { ...checked, ...Object.fromEntries(cleaned.map((name) => [name, settings[name]])) }, secrets };
}

export async function changeSetup(project: Project, change: Change, store: SecretStore): Promise<Setup> {
  const replacing = [change.headers, change.cookiesFile, change.signIn].some((given) => given !== undefined);
  return setUp(change, project.settings, await store.load(project, replacing));
}

export function firstAddress({ startUrls }: Settings): string {
  const [typed = ''] = startUrls;
  return startCandidates(typed)[0] ?? typed;
}

import { addressProblem, startCandidates } from '../../app/addresses.ts';
import { Refusal } from '../../app/errors.ts';
import { SETTING_FIELDS, type SettingName } from '../../app/options.ts';
import { type Settings, type SettingsInput, settingsSchema } from '../../app/project.ts';
import { typeOfExtension } from '../../app/rules/file-types.ts';
import { parseHost } from '../../app/rules/hosts.ts';
import {
  hasCredentials,
  NO_SECRETS,
  parseHeaderLines,
  parseProxy,
  passwordProblem,
  type Secrets,
  takeSecrets,
} from '../engine/fetch/secrets.ts';
import { cookiesOfCopy } from '../engine/fetch/sites.ts';
import type { BrowserIdentity, SignInRoute } from '../engine/render/devtools.ts';
import type { Located } from './library.ts';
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

/** The query is not shown, as it may hold a token. */
export const typedProblem = (text: string) =>
  passwordProblem(text) ??
  (addressProblem(text) && (addressProblem(text.replace(/\?.*/s, '')) ?? addressProblem(text)));

/** Values that fit the schema but could never work. */
const PROBLEMS: Partial<Record<keyof Settings, (text: string) => string | false | undefined>> = {
  startUrls: typedProblem,
  sitemapUrls: (text) =>
    /^[^/]*\.(?:xml|txt|gz)$/i.test(text) ? `"${text}" needs its site, as in example.com/${text}` : typedProblem(text),
  allowedHosts: hostProblem,
  trustedHosts: hostProblem,
  allowTypes: (text) =>
    !/[/*,]/.test(text) &&
    !typeOfExtension(text.toLowerCase().replace(/^\./, '')) &&
    `"${text}" is not a type such as application/pdf or image/*`,
  proxy: (text) =>
    passwordProblem(text) ?? (!parseProxy(text) && 'must be an address such as http://host:8080 or socks5://host:1080'),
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

/** Why none of these cookies would be sent. */
function idleCause(settings: Settings, cookies: Secrets['cookies']): string | undefined {
  if (cookies.some(({ expires }) => expires === null || expires * 1000 > Date.now())) return undefined;
  const host = URL.parse(firstAddress(settings))?.hostname;
  return cookies.length > 0 ? `every cookie for ${host} has expired` : `no cookie is for ${host}`;
}

/** Without its cookies a copy looks complete, but holds what strangers see. */
export function refuseIdleCookies(settings: Settings, secrets: Secrets): void {
  const cause = secrets.importedCookies && !secrets.signIn && idleCause(settings, secrets.cookies);
  if (!cause) return;
  throw new Refusal(
    'project-damaged',
    `Of this copy's stored cookies, ${cause}. Give them again, or go on as a guest after "Forget sign-in" or "sitefold logout".`,
  );
}

async function withCookies(
  secrets: Secrets,
  { cookiesFile, signIn, names }: Change,
  settings: Settings,
): Promise<Secrets> {
  if (cookiesFile === undefined && !signIn) return secrets;
  const { fromBrowserCookies, parseCookiesFile } = await import('../engine/fetch/cookies-file.ts');
  const all = cookiesFile ? naming(COOKIES[names], () => parseCookiesFile(cookiesFile)) : [];
  const imported = await cookiesOfCopy(all, settings);
  const cause = cookiesFile && idleCause(settings, imported);
  if (cause) {
    throw new Refusal(
      'bad-input',
      `${COOKIES[names]}: ${cause}. Sign in there in your browser, then export the cookies again.`,
    );
  }
  const proxy = signIn?.proxyLogin && settings.proxy ? parseProxy(settings.proxy) : undefined;
  const proxyLogin = signIn?.proxyLogin?.split(':').map(encodeURIComponent).join(':');
  return {
    ...secrets,
    credentials: { ...secrets.credentials, ...signIn?.credentials },
    ...(proxy && { proxyCredentials: `${proxy.protocol}//${proxyLogin}@${proxy.host}/` }),
    // A sign-in's browser starts empty, so it holds only the cookies of the hosts that it went through.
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
  const { settings, secrets } = takeSecrets(given, await withCookies({ ...held, headers }, change, checked));
  const cleaned = (['startUrls', 'sitemapUrls', 'proxy'] as const).filter((name) => name in given);
  return { settings: { ...checked, ...Object.fromEntries(cleaned.map((name) => [name, settings[name]])) }, secrets };
}

export async function changeSetup(copy: Located, change: Change, store: SecretStore): Promise<Setup> {
  const { startUrls, sitemapUrls } = change.settings;
  const replacing =
    [change.headers, change.cookiesFile, change.signIn].some((given) => given !== undefined) ||
    hasCredentials(takeSecrets({ startUrls, sitemapUrls }, NO_SECRETS).secrets);
  return setUp(change, copy.project.settings, await store.load(copy, replacing));
}

/** Earlier versions left an address's token in the settings. It is stored before the run takes it out of the folder. */
export async function withoutOldTokens(plan: Located & Partial<Setup>, store: SecretStore): Promise<Partial<Setup>> {
  const { settings = plan.project.settings } = plan;
  const { startUrls, sitemapUrls } = settings;
  const { settings: addresses, secrets: found } = takeSecrets({ startUrls, sitemapUrls }, NO_SECRETS);
  if (!found.tokens) return plan;
  const secrets = takeSecrets({ startUrls, sitemapUrls }, plan.secrets ?? (await store.load(plan))).secrets;
  await store.save(plan, secrets, settings);
  return { settings: { ...settings, ...addresses }, secrets };
}

export function signInRoute({ settings: { proxy, trustedHosts }, secrets }: Setup): SignInRoute {
  const hasLogin = proxy && parseProxy(secrets.proxyCredentials ?? '')?.host === parseProxy(proxy)?.host;
  return { proxy: proxy && (parseProxy((hasLogin && secrets.proxyCredentials) || proxy)?.href ?? null), trustedHosts };
}

export function firstAddress({ startUrls }: Settings): string {
  const [typed = ''] = startUrls;
  return startCandidates(typed)[0] ?? typed;
}

import { routeAddress } from './hash-routes.ts';
import { type Address, toAddress } from './rules/url-key.ts';

const WEB_SCHEME = /^https?:/i;
const OTHER_SCHEME = /^(?:[a-z][a-z\d+.-]*:\/\/|(?:mailto|tel|data|javascript|about|file|blob):(?!\d+(?:\/|$)))/i;
const FILE_PATH = /^(?:[a-z]:[\\/]|\.{0,2}\/(?!\/)|[~\\])/i;
const HOST_NAME = /^(?:[\w-]+(?:\.[\w-]+)*\.?|\[.+\])$/;

/** Drops the quotes or angle brackets that an address is often pasted in. */
const unwrap = (text: string): string => text.trim().replace(/^["'<“‘]\s*(.*?)["'>”’]$/, '$1');

/** What was typed, as a URL that keeps its user and password. `https:` stands in for a missing scheme. */
export function parseTyped(typed: string): { url: URL; hasScheme: boolean } | undefined {
  const text = unwrap(typed);
  const hasScheme = WEB_SCHEME.test(text);
  if (!hasScheme && (OTHER_SCHEME.test(text) || FILE_PATH.test(text))) return undefined;
  const full = hasScheme ? text : `https://${text}`;
  const url = URL.parse(full);
  if (!url || !HOST_NAME.test(url.hostname)) return undefined;
  // The URL parser would read "2024" as an IP address, and an e-mail address as a sign-in.
  const isNumber = /^[\d.]+$/.test(url.hostname) && !text.includes(url.hostname);
  const isEmail = url.username !== '' && url.password === '';
  return !hasScheme && (isNumber || isEmail) ? undefined : { url, hasScheme };
}

/** The addresses to try, in order: the one typed, or https then http when it has no scheme. */
export function startCandidates(typed: string): Address[] {
  const parsed = parseTyped(typed);
  if (!parsed) return [];
  const texts = parsed.hasScheme ? [parsed.url.href] : [parsed.url.href, `http://${unwrap(typed)}`];
  return texts.flatMap((text) => toAddress(routeAddress(text) ?? text) ?? []);
}

/** Why this is no start address. A password in it is not repeated. */
export function addressProblem(typed: string): string | undefined {
  if (startCandidates(typed).length > 0) return undefined;
  const text = unwrap(typed);
  if (text === '') return 'Enter a website address, such as example.com';
  const shown = JSON.stringify(
    text
      .slice(0, 2000)
      .replace(/(?<=^|\/\/)[^/:]*:(?!\/\/).*@/, '')
      .slice(0, 100),
  );
  if (FILE_PATH.test(text)) return `${shown} is a file path, not a website address`;
  if (OTHER_SCHEME.test(text) && !WEB_SCHEME.test(text)) return `${shown} does not start with http:// or https://`;
  return `${shown} is not a website address`;
}

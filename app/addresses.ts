import { routeAddress } from './hash-routes.ts';
import { type Address, toAddress } from './rules/url-key.ts';

const WEB_SCHEME = /^https?:/i;
const OTHER_SCHEME = /^(?:[a-z][a-z\d+.-]*:\/\/|(?:mailto|tel|data|javascript|about|file|blob):(?!\d+(?:\/|$)))/i;
const FILE_PATH = /^(?:[a-z]:[\\/]|\.{0,2}\/(?!\/)|[~\\])/i;
const HOST_NAME = /^(?:[\w-]+(?:\.[\w-]+)*\.?|\[.+\])$/;
const COLUMN_TITLE = /^(?:(?:start|page|web|site)[ _-]?)?(?:urls?|address(?:es)?|links?|(?:web)?sites?|loc)$/i;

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

function cellsOf(line: string, separator: string): string[] {
  const cell = new RegExp(`(?:^|${separator})(?: *"((?:[^"]|"")*)"|([^${separator}]*))`, 'g');
  const padded = line.startsWith(separator) ? ` ${line}` : line;
  return [...padded.matchAll(cell)].map(([, quoted, bare]) => (quoted?.replaceAll('""', '"') ?? bare ?? '').trim());
}

/** Where a spreadsheet's header row says the addresses are. */
function addressColumn(line: string): { separator: string; index: number; only: boolean } | undefined {
  const separator = /[\t;,]/.exec(line)?.[0] ?? '\t';
  const cells = cellsOf(line, separator);
  const index = cells.findIndex((cell) => COLUMN_TITLE.test(cell));
  return index < 0 ? undefined : { separator, index, only: cells.length === 1 };
}

/** Commas and spaces are also legal inside an address, so they separate only where they plainly do. */
function entriesOf(line: string): string[] {
  const text = line
    .replace(/\s#\s.*/, '')
    .replace(/^[-*•]\s|^\d+[.)]\s/, '')
    .replace(/^[\s,;]+|(?<![\s,;])[\s,;]+$/g, '');
  const words = text.split(/[\s,;]+/).map(unwrap);
  if (words.every((word) => /^[^/?]*\w\.\w/.test(word.replace(/^https?:\/\//i, '')) && !word.includes('?'))) {
    const bareHosts = words.every((word) => !/[^/]\/[^/]/.test(word));
    if (bareHosts) return words;
  }
  const cells = text
    .split(/\t|[,;]\s|\s(?=["<]?https?:\/\/)|(?<=")[,;]|[,;](?=")|(?<!\?.{0,2000})[,;](?=https?:\/\/)/i)
    .map(unwrap)
    .filter(Boolean);
  // Beside an address, a cell that is none is a title or a note.
  const addresses = cells.filter((cell) => WEB_SCHEME.test(cell) || /^[^\s/]+\.\p{L}{2,}(?:[:/]|$)/u.test(cell));
  return addresses.length > 0 ? addresses : cells;
}

/** The entries of a list with their line numbers. Entries that are no address are kept, to be reported. */
export function listedEntries(text: string): { entry: string; line: number }[] {
  const lines = text.split(/\r\n?|\n/);
  const isNote = (line: string): boolean => /^\s*(?:#|```|\/\/\s|sep=.$)|^[\s,;"]*$/.test(line);
  const firstAddress = lines.findIndex((line) => !isNote(line) && /https?:|\w\.[a-z]{2}/i.test(line));
  const header = lines.slice(0, Math.max(firstAddress, 0)).findIndex((line) => addressColumn(line));
  const column = addressColumn(lines[header] ?? '');
  const lastQuoted = lines.findLastIndex((line) => line.includes('"'));
  let row = '';
  let inQuotes = false;
  return lines.flatMap((line, index) => {
    if (index <= header || (!inQuotes && isNote(line))) return [];
    const isTable = column && !column.only;
    // A quoted cell may run over several lines.
    row = inQuotes ? `${row} ${line}` : line;
    if (isTable && line.split('"').length % 2 === 0)
      inQuotes = !inQuotes && index < lastQuoted && /(?:^|[\t;,])"/.test(line);
    if (inQuotes) return [];
    const entries = isTable ? [cellsOf(row, column.separator)[column.index] ?? ''] : entriesOf(line);
    return entries.filter(Boolean).map((entry) => ({ entry, line: index + 1 }));
  });
}

/** The distinct entries of a pasted or saved list. */
export function parseAddressList(text: string): string[] {
  return [...new Set(listedEntries(text).map(({ entry }) => entry))];
}

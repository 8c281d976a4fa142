import { addressesOnLine, looksLikeAddress, mayHaveTitle } from './address-line.ts';
import { addressProblem } from './addresses.ts';

export interface AddressList {
  /** Each once, in the list's order. */
  addresses: string[];
  /** The lines that hold something else. */
  unread: { line: number; problem: string }[];
}

interface Line {
  number: number;
  text: string;
}

type Entries = Line & { entries: string[] };

/** Titles of the column to read, the likeliest last. */
const COLUMN_TITLES = [/\b(?:web)?sites?\b/i, /\b(?:address(?:es)?|links?|loc)\b/i, /(?:\b|_)urls?\b/i, /^url$/i];
const COMMENT = /^\s*(?:#(?!\d)|```|\/\/\s|sep=.$)/;
const BLANK = /^[\s,;"|:=*_-]*$/;

const titleRank = (cell: string): number => COLUMN_TITLES.findLastIndex((title) => title.test(cell));
const isNote = ({ text }: Line): boolean => COMMENT.test(text) || BLANK.test(text);

function cellsOf(row: string, separator: string): string[] {
  const cell = new RegExp(`(?:^|[${separator}])(?: *"((?:[^"]|"")*)"|([^${separator}]*))`, 'g');
  const padded = row.startsWith(separator) ? ` ${row}` : row;
  return [...padded.matchAll(cell)].map(([, quoted, bare]) => (quoted?.replaceAll('""', '"') ?? bare ?? '').trim());
}

/** Joins the lines that a quoted cell runs over. */
function rowsOf(lines: Line[]): Line[] {
  const lastQuoted = lines.findLastIndex(({ text }) => text.includes('"'));
  const rows: Line[] = [];
  let open: Line | undefined;
  for (const [index, { number, text }] of lines.entries()) {
    const row = open ?? { number, text: '' };
    if (!open) rows.push(row);
    row.text += open ? ` ${text}` : text;
    if (text.split('"').length % 2 === 1) continue;
    open = !open && index < lastQuoted && /(?:^|[\t;,])"/.test(text) ? row : undefined;
  }
  return rows;
}

/** Of the columns that hold addresses, the one that its title names, or else the one with the most. */
function addressColumn(titles: string[], rows: string[][]): number {
  const columns = titles.map((title, index) => {
    const found = rows.map((cells) => cells[index] ?? '').filter(looksLikeAddress);
    const weight = found.length + found.filter((cell) => cell.includes('://')).length;
    return { index, weight, rank: weight > 0 ? titleRank(title) : -2 };
  });
  return columns.sort((a, b) => b.rank - a.rank || b.weight - a.weight)[0]?.index ?? 0;
}

function readTable(header: Line, lines: Line[], separator: string): Entries[] {
  const titles = cellsOf(header.text, separator);
  const rows = rowsOf(lines)
    .filter(({ text }) => !BLANK.test(text))
    .map((row) => ({ ...row, cells: cellsOf(row.text, separator) }));
  const column = addressColumn(
    titles,
    rows.map(({ cells }) => cells),
  );
  return rows.flatMap(({ cells, ...row }) => {
    // A separator in the last cell may have gone unquoted.
    const isLast = column === titles.length - 1;
    const cell = (isLast ? cells.slice(column).filter(Boolean).join(separator) : cells[column]) ?? '';
    if (looksLikeAddress(cell) && !/\s/.test(cell)) return { ...row, entries: [cell] };
    if (isNote(row) || (cell === '' && cells.length >= titles.length)) return [];
    return { ...row, text: cell || row.text, entries: addressesOnLine(cell || row.text) };
  });
}

function readLines(lines: Line[]): Entries[] {
  const filled = lines.filter((line) => !isNote(line));
  const hasTitles =
    filled.length > 1 &&
    filled.every(({ text }) => mayHaveTitle(text)) &&
    filled.some(({ text }) => !text.includes('?'));
  return filled.flatMap((line) => {
    const entries = addressesOnLine(line.text, hasTitles);
    if (entries.length > 0) return { ...line, entries };
    // On its own, one word is the name of a host. Among others it is a heading, or a slip.
    if (filled.length === 1) return { ...line, entries: [line.text.trim()] };
    return line.text.trimEnd().endsWith(':') ? [] : { ...line, entries };
  });
}

function entriesOf(lines: Line[]): Entries[] {
  const first = lines.findIndex((line) => !isNote(line) && addressesOnLine(line.text).length > 0);
  const firstRow = lines[first]?.text ?? '';
  const above = lines.slice(0, Math.max(first, 0)).filter(({ text }) => !BLANK.test(text));
  for (const header of above.toReversed()) {
    const separator = /[\t;,|]/.exec(header.text)?.[0] ?? '\t';
    const titles = cellsOf(header.text, separator);
    const below = lines.slice(header.number);
    const isNamed = titles.some((title) => /^\w+(?: \w+)?$/.test(title) && titleRank(title) >= 0);
    if (isNamed && titles.length === 1) return readLines(below);
    if (isNamed) return readTable(header, below, separator);
  }
  // Titles in any language: the first line has no address, and as many cells as the first that has one.
  const header = above.find((line) => !isNote(line));
  const separator = /[\t;,|]/.exec(header?.text ?? '')?.[0];
  if (header && separator && cellsOf(header.text, separator).length === cellsOf(firstRow, separator).length) {
    return readTable(header, lines.slice(header.number), separator);
  }
  return readLines(lines);
}

/** Reads a list as people paste or save one: an address a line, with titles or without, or a spreadsheet. */
export function readAddressList(text: string): AddressList {
  const addresses = new Set<string>();
  const unread: AddressList['unread'] = [];
  const lines = text.split(/\r\n?|\n/).map((line, index) => ({ number: index + 1, text: line }));
  for (const { number, text, entries } of entriesOf(lines)) {
    if (entries.length === 0) {
      const problem = addressProblem(text) ?? `${JSON.stringify(text.trim().slice(0, 100))} is not a website address`;
      unread.push({ line: number, problem });
    }
    for (const entry of entries) {
      const problem = addressProblem(entry);
      if (problem) unread.push({ line: number, problem });
      else addresses.add(entry);
    }
  }
  return { addresses: [...addresses], unread };
}

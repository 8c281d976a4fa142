import { quote } from 'shlex';

/** Live even between quotes: PowerShell's own signs, and a `%` that opens a variable and not an escape such as `%C3`. */
const EXPANDED = /([$`“”„]|%(?=CD%|(?![a-f]\d|[a-f]{2}%)[a-z_][^%]*%))/i;

/** Quotes for cmd.exe and the C runtime behind it, in a way that PowerShell reads too, or at least never runs. */
function quoteForWindows(word: string): string {
  if (/^[\w./:\\+-]+$/.test(word)) return word;
  const quoted = (text: string): string => `"${text.replace(/(\\*)("|$)/g, '$1$1$2$2')}"`;
  return word
    .split(EXPANDED)
    .map((piece, at) => (at % 2 ? `^${piece}` : quoted(piece)))
    .join('');
}

/** The words as a line to paste into this system's shell. */
// biome-ignore lint/style/noRestrictedGlobals: Node has it too
export function shellLine(words: string[], platform = navigator.platform): string {
  return words.map(platform.startsWith('Win') ? quoteForWindows : quote).join(' ');
}

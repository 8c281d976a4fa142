import { existsSync, readFileSync } from 'node:fs';
import { type SettingsInput, settingsSchema } from '../../../app/project.ts';
import { cachePath, textOf } from './httrack.ts';

type Settings = Partial<SettingsInput>;

export interface HttrackOptions {
  settings: Settings;
  /** The options that Sitefold has no equal for, as they were written. */
  unmatched: string[];
}

/** These are followed by a value of their own. */
const WITH_VALUE = /^(?:[OPFV]|%[FlAaXRELSbwWgCK]|N)$/;
/** These are about HTTrack's own log, cache, prompts and guesswork, or say what Sitefold always does. */
const OF_NO_CONSEQUENCE = /^(?:[OwWiCkQqzZvfIujoHnaDtX]|%[!vfPNDqkBsnIiHTx]|#.*|N0|K0|L1|p[37]|b1|%e0)$/;
const FLAG = /([%@#]?[a-zA-Z!])([\d.,]*)/g;

const positive = (digits: string): number | null => Number.parseInt(digits, 10) || null;

/** What an option means here. `digits` follow its letter, and `value` is the next argument. */
function meaningOf(flag: string, digits: string, value: string): Settings | undefined {
  const number = positive(digits);
  const meanings: Record<string, () => Settings> = {
    // HTTrack counts the start page as the first level, and 9999 as no limit.
    r: () => ({ depth: number && number < 999 ? number - 1 : null }),
    m: () => ({ maxFileSize: number }),
    M: () => ({ maxSize: number }),
    A: () => ({ maxRate: number }),
    c: () => ({ connections: number }),
    T: () => ({ timeout: number ?? undefined }),
    R: () => ({ retries: number ?? 0 }),
    s: () => ({ obeyRobots: digits !== '0' }),
    B: () => ({ scope: 'site' }),
    d: () => ({ scope: 'domain' }),
    g: () => ({ scope: 'page' }),
    // The graphical versions always write their own name here.
    F: () => (/HTTrack/i.test(value) ? {} : { userAgent: value }),
    P: () => ({ proxy: value.includes('://') ? value : `http://${value}` }),
    '%g': () => ({ stripQuery: [value] }),
    '%C': () => ({ hostAliases: [value] }),
    '%u': () => (digits === '0' ? { foldUrls: false } : {}),
  };
  return meanings[flag]?.();
}

/** HTTrack quotes an argument that has a space in it, and escapes quotes and backslashes. */
const argumentsIn = (line: string): string[] =>
  [...line.matchAll(/"((?:\\.|[^"\\])*)"|\S+/g)].map(([word, quoted]) => quoted?.replace(/\\(["\\])/g, '$1') ?? word);

/** The settings that a command line, as HTTrack records it with short options only, comes to. */
export function optionsIn(line: string): HttrackOptions {
  const settings: Record<string, unknown> = {};
  const unmatched: string[] = [];
  function take(meaning: Settings | undefined, written: string): void {
    const entries = Object.entries(meaning ?? {}).filter(([, value]) => value !== undefined);
    const fits = entries.every(
      ([name, value]) => settingsSchema.shape[name as keyof Settings].safeParse(value).success,
    );
    if (!meaning || !fits) unmatched.push(written);
    else
      for (const [name, value] of entries)
        settings[name] = Array.isArray(value) ? [...((settings[name] ?? []) as string[]), ...value] : value;
  }

  const words = argumentsIn(line);
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    if (word === '--strip-query') word = '-%g';
    const isFilter =
      word.startsWith('+') || (word.startsWith('-') && !word.startsWith('--') && /[*/:[]|\.[a-z]/i.test(word));
    if (isFilter) take({ filters: [word] }, word);
    else if (word.startsWith('--')) unmatched.push(word);
    else if (!word.startsWith('-')) take({ startUrls: [word.includes('://') ? word : `http://${word}`] }, word);
    else {
      for (const [written, flag = '', digits = ''] of word.matchAll(FLAG)) {
        const value = WITH_VALUE.test(flag) && (!digits || flag === 'O') ? (words.shift() ?? '') : undefined;
        if (OF_NO_CONSEQUENCE.test(written) || OF_NO_CONSEQUENCE.test(flag)) continue;
        // A header may hold a secret, and this list is kept with the copy.
        take(
          meaningOf(flag, digits, value ?? ''),
          value === undefined || /%X|P/.test(flag) ? `-${written}` : `-${written} ${value}`,
        );
      }
    }
  }
  return { settings, unmatched };
}

export function httrackOptions(dir: string): HttrackOptions {
  const log = cachePath(dir, 'doit.log');
  const [line = ''] = existsSync(log) ? textOf(readFileSync(log)).trim().split(/\r?\n/) : [];
  return optionsIn(line);
}

import { readFileSync } from 'node:fs';
import { type Command, Option } from 'commander';
import { Refusal } from '../../app/errors.ts';
import {
  defaultOf,
  negatedFlag,
  parseSize,
  SETTING_FIELDS,
  SETTING_GROUPS,
  SETTING_NAMES,
  type SettingField,
  type SettingName,
} from '../../app/options.ts';
import { lowerFirst } from '../../app/wording.ts';
import { headersIn, parseHeaderLines } from '../service/input-files.ts';
import { naming } from '../service/refusals.ts';
import type { Change } from '../service/setup.ts';

/** Options that are not settings. */
export interface ExtraOptions {
  cookies?: string;
  header?: string[];
  name?: string;
  json?: boolean;
}

const UNDOING = `
Options are saved with the copy. To take one back on "resume" or "update":
  a switch    give its opposite: --robots, --fold-urls, --no-gentle
  a limit     give "none": --max-pages none
  a list      give the whole new list, or '' to empty it: --strip-query ''
Sizes also take 500k, 20MB or 2G.`;

function readValue({ flag, kind, choices }: SettingField, text: string): string | number | null {
  const bad = (wanted: string): never => {
    throw new Refusal('bad-input', `${flag}: "${text}" is not ${wanted}`);
  };
  const word = text.trim().toLowerCase();
  if (kind === 'text') return word === '' ? null : text;
  if (choices) {
    const values = choices.map(({ value }) => value);
    return values.includes(word) ? word : bad(`one of ${values.join(', ')}`);
  }
  if (word === 'none') return null;
  if (kind === 'size') return parseSize(word) ?? bad('a size such as 500k, 20MB or 2G');
  return /^-?(\d+\.?\d*|\.\d+)$/.test(word) ? Number(word) : bad('a number');
}

/** An empty item clears the list so far. */
const withItem = (item: string, list: string[] = []): string[] => (item.trim() === '' ? [] : [...list, item]);

/** Checked at once: the rest of an unquoted header would next be taken for an address, or be shown as a stray argument. */
function withHeader(text: string, lines: string[] = []): string[] {
  return naming('--header', () => {
    const all = text.startsWith('@') ? [...lines, ...headersIn(text.slice(1))] : withItem(text, lines);
    parseHeaderLines(all);
    return all;
  });
}

/** Each flag of a setting, with the value that it stands for if it takes none. */
function flagsOf(name: SettingName): { option: Option; value?: unknown }[] {
  const { flag, kind, value, label, help, helpOff, choices } = SETTING_FIELDS[name];
  const usual = defaultOf(name);
  if (kind === 'switch') {
    return [
      { option: new Option(flag, help).hideHelp(usual === true), value: true },
      { option: new Option(negatedFlag(flag), helpOff).hideHelp(usual === false), value: false },
    ];
  }
  if (!value) {
    return (choices ?? []).map((choice) => ({
      option: new Option(
        choice.flag ?? flag,
        `${label}: ${lowerFirst(choice.label)}.${choice.value === usual ? ' (default)' : ''}`,
      ),
      value: choice.value,
    }));
  }
  const notes = [
    choices?.map((choice) => choice.value).join(', '),
    kind === 'list' ? 'repeatable' : usual && `default: ${usual}`,
  ];
  const note = notes.filter(Boolean).join('; ');
  return [{ option: new Option(`${flag} <${value}>`, note ? `${help} (${note})` : help) }];
}

/** Adds every setting to a command. The result fills as the options are parsed. */
export function addSettingOptions(command: Command): Change['settings'] {
  const given: Record<string, unknown> = {};
  command.option('--name <text>', "The copy's name in the app's library.");
  for (const name of SETTING_NAMES) {
    const field = SETTING_FIELDS[name];
    for (const { option, value } of flagsOf(name)) {
      command.addOption(option.helpGroup(`${SETTING_GROUPS[field.group]}:`));
      command.on(`option:${option.name()}`, (text: string) => {
        given[name] =
          value ?? (field.kind === 'list' ? withItem(text, given[name] as string[]) : readValue(field, text));
      });
    }
  }
  command
    .optionsGroup('Secrets (stored outside the copy):')
    .option('--cookies <file>', 'Send the cookies in a Netscape cookies.txt.')
    .option(
      '--header <line>',
      "Send 'Name: value' to the start addresses' hosts only. @FILE reads such lines from a file. (repeatable)",
      withHeader,
    )
    .addHelpText('after', UNDOING);
  return given;
}

export function changeFrom(settings: Change['settings'], { cookies, header }: ExtraOptions): Change {
  const cookiesFile = cookies && naming('--cookies', () => readFileSync(cookies));
  return { settings, headers: header, cookiesFile, names: 'flag' };
}

import { parseSize, SETTING_FIELDS, type SettingName, sizeText } from '../../app/options.ts';
import { type Settings, settingsSchema } from '../../app/project.ts';
import { linesOf } from '../shared/format.ts';

/** A setting as its control holds it. A list is one entry a line. */
export type Typed = string | boolean;
export type Edits = Partial<Record<SettingName, Typed>>;

/** Settings being edited. */
export interface Draft {
  /** The settings as they would be with every valid edit. */
  values: Settings;
  change: Partial<Settings>;
  errors: Partial<Record<SettingName, string>>;
  valid: boolean;
  dirty: boolean;
  typed(name: SettingName): Typed;
  lines(name: SettingName): string[];
  set(name: SettingName, typed: Typed | string[]): void;
}

const entriesOf = (typed: Typed = ''): Set<string> => new Set(linesOf(String(typed)));

export function toTyped(name: SettingName, value: Settings[SettingName]): Typed {
  if (typeof value === 'boolean') return value;
  if (Array.isArray(value)) return value.join('\n');
  if (value === null) return '';
  return SETTING_FIELDS[name].kind === 'size' ? sizeText(Number(value)) : String(value);
}

/** An emptied field is undefined, which the schema turns into the default. */
function fromTyped(name: SettingName, typed: Typed): unknown {
  const { kind } = SETTING_FIELDS[name];
  if (typeof typed === 'boolean') return typed;
  if (!typed.trim()) return undefined;
  if (kind === 'list') return linesOf(typed);
  if (kind === 'size') return parseSize(typed) ?? Number.NaN;
  return kind === 'number' ? Number(typed.replace(/,(?=\d{3}\b)/g, '')) : typed;
}

function read(name: SettingName, typed: Typed): { value: unknown } | { error: string } {
  const input = fromTyped(name, typed);
  const { kind, label } = SETTING_FIELDS[name];
  if (kind === 'size' && Number.isNaN(input)) return { error: `${label} must be a size such as 500k, 20MB or 2G` };
  const result = settingsSchema.shape[name].safeParse(input);
  const issue = result.error?.issues[0];
  if (!issue) return { value: result.data };
  const entry = Array.isArray(input) && input[Number(issue.path[0])];
  return { error: entry ? `“${entry}”: ${issue.message}` : `${label} ${issue.message}` };
}

/**
 * Edits made to `base`, now that other settings have been saved. A list takes on what was added to it and taken from
 * it. For any other setting the saved change is the later one, and wins.
 */
export function rebased(edits: Edits, base: Edits, saved: Settings): Edits {
  const kept: Edits = {};
  for (const [name, typed] of Object.entries(edits) as [SettingName, Typed][]) {
    const now = toTyped(name, saved[name]);
    if (now === base[name]) kept[name] = typed;
    else if (SETTING_FIELDS[name].kind === 'list' && typed !== base[name]) {
      const [mine, before, after] = [entriesOf(typed), entriesOf(base[name]), entriesOf(now)];
      kept[name] = [...mine.difference(before.difference(after)).union(after.difference(before))].join('\n');
    }
  }
  return kept;
}

export function draftOf(saved: Settings, edits: Edits, onEdit: (update: (edits: Edits) => Edits) => void): Draft {
  const change: Partial<Settings> = {};
  const errors: Draft['errors'] = {};
  for (const [name, text] of Object.entries(edits) as [SettingName, Typed][]) {
    const result = read(name, text);
    if ('error' in result) errors[name] = result.error;
    else if (JSON.stringify(result.value) !== JSON.stringify(saved[name])) {
      Object.assign(change, { [name]: result.value });
    }
  }
  const valid = Object.keys(errors).length === 0;
  const typed = (name: SettingName) => edits[name] ?? toTyped(name, saved[name]);
  return {
    values: { ...saved, ...change },
    change,
    errors,
    valid,
    dirty: !valid || Object.keys(change).length > 0,
    typed,
    lines: (name) => linesOf(String(typed(name))),
    set: (name, value) => onEdit((old) => ({ ...old, [name]: Array.isArray(value) ? value.join('\n') : value })),
  };
}

import type { Settings } from './project.ts';
import { ruleAdding, rulesKeepingApart } from './rules/strip-query.ts';
import { type Address, keyMaker } from './rules/url-key.ts';

export const EDITED_LISTS = ['filters', 'allowedHosts', 'trustedHosts', 'allowTypes'] as const;

/** A change told as an intention, so that it can be made to whatever the settings are when its turn comes. */
export type RuleEdit =
  | { kind: 'set'; settings: Partial<Settings> }
  /** The entry goes last, where it wins over the others. */
  | { kind: 'add'; list: (typeof EDITED_LISTS)[number]; entry: string }
  | { kind: 'ignore-key'; address: string; key: string }
  /** With `key`, that key is known to tell pages apart. */
  | { kind: 'keep-apart'; address: string; key?: string }
  | { kind: 'wait-longer' };

/** The settings that an edit replaces, each list whole. */
export function editedSettings(settings: Settings, edit: RuleEdit): Partial<Settings> {
  switch (edit.kind) {
    case 'set':
      return edit.settings;
    case 'add':
      return { [edit.list]: [...settings[edit.list].filter((other) => other !== edit.entry), edit.entry] };
    case 'ignore-key':
      return { stripQuery: ruleAdding(settings.stripQuery, edit.address, edit.key) };
    case 'keep-apart': {
      const page = keyMaker(settings).keyOf(edit.address as Address);
      return { stripQuery: rulesKeepingApart(settings.stripQuery, page, edit.key) };
    }
    case 'wait-longer':
      return { timeout: settings.timeout * 4 };
  }
}

import { z } from 'zod';
import type { Settings } from './project.ts';
import { ruleAdding, rulesKeepingApart } from './rules/strip-query.ts';
import { type Address, keyMaker } from './rules/url-key.ts';

const text = z.string();
const list = z.enum(['filters', 'allowedHosts', 'trustedHosts', 'allowTypes', 'included']);

/** A change told as an intention, so that it can be made to whatever the settings are when its turn comes. */
export const ruleEditSchema = z.discriminatedUnion('kind', [
  // The settings that result are checked like any others.
  z.object({ kind: z.literal('set'), settings: z.record(text, z.unknown()).pipe(z.custom<Partial<Settings>>()) }),
  // The entry goes last, where it wins over the others.
  z.object({ kind: z.literal('add'), list, entry: text }),
  z.object({ kind: z.literal('ignore-key'), address: z.url(), key: text }),
  // With `key`, that key is known to tell pages apart.
  z.object({ kind: z.literal('keep-apart'), address: z.url(), key: text.optional() }),
  z.object({ kind: z.literal('wait-longer') }),
]);

export type RuleEdit = z.output<typeof ruleEditSchema>;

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

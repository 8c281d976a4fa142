import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { editedSettings, type RuleEdit } from '../../app/rule-edits.ts';
import { counted } from '../../app/wording.ts';
import { api } from '../connection/index.ts';

const LOOK_AGAIN_MS = 3000;

async function effectOf(id: string, edit: RuleEdit) {
  const settings = await api.getSettings(id);
  const change = editedSettings(settings, edit);
  const entriesOf = ({ filters = [], stripQuery = [] }: typeof change) => new Set([...filters, ...stripQuery]);
  const held = entriesOf(settings);
  const changed = { ...settings, ...change };
  return {
    added: [...entriesOf(changed).difference(held)],
    removed: [...held.difference(entriesOf(changed))],
    affected: (await api.previewRules(id, change)).affected,
  };
}

/** What a card's button would do to the rules, and to how many addresses. */
export function EditPreview({ id, edit, running }: { id: string; edit: RuleEdit; running: boolean }) {
  const { data } = useQuery({
    queryKey: [id, 'edit', edit],
    queryFn: () => effectOf(id, edit),
    placeholderData: keepPreviousData,
    refetchInterval: running && LOOK_AGAIN_MS,
  });
  if (!data) return null;
  const { added, removed, affected } = data;
  const [verb, entries] = added.length > 0 ? ['adds', added] : ['removes', removed];
  if (entries.length === 0) return null;
  return (
    <div>
      The button {verb} <code>{entries.join('  ')}</code>
      {added.length > 0 && removed.length > 0 && (
        <>
          {' '}
          in place of <code>{removed.join('  ')}</code>
        </>
      )}
      , which affects {counted(affected, 'address', 'addresses')} met so far.
    </div>
  );
}

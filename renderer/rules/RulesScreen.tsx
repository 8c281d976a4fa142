import { useDebouncedValue } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { memo } from 'react';
import { counted, formatCount } from '../../app/wording.ts';
import { api } from '../connection/index.ts';
import { ApplyBar } from '../settings/ApplyBar.tsx';
import { useDraft } from '../settings/useDraft.ts';
import { announce } from '../shared/attempt.ts';
import { RulesEditor } from './RulesEditor.tsx';

/** `change` is JSON, so that it compares by value. */
function Preview({ id, change }: { id: string; change: string }) {
  const [settled] = useDebouncedValue(change, 250);
  const { data, error } = useQuery({
    queryKey: [id, 'preview', settled],
    queryFn: () => api.previewRules(id, JSON.parse(settled)),
  });
  if (error) return error.message;
  if (!data || settled !== change) return 'Working out the effect…';
  const { addresses, filesBefore, filesAfter } = data;
  const effect =
    filesBefore === filesAfter
      ? `Still ${counted(filesBefore, 'file')}`
      : `${counted(filesBefore, 'file becomes', 'files become')} ${formatCount(filesAfter)}`;
  return (
    <>
      <b>{effect}</b>, from the {counted(addresses, 'address', 'addresses')} met so far.
    </>
  );
}

export const RulesScreen = memo(({ id, running }: { id: string; running: boolean }) => {
  const draft = useDraft(id, 'rules');
  async function apply() {
    await draft.apply();
    announce('Rules applied');
  }
  return (
    <>
      <RulesEditor draft={draft} id={id} running={running} />
      <ApplyBar dirty={draft.dirty} valid={draft.valid} apply={apply} discard={draft.reset}>
        <Preview id={id} change={JSON.stringify(draft.change)} />
      </ApplyBar>
    </>
  );
});

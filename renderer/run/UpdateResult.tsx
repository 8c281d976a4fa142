import { Button } from '@mantine/core';
import type { Copy } from '../../app/api.ts';
import { counted, failureText, updateSentence } from '../../app/wording.ts';
import { api } from '../connection/index.ts';
import { askFirst } from '../shared/dialogs.tsx';
import { day } from '../shared/format.ts';
import { Notice } from '../shared/Notice.tsx';

const askToUndo = (id: string) =>
  askFirst({
    title: 'Undo the last update?',
    consequence: 'Changed pages go back to how they were, and files that the update added are deleted.',
    verb: 'Undo update',
    action: () => api.undo(id),
  });

const askToPrune = (id: string, gone: number) =>
  askFirst({
    title: 'Delete what the site has dropped?',
    consequence: `This deletes ${counted(gone, 'file')} no longer on the site. Your copy may be the only one left.`,
    verb: 'Delete',
    action: () => api.prune(id),
  });

export function UpdateResult({ copy: { id, outcome, canUndo } }: { copy: Copy }) {
  const summary = outcome?.update;
  const unreached = outcome?.ending !== 'nothing' && outcome?.failure;
  if (unreached) {
    return (
      <Notice tone="warn" title="The site could not be reached, so your copy was left as it is">
        {failureText(unreached).says}. {failureText(unreached).next}
      </Notice>
    );
  }
  if (!summary && !canUndo) return null;
  return (
    <Notice
      tone="plain"
      title={summary ? updateSentence(summary) : 'This copy has been updated'}
      actions={
        <>
          {summary && summary.gone > 0 && (
            <Button size="xs" variant="default" onClick={() => askToPrune(id, summary.gone)}>
              Delete dropped pages
            </Button>
          )}
          {canUndo && (
            <Button size="xs" variant="default" onClick={() => askToUndo(id)}>
              Undo
            </Button>
          )}
        </>
      }
    >
      {summary && `The update of ${day(summary.startedAt)}. The list is under Changes.`}
    </Notice>
  );
}

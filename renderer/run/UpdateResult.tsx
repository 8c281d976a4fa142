import { Button } from '@mantine/core';
import type { Copy } from '../../app/api.ts';
import type { Switch } from '../../app/history.ts';
import { REASONS } from '../../app/reasons.ts';
import { counted, failureText, runSentence, updateSentence } from '../../app/wording.ts';
import { api } from '../connection/index.ts';
import { openHistory } from '../copy/CopyMenu.tsx';
import { ActionButton } from '../shared/ActionButton.tsx';
import { askFirst } from '../shared/dialogs.tsx';
import { day, shortUrl } from '../shared/format.ts';
import { Notice } from '../shared/Notice.tsx';

const SMALL = { size: 'xs', variant: 'default' } as const;

const askToPrune = (id: string, gone: number) =>
  askFirst({
    title: 'Remove what the site has dropped?',
    consequence: `This takes ${counted(gone, 'file')} out of the folder. History keeps them, and Undo brings them back.`,
    verb: 'Remove',
    action: () => api.prune(id),
  });

const leftSentence = ({ left: [first, ...others] }: Switch): string | undefined =>
  first &&
  `${shortUrl(first.url)}${others.length > 0 ? ` and ${others.length} more` : ''}: ${REASONS[first.reason].says}.`;

/** What the last update, or the last choice among versions, did, with the ways back. */
export function UpdateResult({ copy }: { copy: Copy }) {
  const { id, outcome, canUndo, canRedo } = copy;
  const { update, switched, held } = outcome ?? {};
  const failure = outcome?.ending === 'nothing' ? undefined : outcome?.failure;
  const title = failure
    ? failureText(failure).says
    : switched
      ? runSentence(switched.run)
      : update
        ? updateSentence(update)
        : 'This copy has been updated';
  const text = failure
    ? failureText(failure).next
    : switched
      ? leftSentence(switched)
      : update && `The update of ${day(update.startedAt)}. The list is under Changes.`;
  return (
    <>
      {(failure || update || switched || canUndo) && (
        <Notice
          tone={failure ? 'warn' : 'plain'}
          title={title}
          actions={
            <>
              {update && update.gone > 0 && !failure && (
                <Button {...SMALL} onClick={() => askToPrune(id, update.gone)}>
                  Remove dropped pages
                </Button>
              )}
              {canUndo && (
                <ActionButton {...SMALL} action={() => api.undo(id)}>
                  Undo
                </ActionButton>
              )}
              {canRedo && (
                <ActionButton {...SMALL} action={() => api.redo(id)}>
                  Redo
                </ActionButton>
              )}
              <ActionButton {...SMALL} action={() => openHistory(copy)}>
                History
              </ActionButton>
            </>
          }
        >
          {text}
        </Notice>
      )}
      {!!held && (
        <Notice
          tone="warn"
          title={`${counted(held, 'new version')} held back`}
          actions={
            <ActionButton {...SMALL} action={() => api.accept(id)}>
              {held === 1 ? 'Take the new version' : 'Take the new versions'}
            </ActionButton>
          }
        >
          Your copy keeps what it had, since taking these looks like a loss. Compare them under Changes.
        </Notice>
      )}
    </>
  );
}

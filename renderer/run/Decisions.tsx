import { CloseButton } from '@mantine/core';
import type { Copy } from '../../app/api.ts';
import type { Card } from '../../app/progress.ts';
import { remedyForCard } from '../../app/remedies.ts';
import { cardText } from '../../app/wording.ts';
import { api } from '../connection/index.ts';
import { carryOut } from '../settings/remedy.ts';
import { ActionButton } from '../shared/ActionButton.tsx';
import { attempt } from '../shared/attempt.ts';
import { Notice } from '../shared/Notice.tsx';
import { EditPreview } from './EditPreview.tsx';

function buttonFor(card: Card, { id, progress }: Copy): [label: string, action: () => unknown] {
  const remedy = remedyForCard(card);
  if (remedy) return [remedy.label, () => carryOut(id, remedy)];
  // The other cards are about the computer, and not about the copy.
  if (card.kind === 'needs-browser' || card.kind === 'not-proved')
    return ['Get Chrome', () => api.openExternal('https://www.google.com/chrome/')];
  return progress?.phase === 'copying'
    ? ['Pause to free space', () => api.pause(id)]
    : ['Show in folder', () => api.showInFolder(id)];
}

/** One card for each cause that needs a decision. */
export function Decisions({ copy }: { copy: Copy }) {
  const cards = (copy.progress ?? copy.outcome)?.cards ?? [];
  if (cards.length === 0) return null;
  return (
    <section aria-label="Needs your decision" className="decisions">
      {cards.map((card) => {
        const { title, body } = cardText(card);
        const [label, action] = buttonFor(card, copy);
        const remedy = remedyForCard(card);
        const edit = remedy?.kind === 'resume' && remedy.edit;
        return (
          <Notice
            key={card.id}
            tone={card.kind === 'suggested-rule' ? 'idea' : 'warn'}
            title={title}
            actions={
              <>
                <ActionButton size="xs" action={action}>
                  {label}
                </ActionButton>
                <CloseButton
                  aria-label={`Dismiss: ${title}`}
                  onClick={() => attempt(() => api.act(copy.id, { kind: 'dismiss', card: card.id }))}
                />
              </>
            }
          >
            {body}
            {edit && <EditPreview id={copy.id} edit={edit} running={copy.status === 'running'} />}
          </Notice>
        );
      })}
    </section>
  );
}

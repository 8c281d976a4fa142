import { CloseButton } from '@mantine/core';
import type { Copy } from '../../app/api.ts';
import type { Card } from '../../app/progress.ts';
import { formatStripRule, parseStripRule, ruleAdding, ruleKeepingApart } from '../../app/rules/strip-query.ts';
import { cardText } from '../../app/wording.ts';
import { api } from '../connection/index.ts';
import { signIn } from '../settings/sign-in.tsx';
import { ActionButton } from '../shared/ActionButton.tsx';
import { attempt } from '../shared/attempt.ts';
import { Notice } from '../shared/Notice.tsx';
import { append, configure } from '../state/settings.ts';

async function startStripping(id: string, card: Extract<Card, { kind: 'suggested-rule' }>): Promise<void> {
  const { stripQuery } = await api.getSettings(id);
  await configure(id, { stripQuery: ruleAdding(stripQuery, card.address, card.key) });
}

/** Takes the key out of its rule. Where a wildcard covers it, the example's page is exempted instead. */
async function stopMerging(id: string, card: Extract<Card, { kind: 'rule-merges-pages' }>): Promise<void> {
  const { pattern, keys } = parseStripRule(card.rule);
  if (!keys.includes(card.key)) return append(id, 'stripQuery', ruleKeepingApart(card.examples[0]));
  const rest = keys.filter((key) => key !== card.key);
  const narrowed = rest.length > 0 ? [formatStripRule({ pattern, keys: rest })] : [];
  const { stripQuery } = await api.getSettings(id);
  await configure(id, { stripQuery: stripQuery.flatMap((rule) => (rule === card.rule ? narrowed : rule)) });
}

function answerTo(card: Card, { id, progress }: Copy): [label: string, action: () => unknown] {
  switch (card.kind) {
    case 'suggested-rule':
      return ['Add the rule', () => startStripping(id, card)];
    case 'rule-merges-pages':
      return ['Keep these apart', () => stopMerging(id, card)];
    case 'runaway':
      return ['Skip it', () => append(id, 'filters', card.filter)];
    case 'signed-out':
      return ['Sign in', () => signIn(card.url, id)];
    case 'disk-low':
      return progress?.phase === 'copying'
        ? ['Pause to free space', () => api.pause(id)]
        : ['Show in folder', () => api.showInFolder(id)];
    case 'needs-browser':
      return ['Get Chrome', () => api.openExternal('https://www.google.com/chrome/')];
  }
}

/** One card for each cause that needs a decision. */
export function Decisions({ copy }: { copy: Copy }) {
  const cards = (copy.progress ?? copy.outcome)?.cards ?? [];
  if (cards.length === 0) return null;
  return (
    <section aria-label="Needs your decision" className="decisions">
      {cards.map((card) => {
        const { title, body } = cardText(card);
        const [label, action] = answerTo(card, copy);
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
          </Notice>
        );
      })}
    </section>
  );
}

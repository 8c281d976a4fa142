import { Image, SimpleGrid, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { VersionPair } from '../../app/history.ts';
import type { DiffPart, LedgerRows } from '../../app/ledger.ts';
import { REASONS } from '../../app/reasons.ts';
import { counted, formatBytes } from '../../app/wording.ts';
import { api } from '../connection/index.ts';
import { ActionButton } from '../shared/ActionButton.tsx';
import { closeDialog, DialogButtons } from '../shared/dialogs.tsx';
import { ErrorNotice } from '../shared/Notice.tsx';
import { Loading } from '../shared/Placeholder.tsx';
import { kindOf } from './kinds.ts';

const CONTEXT_LINES = 2;

function Part({ kind, text }: DiffPart) {
  const lines = text.trimEnd().split('\n');
  if (kind === 'added') return <ins>{lines.join('\n')}</ins>;
  if (kind === 'removed') return <del>{lines.join('\n')}</del>;
  const hidden = lines.length - 2 * CONTEXT_LINES;
  if (hidden < 2) return <div>{lines.join('\n')}</div>;
  return (
    <div>
      {lines.slice(0, CONTEXT_LINES).join('\n')}
      <details>
        <summary>{counted(hidden, 'unchanged line')}</summary>
        {lines.slice(CONTEXT_LINES, -CONTEXT_LINES).join('\n')}
      </details>
      {lines.slice(-CONTEXT_LINES).join('\n')}
    </div>
  );
}

function Side({ title, side, parts }: { title: string; side?: VersionPair['sides'][number]; parts: DiffPart[] }) {
  return (
    <section aria-label={title}>
      <Text size="sm" fw={600} mb={6}>
        {title}
      </Text>
      {parts.length > 0 && (
        <div className="diff">
          {parts.map((part, place) => (
            <Part key={place} {...part} />
          ))}
        </div>
      )}
      {side?.picture && <Image src={side.picture} alt="" fit="contain" mah={280} />}
      <Text size="xs" c="dimmed" mt={6}>
        {side ? `${kindOf(side.type ?? '').name}, ${formatBytes(side.bytes)}` : 'Nothing that the copy holds'}
      </Text>
    </section>
  );
}

/** A file before and after the last update, or beside the version that is held back. */
export function PageDiff({ id, row }: { id: string; row: LedgerRows['changes'] }) {
  const { data, error } = useQuery({ queryKey: [id, 'diff', row.id], queryFn: () => api.diff(id, row.id), gcTime: 0 });
  if (!data) return error ? <ErrorNotice error={error} /> : <Loading />;
  const { parts, sides } = data;
  const isSame = parts.length > 0 && parts.every(({ kind }) => kind === 'same');
  return (
    <>
      {(row.reason || isSame) && (
        <Text size="sm" mb="sm">
          {row.reason
            ? `${REASONS[row.reason].says}.`
            : 'The words are the same. Only the markup or the links changed.'}
        </Text>
      )}
      <SimpleGrid cols={2}>
        <Side
          title={row.held ? 'In your copy' : 'Before'}
          side={sides[0]}
          parts={parts.filter(({ kind }) => kind !== 'added')}
        />
        <Side
          title={row.held ? 'On the site' : 'After'}
          side={sides[1]}
          parts={parts.filter(({ kind }) => kind !== 'removed')}
        />
      </SimpleGrid>
      <DialogButtons leave="Done">
        {row.held && (
          <ActionButton action={() => api.accept(id, [row.url]).then(closeDialog)}>Take the new version</ActionButton>
        )}
      </DialogButtons>
    </>
  );
}

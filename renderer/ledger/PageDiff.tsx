import { Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { DiffPart } from '../../app/ledger.ts';
import { counted } from '../../app/wording.ts';
import { api } from '../connection/index.ts';
import { DialogButtons } from '../shared/dialogs.tsx';
import { ErrorNotice } from '../shared/Notice.tsx';
import { Loading } from '../shared/Placeholder.tsx';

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

/** The text of a page before and after the last update. */
export function PageDiff({ id, addressId }: { id: string; addressId: number }) {
  const { data: parts, error } = useQuery({
    queryKey: [id, 'diff', addressId],
    queryFn: () => api.diff(id, addressId),
  });
  if (!parts) return error ? <ErrorNotice error={error} /> : <Loading />;
  return (
    <>
      {parts.every((part) => part.kind === 'same') ? (
        <Text size="sm">The words are the same. Only the markup or the links of this page changed.</Text>
      ) : (
        <div className="diff">
          {parts.map((part, place) => (
            <Part key={place} {...part} />
          ))}
        </div>
      )}
      <DialogButtons leave="Done" />
    </>
  );
}

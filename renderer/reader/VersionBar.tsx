import { Group, NativeSelect, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { Copy } from '../../app/api.ts';
import type { Version } from '../../app/history.ts';
import { VERSION_KEY } from '../../app/reader-paths.ts';
import { isPageType } from '../../app/rules/type-names.ts';
import { api } from '../connection/index.ts';
import { isAtRest } from '../copy/health.ts';
import { ActionButton } from '../shared/ActionButton.tsx';
import { moment } from '../shared/format.ts';

interface Props {
  copy: Copy;
  /** The page's original address, and its address in the reader. */
  url: string;
  href: string;
  onVisit(href: string): void;
}

const NOTES: Partial<Record<Version['state'], string>> = { shown: ', in the folder', held: ', held back' };

/** Shown for a page that has more than one version. */
export function VersionBar({ copy, url, href, onVisit }: Props) {
  const { data = [] } = useQuery({
    queryKey: [copy.id, 'versions', url, copy.outcome?.endedAt],
    queryFn: () => api.versions(copy.id, url),
  });
  const versions = data.filter(({ type, isEdit }) => isPageType(type ?? '') && !isEdit);
  if (versions.length < 2) return null;
  const { origin, pathname, searchParams } = new URL(href);
  const chosen = versions.find(({ id }) => String(id) === searchParams.get(VERSION_KEY));
  const show = (id: string): void => onVisit(`${origin}${pathname}${id && `?${VERSION_KEY}=${id}`}`);
  const choices = versions.map(({ id, at, state }, place) => ({
    value: String(id),
    label: `Version ${place + 1}, ${moment(at)}${NOTES[state] ?? ''}`,
  }));
  return (
    <Group className="reader-bar" gap="sm" wrap="nowrap">
      <NativeSelect
        aria-label="Version"
        size="xs"
        data={[{ value: '', label: `As it is now (${versions.length} versions)` }, ...choices.toReversed()]}
        value={String(chosen?.id ?? '')}
        onChange={(event) => show(event.currentTarget.value)}
      />
      <Text size="xs" c="dimmed" className="fill">
        {chosen === versions[0]
          ? 'The first version.'
          : chosen && 'New text has a bar beside it, and dropped text is struck out.'}
      </Text>
      {chosen && chosen.state !== 'shown' && isAtRest(copy) && (
        <ActionButton
          size="xs"
          variant="light"
          action={() => api.restore(copy.id, { version: chosen.id }).then(() => show(''))}
        >
          Restore this version
        </ActionButton>
      )}
    </Group>
  );
}

import { Group } from '@mantine/core';
import { IconCloudDownload, IconExternalLink, IconFile, IconFileOff, IconHourglass } from '@tabler/icons-react';
import type { Copy } from '../../app/api.ts';
import type { Place } from '../../app/reader.ts';
import { mayAct, REASONS, type Reason } from '../../app/reasons.ts';
import { RETRY, remedyForReason } from '../../app/remedies.ts';
import { haltSentence } from '../../app/wording.ts';
import { api } from '../connection/index.ts';
import { carryOut } from '../settings/remedy.ts';
import { ActionButton } from '../shared/ActionButton.tsx';
import { Placeholder } from '../shared/Placeholder.tsx';

interface Props {
  copy: Copy;
  place: Place;
  href: string;
  /** "Get this page" has run its course here. */
  hasTried: boolean;
  onGet(url: string): Promise<void>;
}

const isReason = (code: string | null): code is Reason => code !== null && Object.hasOwn(REASONS, code);

function cause({ reason, waiting }: Place): string {
  if (waiting) return 'The copy stopped before its turn came.';
  return isReason(reason) ? `${REASONS[reason].says}.` : 'The copy has not come across this address.';
}

/** Covers the frame where it has nothing to show. The buttons are here so that no copied page can press them. */
export function Absent({ copy, place, href, hasTried, onGet }: Props) {
  const { kind, url } = place;
  if (kind === 'file') {
    const open = (
      <ActionButton leftSection={<IconExternalLink size={16} />} action={() => api.openExternal(href)}>
        Open in your browser
      </ActionButton>
    );
    return (
      <Placeholder icon={IconFile} title="This file is saved, but the reader cannot show it" action={open}>
        Your browser can open it from the copy, without going online.
      </Placeholder>
    );
  }

  const reason = isReason(place.reason) && !place.waiting ? place.reason : null;
  const pausedBy = copy.progress?.pausedBy;
  const isComing = copy.status === 'running' && !pausedBy && (place.waiting || !url);
  // Asking again would change nothing for these.
  const isBarred = reason === 'robots' || mayAct(reason);
  const remedy = url && reason && (isBarred || hasTried) ? remedyForReason(reason, url) : undefined;
  const actions = url && (
    <Group gap="xs" justify="center">
      {!isBarred && (
        <ActionButton leftSection={<IconCloudDownload size={16} />} action={() => onGet(url)}>
          Get this page
        </ActionButton>
      )}
      {remedy && remedy !== RETRY && (
        <ActionButton variant="default" action={() => carryOut(copy.id, remedy)}>
          {remedy.label}
        </ActionButton>
      )}
      <ActionButton variant="default" leftSection={<IconExternalLink size={16} />} action={() => api.openExternal(url)}>
        Open online
      </ActionButton>
    </Group>
  );
  const title = hasTried ? 'Sitefold could not get this page' : 'This page is not in the copy';
  const why = pausedBy && place.waiting ? `The copy is paused. ${haltSentence(pausedBy)}` : cause(place);
  return (
    <Placeholder
      icon={isComing ? IconHourglass : IconFileOff}
      title={isComing ? 'This page is on its way' : title}
      action={actions}
    >
      {url && <span className="reader-absent-address">{url}</span>}
      {isComing ? 'It appears here as soon as it is saved.' : why}
      {reason && (isBarred || hasTried) && ` ${REASONS[reason].next}`}
    </Placeholder>
  );
}

import { Progress, Stack, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { GapGroup } from '../../app/ledger.ts';
import { REASONS } from '../../app/reasons.ts';
import { remedyForReason } from '../../app/remedies.ts';
import { counted, formatCount } from '../../app/wording.ts';
import { api } from '../connection/index.ts';
import { carryOut } from '../settings/remedy.ts';
import { ActionButton } from '../shared/ActionButton.tsx';
import { closeDialog, DialogButtons } from '../shared/dialogs.tsx';
import { shortUrl } from '../shared/format.ts';
import { ErrorNotice, Notice } from '../shared/Notice.tsx';
import { useTaskPercent } from '../state/tasks.ts';
import { Screenshots } from './Screenshots.tsx';

/** Offered where one change deals with the whole group. Fix, below, covers trying again. */
function GroupRemedy({ id, group: { reason, examples } }: { id: string; group: GapGroup }) {
  const remedy = remedyForReason(reason, examples[0]?.url ?? '');
  const isForGroup =
    remedy?.kind === 'sign-in' || (remedy?.kind === 'resume' && remedy.edit && remedy.edit.kind !== 'add');
  if (!remedy || !isForGroup) return null;
  function act() {
    closeDialog();
    return remedy && carryOut(id, remedy);
  }
  return (
    <ActionButton size="xs" variant="default" ml={15} mt={8} action={act}>
      {remedy.label}
    </ActionButton>
  );
}

function Causes({ id, title, groups }: { id: string; title: string; groups: GapGroup[] }) {
  if (groups.length === 0) return null;
  return (
    <section aria-label={title}>
      <Text size="sm" fw={600} mb={4}>
        {title}
      </Text>
      {groups.map((group) => (
        <details key={group.reason} className="cause">
          <summary>
            {REASONS[group.reason].says}
            <span className="tally">{formatCount(group.count)}</span>
          </summary>
          <Text size="sm">{REASONS[group.reason].next}</Text>
          {group.examples.map(({ url, referrer, proof }) => (
            <div key={`${url} ${referrer}`}>
              <Text size="xs" c="dimmed" mt={4} className="wraps">
                {shortUrl(url)}
                {referrer && `, linked from ${shortUrl(referrer)}`}
              </Text>
              {group.reason === 'edited' && URL.canParse(url) && (
                <ActionButton
                  size="xs"
                  variant="default"
                  ml={15}
                  mt={4}
                  action={() => api.accept(id, [url]).then(closeDialog)}
                >
                  Take the site's version
                </ActionButton>
              )}
              {proof && <Screenshots id={id} fault={proof} />}
            </div>
          ))}
          <GroupRemedy id={id} group={group} />
          {group.reason === 'same-notice' && (
            <ActionButton
              size="xs"
              variant="default"
              ml={15}
              mt={8}
              action={() =>
                api
                  .accept(
                    id,
                    group.examples.map(({ url }) => url),
                  )
                  .then(closeDialog)
              }
            >
              Accept these pages
            </ActionButton>
          )}
        </details>
      ))}
    </section>
  );
}

/** Reads the whole folder, and lists what is missing by cause. */
export function VerifyDialog({ id }: { id: string }) {
  const { data, error } = useQuery({ queryKey: ['verify', id], queryFn: () => api.verify(id), gcTime: 0 });
  const percent = useTaskPercent(id, 'verify');
  const gaps = data?.gaps.reduce((sum, group) => sum + group.count, 0) ?? 0;
  return (
    <>
      <ErrorNotice error={error} />
      {!data && !error && (
        <Stack gap="xs">
          <Text size="sm">Checking every file and link…</Text>
          <Progress value={percent} aria-label="Check progress" />
        </Stack>
      )}
      {data && (
        <Stack>
          {gaps > 0 ? (
            <Notice tone="warn" title={`${counted(gaps, 'gap')} among ${counted(data.files, 'file')}`}>
              Fix rebuilds what it can from the originals, and downloads the rest again.
            </Notice>
          ) : (
            <Notice tone="good" title="Every file is present and whole">
              {counted(data.files, 'file')} checked, with the links between them.
            </Notice>
          )}
          <Causes id={id} title="Gaps in the copy" groups={data.gaps} />
          <Causes id={id} title="Edited by you" groups={data.edited} />
          <Causes id={id} title="Broken on the original site" groups={data.brokenOnSite} />
          <Causes id={id} title="Left out" groups={data.leftOut} />
        </Stack>
      )}
      <DialogButtons leave="Done">
        {gaps > 0 && <ActionButton action={() => api.repair(id).then(closeDialog)}>Fix</ActionButton>}
      </DialogButtons>
    </>
  );
}

import { Textarea, TextInput } from '@mantine/core';
import { memo, useMemo, useState } from 'react';
import { readAddressList } from '../../app/address-list.ts';
import type { Copy } from '../../app/api.ts';
import { counted } from '../../app/wording.ts';
import { api } from '../connection/index.ts';
import { ActionButton } from '../shared/ActionButton.tsx';
import { announce } from '../shared/attempt.ts';
import { Notice } from '../shared/Notice.tsx';
import { ApplyBar } from './ApplyBar.tsx';
import { SecretInputs, secretsInput, type TypedSecrets } from './SecretInputs.tsx';
import { FormGroup, SettingGroups } from './SettingGroups.tsx';
import { signIn } from './sign-in.tsx';
import { useDraft, useKept } from './useDraft.ts';

type Props = { copy: Pick<Copy, 'id' | 'name' | 'url' | 'folder' | 'secrets'> };

function HeldSecrets({ copy: { id, url, secrets } }: Props) {
  const held = [
    secrets.cookies > 0 && counted(secrets.cookies, 'cookie'),
    secrets.inAddress && 'a password or token',
    ...secrets.headerNames.map((name) => `the ${name} header`),
  ].filter(Boolean);
  const keptAs = secrets.isEncrypted ? 'encrypted' : 'unencrypted, in a file that only you can read';
  let about =
    held.length > 0 ? `Sitefold holds ${held.join(', ')}, ${keptAs}.` : 'Sign in to copy pages that only members see.';
  if (secrets.missing) about = 'This copy was made signed in. Sign in again, or forget that to go on as a guest.';
  return (
    <Notice
      tone={secrets.missing ? 'warn' : secrets.signedIn ? 'good' : 'plain'}
      title={secrets.missing ? 'The sign-in is not on this computer' : secrets.signedIn ? 'Signed in' : 'Not signed in'}
      actions={
        <>
          {(secrets.signedIn || secrets.missing || held.length > 0) && (
            <ActionButton size="xs" variant="default" action={() => api.forgetSignIn(id)}>
              Forget sign-in
            </ActionButton>
          )}
          <ActionButton size="xs" variant="default" action={() => signIn(url, id)}>
            Sign in
          </ActionButton>
        </>
      }
    >
      {about}
    </Notice>
  );
}

function SettingsForm({ copy }: Props) {
  const draft = useDraft(copy.id, 'settings');
  const [name, setName] = useKept<string | null>(`name ${copy.id}`, null);
  const [typedAddresses, setTypedAddresses] = useKept<string | null>(`addresses ${copy.id}`, null);
  const list = useMemo(() => (typedAddresses === null ? undefined : readAddressList(typedAddresses)), [typedAddresses]);
  const [unread] = list?.unread ?? [];
  const listProblem = unread
    ? `Line ${unread.line}: ${unread.problem}`
    : list?.addresses.length === 0 && 'A copy needs an address';
  const savedAddresses = draft.values.startUrls.join('\n');
  const startUrls = list && list.addresses.join('\n') !== savedAddresses ? list.addresses : undefined;
  const [secrets, setSecrets] = useState<TypedSecrets>({});
  const newName = (name ?? copy.name).trim();
  const newSecrets = secretsInput(secrets);
  const reconfigured = draft.dirty || startUrls !== undefined || Object.keys(newSecrets).length > 0;

  function discard() {
    draft.reset();
    setName(null);
    setTypedAddresses(null);
    setSecrets({});
  }
  async function apply() {
    // The name comes last, since only the settings can be refused.
    if (reconfigured) await draft.apply(newSecrets, startUrls && { startUrls });
    if (newName !== copy.name) await api.rename(copy.id, newName);
    discard();
    announce('Settings applied');
  }

  return (
    <>
      <div className="panel">
        <FormGroup title="This copy">
          <TextInput
            label="Name"
            value={name ?? copy.name}
            error={!newName && 'A copy needs a name'}
            onChange={(event) => setName(event.currentTarget.value)}
          />
          <Textarea
            label="Addresses"
            description="Add one, or correct one that was mistyped. Pages that are saved stay."
            autosize
            maxRows={8}
            spellCheck={false}
            value={typedAddresses ?? savedAddresses}
            error={listProblem}
            onChange={(event) => setTypedAddresses(event.currentTarget.value)}
          />
          <TextInput label="Folder" value={copy.folder} readOnly variant="filled" />
        </FormGroup>
        <SettingGroups draft={draft} />
        <FormGroup title="Signing in">
          <HeldSecrets copy={copy} />
          <SecretInputs secrets={secrets} onChange={setSecrets} />
        </FormGroup>
      </div>
      <ApplyBar
        dirty={reconfigured || newName !== copy.name}
        valid={draft.valid && newName !== '' && !listProblem}
        apply={apply}
        discard={discard}
      >
        Changes take effect at once, also while the copy runs.
      </ApplyBar>
    </>
  );
}

const shown = ({ copy }: Props): string => JSON.stringify([copy.id, copy.name, copy.url, copy.folder, copy.secrets]);

/** A running copy is reported several times a second, with nothing new for this form. */
export const SettingsScreen = memo(SettingsForm, (before, after) => shown(before) === shown(after));

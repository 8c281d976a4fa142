import { Group, Loader, Stack, Text } from '@mantine/core';
import type { SettingName } from '../../app/options.ts';
import { remedyForReason } from '../../app/remedies.ts';
import { editedSettings } from '../../app/rule-edits.ts';
import { failureText, mayNeedHttps } from '../../app/wording.ts';
import { toTyped } from '../settings/draft.ts';
import { signIn } from '../settings/sign-in.tsx';
import { ActionButton } from '../shared/ActionButton.tsx';
import { shortUrl } from '../shared/format.ts';
import { ErrorNotice, Notice } from '../shared/Notice.tsx';
import type { Plan } from './usePlan.ts';

/** What the first address turned out to be, with the way past its trouble if there is one. */
export function SiteCheck({ plan }: { plan: Plan }) {
  const { check, draft, secrets } = plan;
  if (check.error) return <ErrorNotice error={check.error} />;
  if (!check.data) {
    return (
      <Group gap="sm" className="notice" data-tone="plain" mih={64}>
        <Loader size={18} />
        <Text size="sm">Checking the address…</Text>
      </Group>
    );
  }
  const { url, title, failure, builtByScripts, application } = check.data;
  const { host } = new URL(url);
  const signedIn = secrets.signIn?.host === host;
  const button = (label: string, action: () => unknown) => (
    <ActionButton size="xs" variant="default" action={action}>
      {label}
    </ActionButton>
  );
  async function signInHere() {
    const ticket = await signIn(url, draft.values);
    if (ticket) plan.setSecrets({ ...secrets, signIn: { ticket, host } });
  }

  if (failure) {
    const { says, next } = failureText({ ...failure, url });
    const found = remedyForReason(failure.reason, url, failure.status);
    const change = found?.kind === 'resume' && found.edit && editedSettings(draft.values, found.edit);
    // There is no copy yet to retry or repair, and a setting that is already so would not help.
    const isNew = JSON.stringify({ ...draft.values, ...change }) !== JSON.stringify(draft.values);
    const remedy = (isNew || found?.kind === 'sign-in') && found;
    const getPast = () => {
      if (!change) return signInHere();
      const changed = { ...draft.values, ...change };
      for (const name of Object.keys(change) as SettingName[]) draft.set(name, toTyped(name, changed[name]));
    };
    const secured = plan.answers.typed.replaceAll(`http://${host}`, `https://${host}`);
    const lookAgain =
      mayNeedHttps(url, failure) && secured !== plan.answers.typed
        ? button('Use https://', () => plan.retype(secured))
        : button('Check again', check.refetch);
    return (
      <Notice tone={remedy ? 'warn' : 'bad'} title={says} actions={remedy ? button(remedy.label, getPast) : lookAgain}>
        {next}
      </Notice>
    );
  }
  return (
    <Stack gap="xs">
      <Notice tone="good" title={title || 'The site answers'} actions={!signedIn && button('Sign in', signInHere)}>
        {shortUrl(url)}
        {signedIn && ' · Signed in'}
        {!draft.values.obeyRobots && ` · robots.txt is ignored${plan.hosts.length > 1 ? ' for the whole list' : ''}`}
      </Notice>
      {application && (
        <Notice tone="plain" title={`This is ${application.name}.`}>
          {application.promise}
        </Notice>
      )}
      {builtByScripts && (
        <Notice tone="plain" title="This site is built by scripts">
          Sitefold opens its pages in a hidden browser before saving them, which takes a little longer.
        </Notice>
      )}
    </Stack>
  );
}

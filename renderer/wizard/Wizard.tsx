import { Button, Group, Stack, Text, Title } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import { IconArrowLeft, IconArrowRight, IconCheck } from '@tabler/icons-react';
import { useMutation } from '@tanstack/react-query';
import { type FormEvent, useState } from 'react';
import type { Settings } from '../../app/project.ts';
import { api } from '../connection/index.ts';
import { RulesEditor } from '../rules/RulesEditor.tsx';
import { secretsInput } from '../settings/SecretInputs.tsx';
import { ErrorNotice } from '../shared/Notice.tsx';
import { adopt } from '../state/copies.ts';
import { showCopy, showLibrary } from '../state/routes.ts';
import { ReadyStep } from './ReadyStep.tsx';
import { ScopeStep } from './ScopeStep.tsx';
import { SiteStep } from './SiteStep.tsx';
import { type Plan, usePlan } from './usePlan.ts';
import './wizard.css';

const STEPS = [
  { name: 'Site', title: 'Which site?', about: 'Type an address, or paste a list of them.' },
  { name: 'Amount', title: 'How much?', about: 'Pictures, styles and fonts always come, wherever they are hosted.' },
  { name: 'Start', title: 'Ready', about: 'You can pause, change your mind and add more at any time.' },
];
const LAST = STEPS.length - 1;
const TRIAL_PAGES = 10;

async function start({ name, answers, draft, secrets, forget }: Plan, extra: Partial<Settings>): Promise<void> {
  const { folder, problem } = await api.planFolder(name, answers.folder?.trim() || undefined);
  if (problem) throw new Error(problem);
  const copy = await api.createCopy(name.trim(), folder, { ...draft.values, ...extra }, secretsInput(secrets));
  adopt(copy);
  showCopy(copy.id);
  forget();
}

const Trail = ({ step }: { step: number }) => (
  <ol className="trail" aria-label="Steps">
    {STEPS.map(({ name }, index) => (
      <li key={name} aria-current={index === step ? 'step' : undefined} data-done={index < step}>
        <span>{index < step ? <IconCheck size={13} stroke={3} aria-label="Done" /> : index + 1}</span>
        {name}
      </li>
    ))}
  </ol>
);

function WizardRules({ plan, onDone }: { plan: Plan; onDone(): void }) {
  return (
    <div className="screen">
      <Group>
        <Title order={1} className="fill">
          Rules
        </Title>
        <Button autoFocus disabled={!plan.draft.valid} onClick={onDone}>
          Done
        </Button>
      </Group>
      <RulesEditor draft={plan.draft} />
    </div>
  );
}

export function Wizard() {
  const plan = usePlan();
  const [editingRules, setEditingRules] = useState(false);
  const [pressed, setPressed] = useState(false);
  const starting = useMutation({ mutationFn: (extra: Partial<Settings>) => start(plan, extra) });
  useDocumentTitle('New copy – Sitefold');

  const step = plan.problem ? 0 : plan.answers.step;
  const { title, about } = STEPS[step] ?? {};
  const blocked = step === LAST && !(plan.draft.valid && plan.name.trim());

  function forward(event: FormEvent) {
    event.preventDefault();
    setPressed(true);
    if (plan.problem || blocked || starting.isPending) return;
    plan.checkNow();
    if (step < LAST) plan.answer({ step: step + 1 });
    else starting.mutate({});
  }
  function back() {
    starting.reset();
    if (step > 0) return plan.answer({ step: step - 1 });
    plan.forget();
    showLibrary();
  }

  if (editingRules) return <WizardRules plan={plan} onDone={() => setEditingRules(false)} />;
  return (
    <form className="wizard" onSubmit={forward} noValidate>
      <Trail step={step} />
      <Stack className="panel" p="xl" gap="lg">
        <div>
          <Title order={1}>{title}</Title>
          <Text c="dimmed" size="sm" mt={4}>
            {about}
          </Text>
        </div>
        {step === 0 && <SiteStep plan={plan} pressed={pressed} />}
        {step === 1 && <ScopeStep plan={plan} />}
        {step === 2 && <ReadyStep plan={plan} onRules={() => setEditingRules(true)} />}
        <ErrorNotice error={starting.error} />
      </Stack>
      <Group gap="xs" className="wizard-foot">
        <Button
          variant="subtle"
          color="gray"
          mr="auto"
          leftSection={step > 0 && <IconArrowLeft size={16} />}
          onClick={back}
        >
          {step > 0 ? 'Back' : 'Cancel'}
        </Button>
        {/* A trial is a page limit, which "Copy the rest" lifts. It would take the person's own limit with it. */}
        {step === LAST && !plan.draft.values.maxPages && (
          <Button
            variant="default"
            disabled={blocked || starting.isPending}
            onClick={() => starting.mutate({ maxPages: TRIAL_PAGES })}
          >
            Try {TRIAL_PAGES} pages first
          </Button>
        )}
        <Button
          type="submit"
          disabled={blocked}
          loading={starting.isPending}
          rightSection={<IconArrowRight size={16} />}
        >
          {step === LAST ? 'Start copying' : 'Next'}
        </Button>
      </Group>
    </form>
  );
}

import { Textarea } from '@mantine/core';
import { IconWorld } from '@tabler/icons-react';
import type { KeyboardEvent } from 'react';
import { counted } from '../../app/wording.ts';
import { SiteCheck } from './SiteCheck.tsx';
import type { Plan } from './usePlan.ts';

/** The field holds several lines for the sake of lists, but Enter still moves on. */
function submitOnEnter(event: KeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}

export function SiteStep({ plan, pressed }: { plan: Plan; pressed: boolean }) {
  const { addresses, problem } = plan;
  const isList = addresses.length > 1;
  return (
    <>
      <Textarea
        label="Website address"
        placeholder="example.com"
        size="md"
        autosize
        maxRows={8}
        autoFocus
        spellCheck={false}
        autoCapitalize="none"
        leftSection={<IconWorld size={18} />}
        description={isList && `${counted(addresses.length, 'address', 'addresses')}. The first is checked now.`}
        error={(pressed || isList) && problem}
        value={plan.answers.typed}
        onChange={(event) => plan.answer({ typed: event.currentTarget.value, step: 0 })}
        onKeyDown={submitOnEnter}
      />
      <div aria-live="polite" className="site-check">
        {plan.mayCheck && <SiteCheck plan={plan} />}
      </div>
    </>
  );
}

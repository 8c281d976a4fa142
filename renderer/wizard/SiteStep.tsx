import { Textarea } from '@mantine/core';
import { IconWorld } from '@tabler/icons-react';
import type { KeyboardEvent } from 'react';
import { ListPreview } from './ListPreview.tsx';
import { SiteCheck } from './SiteCheck.tsx';
import type { Plan } from './usePlan.ts';

/** The field holds several lines for the sake of lists, but Enter still moves on. */
function submitOnEnter(event: KeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}

export function SiteStep({ plan, pressed }: { plan: Plan; pressed: boolean }) {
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
        error={(pressed || plan.unread.length > 1) && plan.problem}
        value={plan.answers.typed}
        onChange={(event) => plan.retype(event.currentTarget.value)}
        onKeyDown={submitOnEnter}
      />
      <ListPreview plan={plan} />
      <div aria-live="polite" className="site-check">
        {plan.mayCheck && <SiteCheck plan={plan} />}
      </div>
    </>
  );
}

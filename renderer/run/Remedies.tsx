import type { Copy } from '../../app/api.ts';
import { RETRY, remedyForReason } from '../../app/remedies.ts';
import { openRemove } from '../copy/CopyMenu.tsx';
import { carryOut } from '../settings/remedy.ts';
import { ActionButton } from '../shared/ActionButton.tsx';
import { correctAddress } from '../wizard/correct-address.ts';

/** Ways forward for a copy that saved nothing. */
export function Remedies({ copy }: { copy: Copy }) {
  const failure = copy.outcome?.failure;
  const remedy = (failure && remedyForReason(failure.reason, failure.url, failure.status)) ?? RETRY;
  return (
    <>
      <ActionButton variant="default" action={() => openRemove(copy)}>
        Remove
      </ActionButton>
      <ActionButton variant="default" action={() => correctAddress(copy)}>
        Change the address
      </ActionButton>
      <ActionButton action={() => carryOut(copy.id, remedy)}>{remedy.label}</ActionButton>
    </>
  );
}

import type { Copy } from '../../app/api.ts';
import { api } from '../connection/index.ts';
import { openRemove } from '../copy/CopyMenu.tsx';
import { remedyFor } from '../settings/remedy.ts';
import { signIn } from '../settings/sign-in.tsx';
import { ActionButton } from '../shared/ActionButton.tsx';
import { configure } from '../state/settings.ts';
import { correctAddress } from '../wizard/correct-address.ts';

/** Ways forward for a copy that saved nothing. */
export function Remedies({ copy }: { copy: Copy }) {
  const { id, outcome } = copy;
  const url = outcome?.failure?.url ?? copy.url;
  const remedy = outcome?.failure && remedyFor(outcome.failure.reason, url);

  async function retry() {
    if (remedy?.change) await configure(id, remedy.change(await api.getSettings(id)));
    else if (remedy && !(await signIn(url, id))) return;
    await api.act(id, { kind: 'retry-all' });
  }
  return (
    <>
      <ActionButton variant="default" action={() => openRemove(copy)}>
        Remove
      </ActionButton>
      <ActionButton variant="default" action={() => correctAddress(copy)}>
        Change the address
      </ActionButton>
      <ActionButton action={retry}>{remedy?.label ?? 'Try again'}</ActionButton>
    </>
  );
}

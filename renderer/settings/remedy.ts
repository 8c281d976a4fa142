import type { Remedy } from '../../app/remedies.ts';
import { api } from '../connection/index.ts';
import { editRules } from '../state/settings.ts';
import { signIn } from './sign-in.tsx';

/** What a remedy's button does. */
export async function carryOut(id: string, remedy: Remedy): Promise<unknown> {
  switch (remedy.kind) {
    case 'resume':
      if (remedy.edit) await editRules(id, remedy.edit);
      if (remedy.retry) return api.act(id, { kind: 'retry-all' });
      return remedy.edit ? undefined : api.resume(id);
    case 'sign-in':
      return signIn(remedy.url, id);
    case 'keep':
      return api.keep(id, remedy.url);
    case 'repair':
      return api.repair(id);
    case 'accept':
      return api.accept(id, [remedy.url]);
  }
}

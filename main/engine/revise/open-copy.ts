import { availableParallelism } from 'node:os';
import { Admission, type Admitting } from '../admit/admission.ts';
import { Rules } from '../admit/rules.ts';
import { type Mirror, Staging } from '../mirror/staging.ts';
import { Scanner } from '../scanner/scanner.ts';
import type { Store } from '../store/store.ts';

/** All that it takes to change a copy without the network. */
export type OpenCopy = Admitting & Mirror & { scanner: Scanner };

export function openCopy(dir: string, store: Store, scanThreads = Math.min(2, availableParallelism() - 1)): OpenCopy {
  const rules = new Rules();
  return {
    store,
    rules,
    admission: new Admission(store, rules),
    staging: new Staging(dir, store, scanThreads > 0),
    scanner: new Scanner(scanThreads),
  };
}

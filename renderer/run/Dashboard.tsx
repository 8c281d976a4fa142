import type { Copy } from '../../app/api.ts';
import { Ledger } from '../ledger/Ledger.tsx';
import { Decisions } from './Decisions.tsx';
import { Ending } from './Ending.tsx';
import { ImportResult } from './ImportResult.tsx';
import { LeftOut } from './LeftOut.tsx';
import { Running } from './Running.tsx';
import { UpdateResult } from './UpdateResult.tsx';

export function Dashboard({ copy, tab }: { copy: Copy; tab?: string }) {
  const running = copy.status === 'running';
  return (
    <>
      <section className="panel" aria-label="Status">
        {running ? <Running copy={copy} /> : <Ending copy={copy} />}
      </section>
      {!running && <UpdateResult copy={copy} />}
      {!running && copy.outcome?.imported && <ImportResult {...copy.outcome.imported} />}
      <Decisions copy={copy} />
      <LeftOut copy={copy} />
      <Ledger copy={copy} tab={tab} />
    </>
  );
}

import { useEffect, useState } from 'react';
import type { ServiceEvent } from '../../app/api.ts';
import { onServiceEvent } from '../connection/index.ts';

/** How far a long task on a copy has come, in percent. */
export function useTaskPercent(id: string, task: Extract<ServiceEvent, { kind: 'task' }>['task']): number {
  const [percent, setPercent] = useState(0);
  useEffect(
    () =>
      onServiceEvent((event) => {
        if (event.kind !== 'task' || event.id !== id || event.task !== task) return;
        setPercent(Math.floor((100 * event.done) / Math.max(event.total, 1)));
      }),
    [id, task],
  );
  return percent;
}

import type { Settings } from '../../../app/project.ts';

export const GENTLE = 2;
const MOST_CONNECTIONS = 16;
const MOST_STREAMS = 100;

/** The most requests that may be under way to one host. */
export function mostAtOnce(
  { connections, gentle }: Pick<Settings, 'connections' | 'gentle'>,
  multiplexed: boolean,
): number {
  const most = connections ?? (multiplexed ? MOST_STREAMS : MOST_CONNECTIONS);
  return gentle ? Math.min(most, GENTLE) : most;
}

import type { Failure, Reason } from '../../../app/reasons.ts';
import type { Address } from '../../../app/rules/url-key.ts';
import { BodyError, type Client } from '../fetch/client.ts';
import { originOf } from '../store/addresses.ts';

/** The longest that a Retry-After holds a host back before it is asked again. */
export const LONGEST_WAIT_MS = 15 * 60_000;
const HOMES_TO_TRY = 3;

export const backOffMs = (failures: number): number => Math.min(250 * 3 ** (failures - 1), 10_000);

const UNREACHABLE: ReadonlySet<Reason> = new Set([
  'host-not-found',
  'connection-refused',
  'network-down',
  'connection-lost',
  'timeout',
  'proxy',
]);

/** Whether a failure says nothing about the address, only that its server was out of reach. */
export const isUnreachable = ({ reason }: Failure): boolean => UNREACHABLE.has(reason);

/** Failures that a later run tries again unasked. */
export const PASSING: readonly Reason[] = [
  ...UNREACHABLE,
  'cut-short',
  'corrupt-body',
  'server-busy',
  'server-error',
  'robots-unreachable',
  'cannot-save',
  'certificate',
];

/** The failure behind a body that could not be read. Any other error is thrown on. */
export function failureIn(error: unknown): Failure {
  if (error instanceof BodyError) return error.failure;
  throw error;
}

/** Whether any of the copied sites answers at all. If none does, the fault is hardly a single address's. */
export async function anyHomeAnswers(
  client: Client,
  roots: readonly Address[],
  signal?: AbortSignal,
): Promise<boolean> {
  const homes = [...new Set(roots.map(originOf))].slice(0, HOMES_TO_TRY);
  const answers = await Promise.all(
    homes.map(async (origin) => {
      const reply = await client.request(`${origin}/robots.txt` as Address, { signal });
      if ('failure' in reply) return !isUnreachable(reply.failure);
      reply.cancel();
      return true;
    }),
  );
  return homes.length === 0 || answers.includes(true);
}

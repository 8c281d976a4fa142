import type { Failure, Reason } from '../../../app/reasons.ts';

const UNREACHABLE: readonly Reason[] = [
  'host-not-found',
  'connection-refused',
  'network-down',
  'connection-lost',
  'timeout',
  'proxy',
];

/** Whether a failure says nothing about the address, only that its server was out of reach. */
export const isUnreachable = ({ reason }: Failure): boolean => UNREACHABLE.includes(reason);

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

import type { Settings } from '../../app/project.ts';
import type { Reason } from '../../app/reasons.ts';

export interface Remedy {
  label: string;
  /** Absent where the remedy is to sign in. */
  change?(settings: Settings): Partial<Settings>;
}

/** The one click that gets past a start address's trouble, where there is one. */
export function remedyFor(reason: Reason, url: string): Remedy | undefined {
  switch (reason) {
    case 'sign-in':
    case 'sign-in-instead':
    case 'forbidden':
      return { label: 'Sign in' };
    case 'robots':
      return { label: 'I have permission', change: () => ({ obeyRobots: false }) };
    case 'certificate':
      return {
        label: 'Trust this site',
        change: ({ trustedHosts }) => ({ trustedHosts: [...trustedHosts, new URL(url).hostname] }),
      };
  }
}

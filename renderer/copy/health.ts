import {
  type Icon,
  IconAlertCircle,
  IconAlertTriangle,
  IconArrowDown,
  IconCircleCheck,
  IconHandStop,
  IconPlayerPause,
  IconPlayerStop,
  IconProgress,
} from '@tabler/icons-react';
import type { Copy } from '../../app/api.ts';
import { counted } from '../../app/wording.ts';
import type { Tone } from '../shared/Notice.tsx';

export interface Health {
  label: string;
  tone: Tone;
  icon: Icon;
}

export const canResume = ({ status, outcome }: Copy): boolean =>
  status === 'interrupted' || (status === 'idle' && outcome?.ending === 'stopped');

export const canRead = (copy: Copy): boolean => copy.status !== 'unavailable' && copy.counts.saved > 0;

/** Holds files, and nothing is changing them. */
export const isAtRest = (copy: Copy): boolean => canRead(copy) && copy.status !== 'running';

export function healthOf(copy: Copy): Health {
  const { status, progress, outcome } = copy;
  if (status === 'unavailable') return { label: 'Unavailable', tone: 'bad', icon: IconAlertCircle };
  if (progress?.cards.length) return { label: 'Needs you', tone: 'warn', icon: IconHandStop };
  if (progress?.phase === 'paused') return { label: 'Paused', tone: 'warn', icon: IconPlayerPause };
  if (status === 'running') {
    return { label: progress?.updating ? 'Updating' : 'Copying', tone: 'good', icon: IconArrowDown };
  }
  if (outcome?.ending === 'stopped') return { label: 'Stopped', tone: 'warn', icon: IconPlayerStop };
  if (canResume(copy) || !outcome) return { label: 'Unfinished', tone: 'warn', icon: IconPlayerPause };
  if (outcome.ending === 'nothing') return { label: 'Nothing saved', tone: 'bad', icon: IconAlertCircle };
  if (outcome.ending === 'gaps') {
    const gaps = counted(outcome.gaps, 'gap');
    return { label: outcome.limit ? `Partial, ${gaps}` : gaps, tone: 'warn', icon: IconAlertTriangle };
  }
  if (outcome.failure) return { label: 'Not updated', tone: 'warn', icon: IconAlertTriangle };
  if (outcome.held) return { label: `${outcome.held} held back`, tone: 'warn', icon: IconHandStop };
  if (outcome.limit) return { label: 'Partial', tone: 'plain', icon: IconProgress };
  return { label: 'Ready', tone: 'good', icon: IconCircleCheck };
}

import type { ServiceEvent } from '../../app/api.ts';
import type { Progress } from '../../app/progress.ts';
import { unseenSentence } from '../../app/schedule.ts';
import { outcomeHeadline, progressFraction } from '../../app/wording.ts';

/** All running copies as one. */
export interface Activity {
  state: 'idle' | 'paused' | 'working';
  fraction: number;
  /** Set by the event that ended a run, unless the user stopped it or it was scheduled and found nothing. */
  ended?: { name: string; headline: string };
}

/** Folds the service's events into what a taskbar and a notification show. */
export function activityTracker(): (event: ServiceEvent) => Activity {
  const running = new Map<string, Progress | null>();

  function note(event: ServiceEvent): Activity['ended'] {
    if (event.kind === 'removed') running.delete(event.id);
    if (event.kind === 'news') return { name: event.name, headline: unseenSentence(event.pages) };
    if (event.kind !== 'copy') return;
    const { id, name, status, progress, outcome, trouble } = event.copy;
    if (status === 'running') running.set(id, progress);
    else running.delete(id);
    if (event.isEnding && status !== 'running' && (trouble || outcome?.halt !== 'user')) {
      return { name, headline: trouble ?? (outcome ? outcomeHeadline(outcome) : 'The copy was interrupted') };
    }
  }

  return (event) => {
    const ended = note(event);
    const runs = [...running.values()];
    if (runs.length === 0) return { state: 'idle', fraction: 0, ended };
    const fraction = runs.reduce((sum, run) => sum + (run ? progressFraction(run) : 0), 0) / runs.length;
    // A copy that is waiting for the network or the site goes on by itself, so it still counts as work.
    const paused = runs.every(
      (run) => run?.phase === 'paused' && run.pausedBy !== 'network-lost' && run.pausedBy !== 'refused',
    );
    return { state: paused ? 'paused' : 'working', fraction, ended };
  };
}

import { app, type BrowserWindow, Notification, powerSaveBlocker } from 'electron';
import type { Api, ServiceEvent } from '../../app/api.ts';
import { type Activity, activityTracker } from '../service/activity.ts';
import { reveal } from './window.ts';

function askForAttention(window: BrowserWindow): void {
  if (window.isDestroyed()) return;
  // On macOS a flash would bounce the icon until the person comes back.
  if (app.dock) return void app.dock.bounce('informational');
  window.flashFrame(true);
  window.once('focus', () => window.flashFrame(false));
}

/** A listener for the service's events: progress in the taskbar, no sleep while copying, a word at the end. */
export function showActivity(window: BrowserWindow, api: Api): (event: ServiceEvent) => void {
  const track = activityTracker();
  let blocker: number | undefined;
  // Kept, because a notification that is garbage-collected no longer reports its click.
  let notification: Notification | undefined;

  async function notify({ name, headline }: NonNullable<Activity['ended']>): Promise<void> {
    if (window.isFocused() || !(await api.environment()).preferences.notify) return;
    if (!Notification.isSupported()) return askForAttention(window);
    // The name comes from a site, and Linux reads markup in the body but not in the title.
    notification = new Notification({ title: name, body: headline });
    notification.on('click', () => reveal(window));
    // macOS lets only a signed app notify.
    notification.on('failed', () => askForAttention(window));
    notification.show();
  }

  return (event) => {
    if (window.isDestroyed()) return;
    const { state, fraction, ended } = track(event);
    if (state === 'idle') window.setProgressBar(-1);
    else window.setProgressBar(fraction, { mode: state === 'paused' ? 'paused' : 'normal' });

    if (state === 'working') blocker ??= powerSaveBlocker.start('prevent-app-suspension');
    else if (blocker !== undefined) {
      powerSaveBlocker.stop(blocker);
      blocker = undefined;
    }
    if (ended) notify(ended).catch(console.error);
  };
}

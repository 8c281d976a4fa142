import { type BrowserWindow, ipcMain } from 'electron';
import type { ServiceEvent } from '../../app/api.ts';
import { CALL_CHANNEL, EVENT_CHANNEL } from '../../app/transport.ts';
import { callApi } from '../service/dispatch.ts';
import type { createService } from '../service/service.ts';
import { isWindowUrl } from './session.ts';

/** Lets the window's own page, and no other frame, call the service. Returns the way to tell it of an event. */
export function connectWindow(
  window: BrowserWindow,
  service: ReturnType<typeof createService>,
): (event: ServiceEvent) => void {
  const contents = window.webContents;
  ipcMain.handle(CALL_CHANNEL, ({ sender, senderFrame }, method: unknown, args: unknown) => {
    const isOurs = sender === contents && senderFrame?.parent === null && isWindowUrl(senderFrame.url);
    if (!isOurs) throw new Error('Only the Sitefold window may call the service.');
    return callApi(service.api, method, args);
  });

  const tell = (event: ServiceEvent): void => {
    if (!contents.isDestroyed()) contents.send(EVENT_CHANNEL, event);
  };
  service.subscribe(tell);
  return tell;
}

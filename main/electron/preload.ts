import { contextBridge, ipcRenderer, webUtils } from 'electron';
import { CALL_CHANNEL, EVENT_CHANNEL, type Transport } from '../../app/transport.ts';

const transport: Transport = {
  call: (method, args) => ipcRenderer.invoke(CALL_CHANNEL, method, args),
  onEvent(listener) {
    // The IPC event stays behind: it would hand the page `ipcRenderer` itself.
    ipcRenderer.on(EVENT_CHANNEL, (_ipc, event) => listener(event));
  },
  pathOf: (file) => webUtils.getPathForFile(file),
};

contextBridge.exposeInMainWorld('sitefold', transport);

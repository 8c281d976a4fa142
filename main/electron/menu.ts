import { app, Menu, type MenuItemConstructorOptions } from 'electron';
import type { ServiceEvent } from '../../app/api.ts';

type Command = Extract<ServiceEvent, { kind: 'menu' }>['command'];
type Item = MenuItemConstructorOptions;

const line: Item = { type: 'separator' };

export function applicationMenu(run: (command: Command) => void): Menu {
  const item = (label: string, key: string, command: Command): Item => ({
    label,
    accelerator: `CmdOrCtrl+${key}`,
    click: () => run(command),
  });
  const copies = [item('New Copy', 'N', 'new-copy'), item('Open Folder…', 'O', 'open-folder'), line];
  const preferences = item('Preferences…', ',', 'preferences');
  const view: Item = {
    label: '&View',
    submenu: [
      item('Library', 'L', 'library'),
      line,
      { role: 'resetZoom' },
      { role: 'zoomIn' },
      { role: 'zoomOut' },
      line,
      { role: 'togglefullscreen' },
      { role: 'reload' },
      { role: 'toggleDevTools', visible: !app.isPackaged, enabled: !app.isPackaged },
    ],
  };

  const mac: Item[] = [
    {
      label: app.name,
      submenu: [
        { role: 'about' },
        line,
        preferences,
        line,
        { role: 'services' },
        line,
        { role: 'hide' },
        { role: 'hideOthers' },
        { role: 'unhide' },
        line,
        { role: 'quit' },
      ],
    },
    { label: '&File', submenu: [...copies, { role: 'close' }] },
    { role: 'editMenu' },
    view,
    { role: 'windowMenu' },
  ];
  const others: Item[] = [
    { label: '&File', submenu: [...copies, preferences, line, { role: 'quit' }] },
    { role: 'editMenu' },
    view,
    { label: '&Help', submenu: [{ role: 'about' }] },
  ];
  app.setAboutPanelOptions({ applicationName: app.name, applicationVersion: app.getVersion() });
  return Menu.buildFromTemplate(process.platform === 'darwin' ? mac : others);
}

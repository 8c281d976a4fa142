import type { OpenBrowser } from '../engine/render/devtools.ts';

export const installedBrowser: OpenBrowser = async (purpose) =>
  (await import('../engine/render/chrome.ts')).openInstalledBrowser(purpose);

/** Shows an address or a folder in whatever program the system has for it. */
export async function openWithSystem(target: string): Promise<void> {
  const { default: open } = await import('open');
  await open(target);
}

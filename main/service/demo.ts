import { existsSync, writeFileSync } from 'node:fs';
import { Refusal } from '../../app/errors.ts';
import type { Project, SettingsInput } from '../../app/project.ts';
import { privatePath } from '../engine/project.ts';

export const DEMO_NAME = 'Demo site';

const markerOf = (dir: string): string => privatePath(dir, 'demo');
const startDemo = async (port?: number) => (await import('../demo/server.ts')).startDemo(port);

/** Settings for a copy of the demo site, on a port that is free now. */
export async function demoSettings(): Promise<SettingsInput> {
  const demo = await startDemo();
  await demo.close();
  return { ...demo.settings, startUrls: [demo.url] };
}

export const markAsDemo = (dir: string): void => writeFileSync(markerOf(dir), '');
export const isDemo = (dir: string): boolean => existsSync(markerOf(dir));

/** A copy of the demo site has its server back, at the same address, for as long as each run lasts. */
export async function serveDemoOf(dir: string, { settings }: Project): Promise<(() => Promise<void>) | undefined> {
  const [url = ''] = settings.startUrls;
  if (!isDemo(dir) || !URL.canParse(url)) return undefined;
  const { port } = new URL(url);
  const demo = await startDemo(Number(port)).catch(() => {
    throw new Refusal(
      'nothing-to-do',
      `The demo site needs port ${port}, which is taken. Make a new copy of the demo.`,
    );
  });
  return () => demo.close();
}

import Conf from 'conf';
import { sitefoldHome } from './home.ts';
import type { Platform, Stored } from './platform.ts';
import { installedBrowser, openWithSystem } from './system.ts';

/** The platform of `sitefold ui`. */
export function nodePlatform(): Platform {
  return {
    host: 'browser',
    conf: new Conf<Stored>({ cwd: sitefoldHome(), configName: 'settings', clearInvalidConfig: true }),
    showInFolder: openWithSystem,
    openExternal: openWithSystem,
    openBrowser: installedBrowser,
  };
}

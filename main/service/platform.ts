import type Conf from 'conf';
import type { Preferences } from '../../app/api.ts';
import type { OpenBrowser } from '../engine/render/devtools.ts';

/** The settings file, which every host shares. */
export interface Stored {
  preferences?: Partial<Preferences>;
  copies?: { id: string; folder: string; name: string }[];
  window?: { x?: number; y?: number; width: number; height: number; maximized: boolean };
}

/** What differs between the desktop app, `sitefold ui` and the terminal. */
export interface Platform {
  host: 'desktop' | 'browser';
  conf: Conf<Stored>;
  /** Encrypts stored secrets, or gives nothing where the system has no key to guard them with. */
  cipher?: { encrypt(text: string): Promise<Buffer | undefined>; decrypt(bytes: Buffer): Promise<string> };
  dialogs?: {
    chooseFolder(startIn: string): Promise<string | null>;
    chooseFile(): Promise<string | null>;
    chooseSavePath(suggested: string): Promise<string | null>;
  };
  showInFolder(folder: string): Promise<void>;
  openExternal(url: string): Promise<void>;
  /** Moves a folder to the bin. Without it a removed copy is deleted. */
  trash?(folder: string): Promise<void>;
  /** The system's proxy for an address, as a URL. */
  systemProxy?(url: string): Promise<string | undefined>;
  openBrowser: OpenBrowser;
}

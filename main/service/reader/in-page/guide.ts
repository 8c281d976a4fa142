/**
 * The first script of every page in the reader. It points the page's requests for original addresses at the copy
 * and tells the window where the reader is. It guards nothing: the server's headers and the frame's sandbox do.
 */
import type { Briefing } from '../pages.ts';
import { steerNavigation } from './navigation.ts';
import { reportToWindow } from './report.ts';
import { mapImports, steerRequests } from './requests.ts';
import { ensureStorage } from './storage.ts';

const script = document.currentScript as HTMLScriptElement;
const { place, hasImportMap }: Briefing = JSON.parse(decodeURIComponent(script.dataset.briefing ?? ''));

// Some browsers take only one import map, and the page's own matters more.
if (!hasImportMap) mapImports(script);
script.remove();
ensureStorage();
steerRequests();
steerNavigation();
reportToWindow(place);

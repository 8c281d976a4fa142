import { fileURLToPath } from 'node:url';

/** The built window, beside the folder that every built Node file is in. */
export const WINDOW_FOLDER = fileURLToPath(new URL(/* @vite-ignore */ '../window/', import.meta.url));

/** What both hosts send with the window's files. Its only frames are readers, each on a name under `localhost`. */
export const WINDOW_HEADERS: Record<string, string> = {
  'content-security-policy': [
    "default-src 'self'",
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data:",
    "font-src 'self' data:",
    'frame-src http://*.localhost:*',
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; '),
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
};

import { defineConfig } from 'vitest/config';
import { classicScript } from './scripts/classic-script.ts';

export default defineConfig({
  plugins: [classicScript],
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/get-browser.ts',
    // So that it gets the mocked `electron` too.
    server: { deps: { inline: ['electron-store'] } },
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // Importing Electron under plain Node would otherwise start a download.
    env: { ELECTRON_OVERRIDE_DIST_PATH: 'none' },
  },
});

import { chmodSync } from 'node:fs';
import react from '@vitejs/plugin-react';
import { defineConfig, type Plugin } from 'vite';
import { classicScript } from './scripts/classic-script.ts';

const NODE_ENTRIES = {
  cli: 'main/cli/main.ts',
  electron: 'main/electron/main.ts',
  'run-worker': 'main/service/run-worker.ts',
  'query-worker': 'main/service/query-worker.ts',
  'scan-worker': 'main/engine/scanner/scan-worker.ts',
  'text-worker': 'main/engine/search/text-worker.ts',
  'write-worker': 'main/engine/mirror/write-worker.ts',
};

const license = { fileName: 'THIRD-PARTY-LICENSES.md' };

/** Less to parse at start-up, with the names kept for stack traces. */
const minify = { compress: true, mangle: false, codegen: { removeWhitespace: true } };

const executableCli: Plugin = {
  name: 'executable-cli',
  applyToEnvironment: ({ name }) => name === 'node',
  renderChunk: (code, { fileName }) => (fileName === 'cli.js' ? `#!/usr/bin/env node\n${code}` : null),
  writeBundle: ({ dir }) => chmodSync(`${dir}/cli.js`, 0o755),
};

export default defineConfig({
  root: 'renderer',
  plugins: [react(), classicScript, executableCli],
  builder: {
    async buildApp(builder) {
      await Promise.all(Object.values(builder.environments).map((environment) => builder.build(environment)));
    },
  },
  build: { emptyOutDir: true, reportCompressedSize: false },
  environments: {
    client: {
      // The window is read from disk, where one large file costs nothing.
      build: { outDir: '../dist/window', license, chunkSizeWarningLimit: 2000 },
    },
    node: {
      consumer: 'server',
      // Bundled, so that start-up reads a few files rather than hundreds.
      resolve: { noExternal: true, external: ['electron', 'electron-store'] },
      build: {
        outDir: '../dist/node',
        // The desktop app runs these files on Electron's Node.
        target: 'node24',
        copyPublicDir: false,
        license,
        rolldownOptions: {
          input: NODE_ENTRIES,
          output: { entryFileNames: '[name].js', chunkFileNames: '[name]-[hash].js', minify },
        },
      },
    },
    // A sandboxed preload has to be one CommonJS file.
    preload: {
      consumer: 'server',
      resolve: { noExternal: true, external: ['electron'] },
      build: {
        outDir: '../dist/preload',
        copyPublicDir: false,
        rolldownOptions: {
          input: 'main/electron/preload.ts',
          output: { format: 'cjs', entryFileNames: 'preload.cjs' },
        },
      },
    },
  },
});

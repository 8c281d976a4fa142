import { existsSync } from 'node:fs';
import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

const present = (entries: Record<string, string>) =>
  Object.fromEntries(Object.entries(entries).filter(([, path]) => existsSync(path)));

const NODE_ENTRIES = present({
  cli: 'main/cli/main.ts',
  electron: 'main/electron/main.ts',
  'run-worker': 'main/service/run-worker.ts',
  'query-worker': 'main/service/query-worker.ts',
  'scan-worker': 'main/engine/crawl/scan-worker.ts',
});

export default defineConfig({
  plugins: [react()],
  builder: {
    async buildApp(builder) {
      await builder.build(builder.environments.node);
    },
  },
  environments: {
    node: {
      consumer: 'server',
      // Bundled, so that start-up reads a few files rather than hundreds.
      resolve: { noExternal: true, external: ['electron', 'electron-store', '@photostructure/sqlite'] },
      build: {
        outDir: 'dist/node',
        target: 'node20',
        rolldownOptions: {
          input: NODE_ENTRIES,
          output: { entryFileNames: '[name].js', chunkFileNames: '[name]-[hash].js' },
        },
      },
    },
  },
});

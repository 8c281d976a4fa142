import { build, type Plugin, type Rolldown } from 'vite';

const SUFFIX = '?classic-script';

/** `import source from './entry.ts?classic-script'` gives that module bundled as text, for pages opened from disk. */
export const classicScript: Plugin = {
  name: 'classic-script',
  enforce: 'pre',
  async load(id) {
    if (!id.endsWith(SUFFIX)) return null;
    const [{ output }] = (await build({
      configFile: false,
      logLevel: 'warn',
      publicDir: false,
      // Libraries that also run under Node ask for this, and a classic script has none.
      define: { 'import.meta': '{}' },
      build: {
        write: false,
        license: { fileName: 'licenses' },
        lib: { entry: id.slice(0, -SUFFIX.length), name: 'sitefold', formats: ['iife'] },
      },
    })) as [Rolldown.RolldownOutput];
    const licenses = output.flatMap((file) => (file.type === 'asset' ? [`/*\n${file.source}\n*/`] : []));
    return `export default ${JSON.stringify([output[0].code, ...licenses].join('\n'))};`;
  },
};

import { once } from 'node:events';
import type { ExportFormat } from '../../app/ledger.ts';
import { counted, formatBytes } from '../../app/wording.ts';
import { readProject } from '../engine/project.ts';
import { openWithSystem } from '../service/system.ts';
import { withStatus } from './status-line.ts';
import { EXIT, interruption, print, printJson, tell } from './terminal.ts';

interface Served {
  url: string;
  close(): Promise<void>;
}

/** The address comes first, and alone on standard output, for scripts to read. */
async function serveUntilInterrupted(start: () => Promise<Served>, note: string, open = false): Promise<number> {
  const interrupted = interruption();
  const server = await start();
  print([server.url]);
  if (process.stdout.isTTY) tell([`${note} Press Ctrl-C to stop.`]);
  if (open) openWithSystem(server.url).catch(() => tell(['No browser could be opened. Open the address yourself.']));
  if (!interrupted.aborted) await once(interrupted, 'abort');
  await server.close();
  return EXIT.interrupted;
}

export async function serve(dir: string, { port }: { port?: number }): Promise<number> {
  const { name } = readProject(dir);
  const { serveCopy } = await import('../service/reader/server.ts');
  return serveUntilInterrupted(() => serveCopy(dir, { port }), `Serving ${name} to this computer only.`);
}

export async function ui({ port, open }: { port?: number; open: boolean }): Promise<number> {
  const { startUi } = await import('../web/server.ts');
  return serveUntilInterrupted(() => startUi({ port }), 'Sitefold is running. Keep this address to yourself.', open);
}

export async function exportTo(
  dir: string,
  options: { to: string; format?: ExportFormat; json?: boolean },
): Promise<number> {
  const { exportCopy, formatOf } = await import('../engine/export/export.ts');
  const { to, format = formatOf(to), json } = options;
  readProject(dir);
  const signal = interruption();
  const { files, bytes } = await withStatus('Exporting', (onProgress) =>
    exportCopy(dir, { format, to, signal, onProgress }),
  );
  if (json) printJson({ path: to, format, files, bytes });
  else print([`Exported ${counted(files, 'file')} (${formatBytes(bytes)}) to ${to}`]);
  return EXIT.done;
}

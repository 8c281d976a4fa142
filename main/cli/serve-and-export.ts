import { once } from 'node:events';
import type { ExportFormat } from '../../app/ledger.ts';
import { commandLine } from '../../app/options.ts';
import { counted, formatBytes, formatCount } from '../../app/wording.ts';
import { exportCopy, readProject, runAt } from '../service/operations/queries.ts';
import { openWithSystem } from '../service/system.ts';
import { indented } from './advice.ts';
import { withStatus } from './status-line.ts';
import { EXIT, interruption, type Output, print, printJson, tell } from './terminal.ts';

interface Served {
  url: string;
  close(): Promise<void>;
}

/** The address comes first, and alone on standard output, for scripts to read. */
async function serveUntilInterrupted(start: () => Promise<Served>, note: string, open = false): Promise<void> {
  const interrupted = interruption();
  const server = await start();
  print([server.url]);
  if (process.stdout.isTTY) tell([`${note} Press Ctrl-C to stop.`]);
  if (open) openWithSystem(server.url).catch(() => tell(['No browser could be opened. Open the address yourself.']));
  if (!interrupted.aborted) await once(interrupted, 'abort');
  await server.close();
  process.exitCode = EXIT.interrupted;
}

export async function serve(dir: string, { port }: { port?: number }): Promise<void> {
  const { name } = readProject(dir);
  const { serveCopy } = await import('../service/reader/server.ts');
  return serveUntilInterrupted(() => serveCopy(dir, { port }), `Serving ${name} to this computer only.`);
}

export async function ui({ port, open }: { port?: number; open: boolean }): Promise<void> {
  const { startUi } = await import('../web/server.ts');
  return serveUntilInterrupted(() => startUi({ port }), 'Sitefold is running. Keep this address to yourself.', open);
}

export async function exportTo(
  dir: string,
  options: Output & { to: string; format?: ExportFormat; page?: string; at?: string },
): Promise<void> {
  const { to, json } = options;
  const signal = interruption();
  const run = options.at === undefined ? undefined : await runAt(dir, options.at);
  const { format, files, bytes, leftOut } = await withStatus('Exporting', (onProgress) =>
    exportCopy(dir, to, { signal, onProgress }, options.format, options.page, run),
  );
  if (json) printJson({ path: to, format, files, bytes, leftOut });
  else print([`Exported ${counted(files, 'file')} (${formatBytes(bytes)}) to ${to}`]);
  if (json || leftOut.count === 0) return;
  const named = leftOut.files.map(({ path, why }) => `${path} (${why})`);
  if (leftOut.count > named.length) named.push(`and ${formatCount(leftOut.count - named.length)} more`);
  print([`Left out ${counted(leftOut.count, 'file')}:`, ...indented(named)]);
  if (leftOut.files.some(({ why }) => why !== 'too large'))
    print([`To get them back: ${commandLine(['verify', dir, '--repair'])}`]);
}

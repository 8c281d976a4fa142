// Opens the desktop app. Where Electron cannot start, says why and serves the same app to the browser.
import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
/** An Electron that fails sooner than this never got as far as a window. */
const START_UP_MS = 15_000;

const { ELECTRON_RUN_AS_NODE: _setBySomeEditors, ...env } = process.env;
let interrupted = false;

function run(program: string, args: string[]): Promise<{ status: number; how: string }> {
  const child = spawn(program, args, { stdio: 'inherit', env });
  // Ctrl+C reaches the child by itself. This process stays until the child has stopped its copies.
  process.on('SIGINT', () => {
    interrupted = true;
  });
  process.on('SIGTERM', () => {
    interrupted = true;
    child.kill();
  });
  return new Promise((resolve) => {
    child.on('error', (error) => resolve({ status: 1, how: error.message }));
    child.on('exit', (code, signal) => resolve({ status: code ?? 1, how: signal ?? `exit status ${code}` }));
  });
}

/** Returns why the desktop app cannot run, or nothing once it has. */
async function runDesktop(): Promise<string | undefined> {
  if (process.platform === 'linux' && !env.DISPLAY && !env.WAYLAND_DISPLAY) return 'there is no display';
  // Under plain Node the package gives the program's path, and its first import downloads the program.
  const program = await import('electron').then(({ default: path }) => String(path)).catch(() => undefined);
  if (!program) return 'Electron could not be downloaded';
  if (!existsSync(program)) return `Electron is not at ${program}`;

  const began = Date.now();
  const { status, how } = await run(program, [ROOT]);
  if (status !== 0 && !interrupted && Date.now() - began < START_UP_MS) return `Electron stopped at once (${how})`;
  process.exitCode = status;
}

const obstacle = await runDesktop();
if (obstacle) {
  console.error(`The desktop app cannot start: ${obstacle}.\nThe same app is served to your browser instead.`);
  const { status } = await run(process.execPath, [`${ROOT}dist/node/cli.js`, 'ui', ...process.argv.slice(2)]);
  process.exitCode = status;
}

// The window with hot reload, in front of a `sitefold ui` that is rebuilt and restarted when the Node side changes.

import assert from 'node:assert/strict';
import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createBuilder, createServer } from 'vite';

const servicePort = process.env.SITEFOLD_DEV_PORT ?? '5174';
const token = randomUUID();
let service: ChildProcess | undefined;
let restarts = Promise.resolve();

async function stopService(): Promise<void> {
  if (service?.kill()) await once(service, 'exit');
}

async function restartService(): Promise<void> {
  await stopService();
  service = spawn(process.execPath, ['dist/node/cli.js', 'ui', '--no-open', '--port', servicePort], {
    env: { ...process.env, SITEFOLD_UI_TOKEN: token },
    stdio: ['ignore', 'ignore', 'inherit'],
  });
}

const target = `http://127.0.0.1:${servicePort}`;
const window = await createServer({
  server: {
    host: '127.0.0.1',
    proxy: { '^/api\\?': { target, ws: true, changeOrigin: true, headers: { origin: target } } },
  },
});
await window.listen();

// A running service loads its chunks late, so the old ones stay until the next full build.
const builder = await createBuilder({ logLevel: 'warn', build: { watch: {}, emptyOutDir: false } });
assert(builder.environments.node, 'vite.config.ts has no environment named "node"');
const watcher = await builder.build(builder.environments.node);
assert('on' in watcher, 'the build is not watching');
watcher.on('event', ({ code }) => {
  if (code === 'BUNDLE_END') restarts = restarts.then(restartService);
});

console.log(`${window.resolvedUrls?.local[0]}?token=${token}`);
process.on('exit', () => service?.kill());

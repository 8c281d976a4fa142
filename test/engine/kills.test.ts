import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { filesOf } from '../support/copy.ts';
import { file, links, page, png, redirect, serve, status, tempDir } from '../support/site.ts';

const CLI = join(import.meta.dirname, '../../dist/node/cli.js');
/** For each kind of job. `SITEFOLD_KILLS=50 npx vitest run kills` is the long version. */
const KILLS = Number(process.env.SITEFOLD_KILLS ?? 3);
const PAGES = 150;

/** Wrong guesses, rivals for names, redirects and variants, so that there is much to repair and to move. */
function routes(version) {
  const everywhere = links('/report', '/missing', '/moved', '/Twin', '/twin', '/', '/index.html');
  const home = page('Start', links('/p?n=0') + everywhere);
  const changes = (n) => (n % 3 === 0 ? version : 1);
  return {
    '/': home,
    '/index.html': home,
    '/report': file('application/pdf', `%PDF-1.4\n${version}\n%%EOF\n`),
    '/moved': redirect('/p?n=1'),
    '/Twin': page('Upper'),
    '/twin': page('Lower'),
    '/i.png': ({ query }) => png(`${query.get('n')} ${changes(Number(query.get('n')))}`),
    '/p': ({ query }) => {
      const n = Number(query.get('n'));
      if (n >= PAGES * version || (version === 2 && n === 100)) return status(404);
      const children = [2 * n + 1, 2 * n + 2].flatMap((child) => [`/p?n=${child}`, `/p?n=${child}&sid=1`]);
      return page(
        `Page ${n} in version ${changes(n)}`,
        `<img src="/i.png?n=${n}&amp;sid=1">${links(...children, `/p?n=${n + PAGES}`)}${everywhere}`,
      );
    },
  };
}

async function sitefold(args, onStart = () => {}) {
  const child = spawn(process.execPath, [CLI, ...args], {
    stdio: ['ignore', 'ignore', 'pipe'],
    env: { ...process.env, SITEFOLD_HOME: tempDir() },
  });
  let stderr = '';
  child.stderr.on('data', (chunk) => (stderr += chunk));
  const began = performance.now();
  const timer = onStart(child);
  const [code, signal] = await once(child, 'close');
  clearTimeout(timer);
  return { code, signal, stderr, ms: performance.now() - began };
}

const JOBS = {
  copy: { from: 'nothing', args: (dir, site) => ['copy', site.url(), '--out', dir] },
  'link repair': { from: 'half', args: (dir) => ['resume', dir, '--max-pages', '9999'] },
  'rule change': { from: 'whole', args: (dir) => ['resume', dir, '--strip-query', 'sid'] },
  update: { from: 'whole', version: 2, args: (dir) => ['update', dir] },
};

test.each(Object.entries(JOBS))(
  'a kill during %s resumes to the folder of an unbroken run',
  { timeout: 60_000 + KILLS * 20_000 },
  async (_, job) => {
    const site = await serve(routes(1));
    const [start, dir] = [join(tempDir(), 'start'), join(tempDir(), 'copy')];
    mkdirSync(start);
    if (job.from !== 'nothing')
      await sitefold([...JOBS.copy.args(start, site), ...(job.from === 'half' ? ['--max-pages', '280'] : [])]);
    site.add(routes(job.version ?? 1));
    const reset = () => {
      rmSync(dir, { recursive: true, force: true });
      cpSync(start, dir, { recursive: true });
    };
    reset();
    const startUp = (await sitefold(['--version'])).ms;
    let { ms } = await sitefold(job.args(dir, site));
    const expected = filesOf(dir);
    expect(Object.keys(expected).length).toBeGreaterThan(2 * PAGES);

    let kills = 0;
    for (const moment of await fc.sample(fc.noBias(fc.integer({ min: 1, max: 999 })), {
      seed: 6,
      numRuns: 4 * KILLS,
    })) {
      if (kills === KILLS) break;
      reset();
      const run = await sitefold(job.args(dir, site), (child) =>
        setTimeout(() => child.kill('SIGKILL'), startUp + ((ms - startUp) * moment) / 1000),
      );
      if (!run.signal) {
        ms = run.ms;
        continue;
      }
      kills++;
      expect(await sitefold(job.args(dir, site))).toMatchObject({ code: 0 });
      expect(filesOf(dir), `killed ${moment / 10}% of the way`).toEqual(expected);
    }
    expect(kills).toBe(KILLS);
  },
);

const mount = (...args) => spawnSync('mount', args).status === 0;

test('a full disk halts the copy with its reason, and it resumes once there is room', async ({ skip }) => {
  const disk = tempDir();
  skip(!mount('-t', 'tmpfs', '-o', 'size=2500k', 'tmpfs', disk), 'mounting a small disk needs root on Linux');
  onTestFinished(() => void spawnSync('umount', [disk]));
  const site = await serve(routes(2));
  const [dir, unbroken] = [join(disk, 'copy'), join(tempDir(), 'copy')];
  expect(await sitefold(JOBS.copy.args(dir, site))).toMatchObject({ code: 1, stderr: expect.stringMatching(/disk/i) });
  expect(mount('-o', 'remount,size=50m', disk)).toBe(true);
  expect(await sitefold(['resume', dir])).toMatchObject({ code: 0 });
  await sitefold(JOBS.copy.args(unbroken, site));
  expect(filesOf(dir)).toEqual(filesOf(unbroken));
});

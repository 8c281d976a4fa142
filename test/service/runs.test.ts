import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { filesHolding, filesIn, gate, terminal } from '../support/cli.ts';
import { openService } from '../support/service.ts';
import { file, links, page, png, serve, tempDir } from '../support/site.ts';

const routes = (last = page('second')) => ({
  '/': page('Home', links('/a.html?sid=1', '/a.html?sid=2', '/b.html'), '<link rel="icon" href="/i.png">'),
  '/a.html': page('first'),
  '/b.html': last,
  '/i.png': png(),
});

test('copies run side by side, and one can be paused, changed and resumed', async () => {
  const slow = gate(page('second'));
  const { api, create, copied, until } = await openService();
  const { id } = await create(await serve(routes(slow.route)));
  await slow.reached;

  const other = await copied(await serve(routes()));
  expect(other).toMatchObject({ title: 'Home', icon: expect.stringMatching(/^data:image\/png/), counts: { pages: 4 } });

  await api.pause(id);
  await until(id, { status: 'running', progress: { phase: 'paused' } });
  await expect(api.update(id)).rejects.toMatchObject({ code: 'project-busy' });
  await api.configure(id, { stripQuery: ['sid'] });
  await api.rename(id, 'Renamed');
  slow.open();
  await api.resume(id);
  await until(id, { status: 'idle', name: 'Renamed', counts: { pages: 3, duplicates: 1 } });
  expect((await api.ledger(id, { tab: 'duplicates', offset: 0, limit: 10 })).rows).toMatchObject([{ rule: 'sid' }]);
});

test('a change to an idle copy uses the network only if it queues something', async () => {
  const site = await serve(routes());
  const { api, copied, until } = await openService();
  const { id } = await copied(site, { filters: ['-*b.html'] });
  site.log.length = 0;

  expect(await api.previewRules(id, { stripQuery: ['sid'] })).toMatchObject({ filesBefore: 4, filesAfter: 3 });
  await Promise.all([api.configure(id, { stripQuery: ['sid'] }), api.configure(id, { retries: 0 })]);
  expect(await api.getSettings(id)).toMatchObject({ stripQuery: ['sid'], retries: 0 });
  await until(id, { status: 'idle', counts: { pages: 2 } });
  expect(site.log).toEqual([]);
  await expect(api.configure(id, { depth: -1 })).rejects.toThrow('Depth: must be at least 0');

  const { rows } = await api.ledger(id, { tab: 'skipped', offset: 0, limit: 10 });
  await api.act(id, { kind: 'include', ids: [rows[0].id] });
  await until(id, { status: 'idle', counts: { pages: 3 } });
});

test.each(['idle', 'running'])('rule edits made at once all count, on a copy that is %s', async (status) => {
  const slow = gate(page('second'));
  const site = await serve(routes(slow.route));
  const { api, create, until } = await openService();
  const { id } = await create(site, { filters: ['-*.iso'] });
  await slow.reached;
  if (status === 'idle') slow.open();
  await until(id, { status });

  await Promise.all([
    api.editRules(id, { kind: 'add', list: 'filters', entry: '-*.zip' }),
    api.editRules(id, { kind: 'add', list: 'filters', entry: '-*.iso' }),
    api.editRules(id, { kind: 'ignore-key', address: site.url(), key: 'sid' }),
    api.editRules(id, { kind: 'ignore-key', address: site.url(), key: 'ref' }),
  ]);
  await expect(api.editRules(id, { kind: 'add', list: 'filters', entry: 'zip' })).rejects.toThrow('Filters:');
  expect(await api.getSettings(id)).toMatchObject({
    filters: ['-*.zip', '-*.iso'],
    stripQuery: [`${new URL(site.url()).host}/*=sid,ref`],
  });
  slow.open();
  await until(id, { status: 'idle', counts: { pages: 3, duplicates: 1 } });
});

test('a rejected download is kept by its address', async () => {
  const { api, copied, until } = await openService();
  const { id } = await copied(
    await serve({
      '/': page('Home', links('/paper.pdf')),
      '/paper.pdf': file('application/pdf', '<!doctype html><title>No</title>'),
    }),
  );
  await expect(api.keep(id, '/')).rejects.toThrow('was not rejected');
  await api.keep(id, '/paper.pdf');
  await until(id, { status: 'idle', counts: { saved: 2, rejected: 0 } });
});

test('new headers retry what failed without them, as in the terminal', async () => {
  const guarded = (request, response) => {
    response.writeHead(request.headers['x-key'] ? 200 : 403, { 'content-type': 'text/html' }).end('<p>second');
  };
  const { api, copied, until } = await openService();
  const { id, counts } = await copied(await serve(routes(guarded)));
  expect(counts.failed).toBe(1);
  await api.configure(id, {}, { headers: ['X-Key: open'] });
  await until(id, { status: 'idle', counts: { pages: 4, failed: 0 } });
});

test.each(['SIGINT', 'SIGKILL'])('after %s the copy is there to resume, with its secrets', async (signal) => {
  const slow = gate(page('second'));
  const site = await serve(routes(slow.route));
  const first = await openService();
  const { id, folder } = await first.create(site, {}, { headers: ['X-Key: hunter2'] });
  await slow.reached;
  await first.stop(signal);

  slow.open();
  const { api, until, events, home } = await openService(first.home);
  expect(await api.listCopies()).toMatchObject([{ id, status: 'interrupted', secrets: { headerNames: ['X-Key'] } }]);
  await api.resume(id);
  await until(id, { status: 'idle', counts: { pages: 4 } });
  expect(site.requests('/b.html').at(-1).headers['x-key']).toBe('hunter2');
  expect(JSON.stringify([first.events, events])).not.toContain('hunter2');
  expect(filesHolding(folder, 'hunter2')).toEqual([]);

  await api.removeCopy(id, false);
  expect(filesHolding(home, 'hunter2')).toEqual([]);
  expect(filesIn(folder).length).toBeGreaterThan(4);
});

test('a copy that another process owns is left alone, and comes back by itself', async () => {
  const slow = gate(page('second'));
  const site = await serve(routes(slow.route));
  const user = terminal();
  const running = user.start('copy', site.url(), '--out', 'copy');
  const { api, until } = await openService();
  await slow.reached;

  const { id, status, trouble } = await api.openFolder(`${user.cwd}/copy`);
  expect([status, trouble]).toEqual(['unavailable', expect.stringContaining('Another Sitefold')]);
  await expect(api.resume(id)).rejects.toMatchObject({ code: 'project-busy' });
  await expect(api.removeCopy(id, true)).rejects.toMatchObject({ code: 'project-busy' });

  slow.open();
  expect((await running.ended).status).toBe(0);
  await until(id, { status: 'idle', counts: { pages: 4 } });
});

test('a worker that crashes leaves a copy that can be resumed', async () => {
  const [fault, trigger] = ['fault.cjs', 'now'].map((name) => join(tempDir(), name));
  writeFileSync(
    fault,
    `const { existsSync, rmSync } = require('node:fs');
    setInterval(() => {
      if (!process.argv[1]?.endsWith('run-worker.js') || !existsSync(process.env.TRIGGER)) return;
      rmSync(process.env.TRIGGER);
      throw new Error('a planted fault');
    }, 20).unref();`,
  );
  const slow = gate(page('second'));
  const { api, create, until } = await openService(tempDir(), {
    NODE_OPTIONS: `--require "${fault}"`,
    TRIGGER: trigger,
  });
  const { id } = await create(await serve(routes(slow.route)));
  await slow.reached;
  writeFileSync(trigger, '');
  await until(id, { status: 'interrupted', trouble: expect.stringContaining('a planted fault') });

  slow.open();
  await api.resume(id);
  await until(id, { status: 'idle', trouble: null, counts: { pages: 4 } });
});

import { cpSync, existsSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { filesIn } from '../support/cli.ts';
import { openService } from '../support/service.ts';
import { links, page, png, serve, tempDir } from '../support/site.ts';

const smallSite = () =>
  serve({ '/': page('Home', `${links('/a/')}<img src="/i.png">`), '/a/': page('Otters'), '/i.png': png() });

test('moved, duplicated and damaged folders', async () => {
  const { api, copied } = await openService();
  const { id, folder } = await copied(await smallSite(), {}, { headers: ['X-Key: 1'] });
  const [moved, twin] = [`${folder}-moved`, `${folder}-twin`];
  renameSync(folder, moved);
  expect(await api.listCopies()).toMatchObject([
    { name: 'A site', status: 'unavailable', trouble: expect.stringContaining('gone') },
  ]);
  expect(await api.openFolder(moved)).toMatchObject({ id, status: 'idle', secrets: { headerNames: ['X-Key'] } });

  cpSync(moved, twin, { recursive: true });
  const duplicate = await api.openFolder(twin);
  expect(duplicate.id).not.toBe(id);
  expect(duplicate.secrets.headerNames).toEqual([]);

  writeFileSync(join(twin, '.sitefold/store.db'), 'not a store');
  expect(await api.listCopies()).toMatchObject([{ trouble: expect.stringContaining('damaged') }, { status: 'idle' }]);
  await expect(api.removeCopy(duplicate.id, true)).rejects.toMatchObject({ code: 'project-damaged' });
  expect(existsSync(join(twin, 'index.html'))).toBe(true);
  await expect(api.openFolder(tempDir())).rejects.toMatchObject({ code: 'not-a-project' });
});

test("removing deletes the copy's own files and no others", async () => {
  const site = await smallSite();
  const { api, copied, events } = await openService();
  const [plain, shared] = await Promise.all([copied(site), copied(site)]);
  await api.removeCopy(plain.id, true);
  expect(existsSync(plain.folder)).toBe(false);
  expect(events).toContainEqual({ kind: 'removed', id: plain.id });

  const outside = tempDir();
  const mine = [
    join(shared.folder, 'notes.txt'),
    join(shared.folder, site.folder, 'mine.html'),
    join(outside, 'index.html'),
  ];
  for (const path of mine) writeFileSync(path, 'mine');
  rmSync(join(shared.folder, site.folder, 'a'), { recursive: true });
  symlinkSync(outside, join(shared.folder, site.folder, 'a'));
  await api.removeCopy(shared.id, true);
  expect(mine.filter((path) => !existsSync(path))).toEqual([]);
  expect(filesIn(shared.folder).filter((path) => readFileSync(path, 'utf8') !== 'mine')).toEqual([]);
  expect(await api.listCopies()).toEqual([]);
});

test('a copy is checked, repaired, searched, traced and exported', async () => {
  const site = await smallSite();
  const { api, copied, until } = await openService();
  expect(await api.checkAddress({ startUrls: [site.url()] })).toMatchObject({ title: 'Home', failure: null });
  const { id, folder } = await copied(site);
  rmSync(join(folder, site.folder, 'i.png'));
  expect((await api.verify(id)).gaps).toMatchObject([{ reason: 'file-missing', count: 1 }]);
  await api.repair(id);
  await until(id, { status: 'idle' });
  expect((await api.verify(id)).gaps).toEqual([]);

  expect(await Promise.all([api.search(id, 'otters'), api.search(id, 'zebra')])).toMatchObject([
    [{ title: 'Otters' }],
    [],
  ]);
  expect(await api.trace(id, site.url('/a/?x=1'), { stripQuery: ['x'] })).toMatchObject({ ignoredKeys: ['x'] });
  expect(await api.readerUrl(id)).toMatch(/^http:\/\/\w+\.localhost:/);

  const out = tempDir();
  await api.saveCsv(id, 'saved', join(out, 'saved.csv'));
  await expect(api.saveCsv(id, 'problems', join(out, 'saved.csv'))).rejects.toThrow('already exists');
  expect(readFileSync(join(out, 'saved.csv'), 'utf8')).toContain('Otters');

  const cancelled = api.exportCopy(id, 'zip', join(out, 'copy.zip'));
  void api.cancelExport(id);
  await expect(cancelled).rejects.toMatchObject({ code: 'cancelled' });
  expect(filesIn(out)).toEqual([join(out, 'saved.csv')]);
  expect((await api.exportCopy(id, 'zip', join(out, 'copy.zip'))).files).toBeGreaterThan(2);
});

test('the demo lands in the library folder, and can be updated after a restart', async () => {
  const first = await openService();
  const { id, folder } = await first.api.createDemo();
  expect(folder).toBe(join(first.home, 'library', 'Demo site'));
  await first.until(id, { status: 'idle' });
  expect((await first.api.planFolder('Demo site')).folder).toBe(`${folder}-2`);
  expect((await first.api.planFolder('../..')).folder.startsWith(join(first.home, 'library/'))).toBe(true);
  await first.stop();

  const { api, until } = await openService(first.home);
  await api.update(id);
  const { outcome } = await until(id, { status: 'idle', outcome: { update: { gone: 0 } } });
  expect(outcome.failure).toBeUndefined();
});

test('the gate turns down unknown methods and bad arguments', async () => {
  const { call } = await openService();
  for (const [method, args] of [
    ['constructor', []],
    ['listCopies', 'none'],
    ['removeCopy', ['../../x', true]],
    ['openExternal', ['file:///nothing']],
    ['createCopy', ['Name', 'relative', { startUrls: ['http://127.0.0.1:1/'] }]],
    ['checkAddress', [{ startUrls: 5 }]],
    ['setPreferences', [{ theme: 'pink' }]],
    ['finishSignIn', ['no such ticket']],
  ]) {
    await expect(call(method, args), method).rejects.toMatchObject({ code: 'bad-input' });
  }
});

import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Database } from '../../main/engine/store/database.ts';
import { FORMAT_VERSION } from '../../main/engine/store/schema.ts';
import { Store } from '../../main/engine/store/store.ts';
import { terminal } from '../support/cli.ts';
import { filesOf } from '../support/copy.ts';
import { page, serve, status } from '../support/site.ts';

const FIXTURES = join(import.meta.dirname, '../fixtures');

/** Each fixture is orchard.test: copied, given the rule `sid`, then updated once. */
function userWith(fixture) {
  const user = terminal();
  const dir = join(user.cwd, 'copy');
  cpSync(join(FIXTURES, fixture), dir, { recursive: true });
  return { user, dir };
}

test('the current format has a committed project', () => {
  expect(readdirSync(FIXTURES)).toContain(`format-${FORMAT_VERSION}`);
});

describe.each(readdirSync(FIXTURES).filter((name) => name.startsWith('format-')))('a project of %s', (fixture) => {
  test('has its whole ledger, and its files are sound', async () => {
    const { user } = userWith(fixture);
    const report = await user.json('report', 'copy');
    expect(report.files).toHaveLength(7);
    expect(report).toMatchObject({
      collisions: [{ rule: 'sid', urls: ['http://orchard.test/apples?sid=1', 'http://orchard.test/apples?sid=2'] }],
      mime: [{ url: 'http://orchard.test/prices.pdf', detected: 'text/html' }],
      sitemap: [{ url: 'http://other.test/a' }],
      failures: [{ url: 'http://orchard.test/missing', status: 404 }],
    });
    expect((await user.run('verify', 'copy')).status).toBe(0);
    expect((await user.run('search', 'copy', 'harvest')).stdout).toContain('Apples');
  });

  test('gives back what its update replaced and its rule merged', async () => {
    const { user, dir } = userWith(fixture);
    await user.run('undo', 'copy');
    await user.run('resume', 'copy', '--offline', '--strip-query', '');
    const files = filesOf(dir);
    expect(Object.values(files).filter((text) => text.includes('The first harvest'))).toHaveLength(2);
    expect(files['orchard.test/tree.png']).toMatch(/first$/);
    expect(files).not.toHaveProperty(['orchard.test/quinces/index.html']);
    expect((await user.run('verify', 'copy')).status).toBe(0);
  });

  test('can be extended', async () => {
    const { user, dir } = userWith(fixture);
    const proxy = await serve({ '/private/list': page('Price list'), '*': status(404) });
    await user.run('resume', 'copy', '--filter', '', '--proxy', proxy.url());
    expect(filesOf(dir)['orchard.test/index.html']).toContain('href="private/list/index.html"');
  });
});

test.each([
  ['copy-1', 'first'],
  ['update-1', 'second'],
])('a run of format 1 that was killed (%s) is finished', async (fixture, harvest) => {
  const { user, dir } = userWith(`killed/${fixture}`);
  const proxy = await serve({ '/plums': page('plums', `<p>The ${harvest} harvest</p>`), '*': status(404) });
  const harvests = () => Object.values(filesOf(dir)).flatMap((text) => text.match(/\w+(?= harvest)/) ?? []);
  expect((await user.run('resume', 'copy', '--proxy', proxy.url())).status).toBe(0);
  expect(harvests()).toEqual([harvest, harvest]);
  await user.run('undo', 'copy');
  expect([harvests(), (await user.run('verify', 'copy')).status]).toEqual([['first', 'first'], 0]);
});

test('a migration that is cut off at any statement leaves format 1 whole', () => {
  const { dir } = userWith('format-1');
  let left = 0;
  for (const method of ['run', 'exec', 'value']) {
    const real = Database.prototype[method];
    const spy = vi.spyOn(Database.prototype, method).mockImplementation(function (...args) {
      // Closing is all that a kill does to an open transaction.
      if (left-- === 0) this.connection.close();
      return real.apply(this, args);
    });
    onTestFinished(() => spy.mockRestore());
  }
  const opens = (statements) => {
    left = statements;
    try {
      Store.write(dir).close();
      return true;
    } catch {
      return false;
    }
  };
  let cuts = 0;
  while (!opens(cuts)) expect(++cuts).toBeLessThan(200);
  left = -1;
  using store = Store.read(dir);
  expect(cuts).toBeGreaterThan(20);
  expect(store.history.summaries()).toMatchObject([{ kind: 'copy' }, { changes: { new: 1, changed: 2, gone: 1 } }]);
});

test('a project of a newer format is refused', async () => {
  const { user, dir } = userWith('format-1');
  const file = join(dir, '.sitefold/project.json');
  writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file)), format: FORMAT_VERSION + 1 }));
  expect(await user.run('resume', 'copy')).toMatchObject({ status: 1, stderr: expect.stringContaining('newer') });
});

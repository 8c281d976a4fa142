import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { DatabaseSync } from 'node:sqlite';
import { WebSocket } from 'ws';
import { CLI, count } from './support/bench.mjs';
import { now } from './support/clock.mjs';

export const about = "the window's questions to a large ledger";
export const onlyWhenNamed = true;

/** The `url, key, folded, queued, state, path` of generated row `i`, whose address is about `page`. */
const ROWS = {
  saved: "'https://' || page, 'http://' || page, 0, 0, 'saved', page || '/index.html'",
  waiting: "'https://' || page, 'http://' || page, 0, 3, 'waiting', NULL",
  duplicates: "'https://' || third || '?utm_id=' || i, 'http://' || third, i % 3 > 0, 0, 'waiting', NULL",
  sessions: "'https://' || third || '?sid=' || i, 'http://' || third || '?sid=' || i, 0, 3, 'waiting', NULL",
};

/** A small real copy, with generated rows added to its store. */
async function projectWith(bench, rows, columns) {
  const { dir } = await bench.copy({ pages: 10 });
  const db = new DatabaseSync(join(dir, '.sitefold/store.db'));
  db.exec(`PRAGMA cache_size = -200000;
    WITH RECURSIVE numbers (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM numbers WHERE i + 1 < ${rows})
    INSERT INTO addresses (url, key, folded, queued, state, path, title, type, bytes, origin, use, source, depth, hops)
    SELECT ${columns}, 'Article ' || i, 'text/html', i * 31 % 90000, 'https://site.test', 'page', 'link', 1, 0 FROM (
      SELECT i, 'site.test/section-' || (i % 97) || '/article-' || (i * 48271 % 1000003) AS page,
        'site.test/topics/thread-' || (i / 3 * 48271 % 1000003) AS third FROM numbers)`);
  db.close();
  return dir;
}

/** Calls the service of `sitefold ui` as its window does. */
async function withApi(home, use) {
  const env = { ...process.env, SITEFOLD_HOME: home };
  const ui = spawn(process.execPath, [CLI, 'ui', '--no-open'], { env, stdio: ['ignore', 'pipe', 'ignore'] });
  try {
    const [line] = await once(createInterface(ui.stdout), 'line');
    const { host, origin, search } = new URL(/http:\S+/.exec(line)[0]);
    const socket = new WebSocket(`ws://${host}/api${search}`, { origin });
    await once(socket, 'open');
    let answered;
    socket.on('message', (data) => {
      const { answer } = JSON.parse(data);
      if (answer) answered(answer);
    });
    await use(async (method, ...args) => {
      socket.send(JSON.stringify({ id: 1, method, args }));
      const { value, error } = await new Promise((resolve) => {
        answered = resolve;
      });
      assert(!error, error?.message);
      return value;
    });
  } finally {
    if (ui.kill('SIGINT')) await once(ui, 'exit');
  }
}

export default (bench) =>
  withApi(bench.home, async (call) => {
    async function timed(label, ...request) {
      const startedAt = now();
      const value = await call(...request);
      bench.report(label, { ms: now() - startedAt });
      return value;
    }

    const rows = bench.size(1_000_000);
    for (const tab of ['saved', 'waiting', 'duplicates']) {
      const { id } = await call('openFolder', await projectWith(bench, rows, ROWS[tab]));
      const ask = (label, query) =>
        timed(`${tab}, ${count(rows)} addresses: ${label}`, 'ledger', id, { tab, offset: 0, limit: 100, ...query });
      const { total } = await ask('open');
      assert.equal((await ask('scroll to the end', { offset: total - 100 })).rows.length, 100);
      assert((await ask('search', { search: '-42' })).total > 0);
      const sort = { by: 'url', descending: true };
      await ask('sort', { sort });
      await ask('scroll sorted', { sort, offset: total - 100 });
    }

    const addresses = bench.size(100_000);
    const { id } = await call('openFolder', await projectWith(bench, addresses, ROWS.sessions));
    const change = { stripQuery: ['site.test/topics/*=sid'] };
    const preview = await timed(`preview of a rule, ${count(addresses)} addresses`, 'previewRules', id, change);
    assert.equal(preview.filesBefore - preview.filesAfter, addresses - Math.ceil(addresses / 3));
  });

import { cpSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { NO_SECRETS } from '../../main/engine/fetch/secrets.ts';
import { startRun } from '../../main/engine/run.ts';
import { verifyCopy } from '../../main/engine/verify/verify.ts';
import { filesOf } from '../support/copy.ts';
import { alterFs, systemError } from '../support/other-disks.ts';
import { file, page, png, tempDir } from '../support/site.ts';
import { article, copiedStories, laidOut } from '../support/stories.ts';

const UNDO = { kind: 'undo' };

/** A copy updated once, and again as far as /0 and /1, while the answer for /2 hangs. `cut` gets that run. */
async function midUpdate(cut) {
  const stories = await copiedStories(3);
  const { site, made, change, update } = stories;
  change((at) => article(`later${at}x`));
  await update();
  const second = made.files();
  change((at) => article(`third${at}x`));
  site.add({ '/2': () => new Promise(() => {}) });
  const run = made.start({ kind: 'update' });
  await expect.poll(() => made.query((store) => store.offers.unjudged().length), { timeout: 20_000 }).toBe(2);
  cut?.(made);
  run.stop();
  await run.done;
  site.add({ '/2': article('third2x') });
  return { ...stories, second };
}

test.each([UNDO, { kind: 'restore', run: 2 }])('$kind after a killed update takes back just that', async (job) => {
  const dir = join(tempDir(), 'killed');
  const { second } = await midUpdate((made) =>
    cpSync(made.dir, dir, { recursive: true, filter: (path) => !/(lock|owner|-shm)$/.test(path) }),
  );
  const run = (job) =>
    startRun({ dir, job, secrets: NO_SECRETS, scanThreads: 0, onProgress() {}, onSecrets() {} }).done;
  expect([(await run(job)).ending, filesOf(dir)]).toEqual(['ready', second]);
  await run(job === UNDO ? { kind: 'redo' } : UNDO);
  expect(Object.values(filesOf(dir)).filter((text) => text.includes('third'))).toHaveLength(2);
});

test('the rest of an update can be undone, though another run came between', async () => {
  const { site, made, text } = await midUpdate();
  await made.run({ kind: 'restore', run: 1, ids: [made.row(site.url('/0')).id] });
  expect((await made.run()).update.changed).toBe(1);
  await made.run(UNDO);
  expect([text('/0'), text('/2')]).toEqual([expect.stringContaining('story0x'), expect.stringContaining('later2x')]);
});

test('an undo that the disk cut short is finished by the next, which goes no further', async () => {
  const { site, made, update, text } = await copiedStories(1);
  for (const version of ['second', 'third']) {
    site.add({ '/0': article(version) });
    await update();
  }
  const makeRoom = alterFs('writeFileSync', (write, path, ...rest) => {
    if (String(path).includes('.sitefold/tmp')) throw systemError('ENOSPC', path);
    return write(path, ...rest);
  });
  await expect(made.run(UNDO)).rejects.toThrow('disk is full');
  makeRoom();
  expect((await verifyCopy(made.dir)).damaged).toHaveLength(1);
  await made.run(UNDO);
  expect(text('/0')).toContain('second');
});

test('an undo can be taken back when the run that it undid is forgotten', async () => {
  const { site, made, update, text } = await copiedStories(1);
  site.add({ '/0': article('second') });
  await update();
  await update();
  for (const job of [UNDO, { kind: 'forget', run: 3 }, { kind: 'redo' }]) await made.run(job);
  expect(text('/0')).toContain('second');
});

test('undoing an accept holds a version again, though a later update did not ask for it', async () => {
  const { site, made, update } = await copiedStories(2, { '/a.png': png(1) });
  site.add({ '/0': laidOut('Sold out', '<p>Sold out</p>') });
  await update();
  const { id, path } = made.row(site.url('/a.png'));
  truncateSync(join(made.dir, path), 0);
  site.add({ '/a.png': png(2) });
  for (const job of [{ kind: 'repair', damaged: [id] }, { kind: 'accept' }, UNDO]) await made.run(job);
  expect(made.outcome.held).toBe(1);
});

/** A copy in which the user has changed one file. */
async function edited(path, reply, edit) {
  const stories = await copiedStories(1, { [path]: reply });
  const { id, path: name } = stories.made.row(stories.site.url(path));
  const original = readFileSync(join(stories.made.dir, name), 'utf8');
  writeFileSync(join(stories.made.dir, name), edit(original));
  return { ...stories, id, original, mine: edit(original) };
}

test("restoring an edited page by name brings the site's, however often, and undo brings the edit", async () => {
  const { made, id, text, original, mine } = await edited('/p', page('P'), (text) => `${text}Mine`);
  for (const _ of [1, 2]) {
    await made.run({ kind: 'restore', run: 1, ids: [id] });
    expect(text('/p')).toBe(original);
  }
  await made.run(UNDO);
  expect(text('/p')).toBe(mine);
});

test('a page is restored by the name of its twin', async () => {
  const twins = (topic) => ({ '/a/': article(topic), '/a/index.html': article(topic) });
  const { site, made, before, update } = await copiedStories(1, twins('first'));
  site.add(twins('second'));
  await update();
  for (const path of Object.keys(twins())) {
    await made.run({ kind: 'restore', run: 1, ids: [made.row(site.url(path)).id] });
    expect(made.files()).toEqual(before);
    await made.run(UNDO);
  }
});

test('an edit in the last few bytes of a stylesheet is no damage', async () => {
  const styles = file('text/css', 'p { background: url(/a.png) }\na { color: yellow }');
  const { made, id, text, mine } = await edited('/a.css', styles, (text) => text.replace('yellow', 'red'));
  await made.run({ kind: 'repair', damaged: [id] });
  expect(text('/a.css')).toBe(mine);
});

test('undo brings back a shortened file that an update could not tell from a damaged one', async () => {
  const { site, made, update, text, mine } = await edited('/a.txt', file('text/plain', 'One, two'), () => 'Mine');
  site.add({ '/a.txt': file('text/plain', 'One, two, three') });
  await update();
  await made.run(UNDO);
  expect(text('/a.txt')).toBe(mine);
});

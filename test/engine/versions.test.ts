import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { versionsOf } from '../../main/engine/ledger/versions.ts';
import { verifyCopy } from '../../main/engine/verify/verify.ts';
import { CLI, filesIn } from '../support/cli.ts';
import { alterFs, systemError } from '../support/other-disks.ts';
import { file, links, page, png, redirect, status, tempDir } from '../support/site.ts';
import { article, copiedStories, laidOut } from '../support/stories.ts';

const UNDO = { kind: 'undo' };
const NOTES = 'Line one of the notes.\nLine two of the notes.\n';

test('undo steps back over each run that changed something, and redo forward again', async () => {
  const { site, made, before, update } = await copiedStories(2, { '/a.png': png(1) });
  const folders = [before];
  for (const version of [2, 3]) {
    site.add({ '/0': article(`version${version}x`), '/a.png': png(version) });
    await update();
    folders.push(made.files());
    await update();
  }
  await site.stop();
  await update();
  for (const [kind, at] of [
    ['undo', 1],
    ['undo', 0],
    ['redo', 1],
    ['undo', 0],
    ['redo', 1],
    ['redo', 2],
  ]) {
    await made.run({ kind });
    expect(made.files(), `${kind} to ${at}`).toEqual(folders[at]);
  }
  await expect(made.run({ kind: 'redo' })).rejects.toThrow('nothing to redo');
});

test("undo takes back the update's rules, and spares what came after it", async () => {
  const { site, made, update, text } = await copiedStories(1, { '/p?s=1': page('P'), '/p?s=2': page('P') });
  site.add({ '/0': article('second'), '/later': page('Later') });
  await update({}, { stripQuery: ['s'] });
  await made.run({ kind: 'errand' }, { timeout: 7 }, { actions: [{ kind: 'fetch', url: site.url('/later') }] });
  await made.run(UNDO);
  expect(made.settings()).toMatchObject({ stripQuery: [], timeout: 7 });
  expect([text('/0'), text('/later'), made.outcome.counts.duplicates]).toEqual([
    expect.stringContaining('story0x'),
    expect.stringContaining('Later'),
    0,
  ]);
  await made.run({ kind: 'redo' });
  expect([made.settings().stripQuery, made.outcome.counts.duplicates]).toEqual([['s'], 1]);
});

test('undo on a full disk says so, and works once there is room', async () => {
  const { site, made, before, update } = await copiedStories(1);
  site.add({ '/0': article('second') });
  await update();
  const makeRoom = alterFs('writeFileSync', (write, path, ...rest) => {
    if (String(path).includes('/tmp/') && String(path).includes('.sitefold/tmp')) throw systemError('ENOSPC', path);
    return write(path, ...rest);
  });
  await expect(made.run(UNDO)).rejects.toThrow(/disk is full.*resume/);
  makeRoom();
  await made.run({ kind: 'apply' });
  expect(made.files()).toEqual(before);
});

test('only forgetting deletes, and it leaves the run it is given restorable', async () => {
  const { site, made, update } = await copiedStories(0, { '/a.png': png('picture-1') });
  for (const version of [2, 3]) {
    site.add({ '/a.png': png(`picture-${version}`) });
    await update();
  }
  const held = () =>
    [1, 2, 3].filter((at) => filesIn(made.dir).some((path) => readFileSync(path).includes(`picture-${at}`)));
  expect([held(), made.query((store) => store.history.forgettable(2))]).toMatchObject([
    [1, 2, 3],
    { runs: 1, versions: 1 },
  ]);
  await made.run({ kind: 'forget', run: 2 });
  expect(held()).toEqual([2, 3]);
  await made.run(UNDO);
  expect(made.text(site.url('/a.png'))).toContain('picture-2');
  await expect(made.run(UNDO)).rejects.toThrow('nothing to undo');
});

describe.each([
  ['a page', '/0', (version) => article(`story${version}x`)],
  ['a plain file', '/notes.txt', (version) => file('text/plain', version ? `${NOTES}Version ${version}` : NOTES)],
])('%s', (_, path, reply) => {
  async function copied() {
    const stories = await copiedStories(1, { '/notes.txt': file('text/plain', NOTES) });
    return { ...stories, place: join(stories.made.dir, stories.made.row(stories.site.url(path)).path) };
  }

  test.each([
    ['added to', (text) => `${text}My note`],
    ['shortened', (text) => text.replace(/Line one|harbour story0x0/, 'Mine')],
    ['changed in place', (text) => text.replace(/Line|harb/, 'Mine')],
  ])('that the user has %s survives updates, repairs and undos, until the site’s is taken', async (_, edit) => {
    const { site, made, update, text, place, listed } = await copied();
    const edited = edit(readFileSync(place, 'utf8'));
    writeFileSync(place, edited);
    await update();
    await made.run({ kind: 'repair', damaged: (await verifyCopy(made.dir)).damaged });
    expect(await verifyCopy(made.dir)).toMatchObject({ gaps: [], edited: [{ count: 1 }] });
    site.add({ [path]: reply(2) });
    await update({ force: true });
    expect([text(path), listed()]).toEqual([edited, { [path]: 'edited' }]);
    await expect(made.run({ kind: 'accept' })).rejects.toThrow('No new version');

    await made.run({ kind: 'accept', ids: [made.row(site.url(path)).id] });
    expect(text(path)).toMatch(/story2x|Version 2/);
    await made.run(UNDO);
    expect(text(path)).toBe(edited);
  });

  test('that is cut short is repaired', async () => {
    const { made, before, update, place } = await copied();
    truncateSync(place, 30);
    await update();
    expect(made.files()).toEqual(before);
  });
});

test('a repair that finds other bytes says so', async () => {
  const { site, made, listed } = await copiedStories(0, { '/a.png': png(1) });
  const { id, path } = made.row(site.url('/a.png'));
  truncateSync(join(made.dir, path), 0);
  site.add({ '/a.png': png(2) });
  expect((await made.run({ kind: 'repair', damaged: [id] })).update.changed).toBe(1);
  expect([listed(), made.query((store) => versionsOf(store, id)).map(({ state }) => state)]).toEqual([
    { '/a.png': 'changed' },
    ['lost', 'shown'],
  ]);
});

test("the user's own index.html is left alone", async () => {
  const { made, update } = await copiedStories(1);
  appendFileSync(join(made.dir, 'index.html'), 'Mine');
  await update();
  expect([made.files()['index.html'], (await verifyCopy(made.dir)).gaps]).toEqual([expect.stringMatching(/Mine$/), []]);
});

const HISTORIES = Number(process.env.SITEFOLD_HISTORIES ?? 8);
const PATHS = ['/0', '/1', '/2', '/a.png', '/b.png', '/d/', '/d/index.html', '/p?s=1', '/p?s=2'];
/** Each path has three versions. Pictures share theirs, as do twins and queries. */
const version = (path, at) =>
  path.endsWith('.png') ? png(`${at}`) : article(`t${path[1]}v${at}`, undefined, links(`/new${at}`));
const REPLIES = {
  version,
  otherType: (path, at) => version(path.endsWith('.png') ? '/x' : '/x.png', at),
  notice: (path) => (path.endsWith('.png') ? png('none') : laidOut('Oops', '<p>Oops</p>')),
  gone: () => status(404),
  error: () => status(500),
  moved: (path) => redirect(path.endsWith('.png') ? '/a.png' : '/new1'),
};
/** The folder, but for which of two rivals has the plain name: that goes to whichever was there. */
function folderOf({ site, made }) {
  const unnamed = (text) => text?.replace(/d\/index[\w-]*\.html/g, 'rival');
  const files = Object.entries(made.files()).map(([path, text]) => `${unnamed(path)} ${unnamed(text)}`);
  return [...files.sort(), ...PATHS.map((path) => unnamed(made.text(site.url(path))))];
}
const step = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.record({
      kind: fc.constant('update'),
      rules: fc.constantFrom({}, {}, {}, { stripQuery: ['s'] }, { stripQuery: [] }),
      changes: fc.array(
        fc.tuple(fc.constantFrom(...PATHS), fc.constantFrom('version', ...Object.keys(REPLIES)), fc.nat(2)),
        { minLength: 1, maxLength: 4 },
      ),
    }),
  },
  {
    weight: 4,
    arbitrary: fc.record({
      kind: fc.constantFrom('undo', 'redo', 'prune', 'accept', 'restore', 'forget'),
      pick: fc.nat(9),
    }),
  },
  {
    weight: 1,
    arbitrary: fc.record({
      kind: fc.constant('kill'),
      after: fc.nat(120),
      changes: fc.constant(PATHS.map((path, at) => [path, 'version', at + 3])),
    }),
  },
);

test('whatever happens, every run and every version can be restored byte for byte', {
  timeout: 15_000 * HISTORIES,
}, async () => {
  const property = fc.asyncProperty(
    fc.array(step, { minLength: 8, maxLength: 12 }),
    fc.boolean(),
    async (steps, isEdited) => {
      const { site, made } = await copiedStories(
        3,
        Object.fromEntries(PATHS.slice(3).map((path) => [path, version(path, 0)])),
      );
      site.add({ '/new0': page('New 0'), '/new1': page('New 1'), '/new2': page('New 2') });
      if (isEdited) appendFileSync(join(made.dir, made.row(site.url('/2')).path), 'Mine');
      const folders = new Map([[1, { files: folderOf({ site, made }), stripQuery: [] }]]);
      const served = new Set(PATHS.map((path) => made.text(site.url(path))));
      for (const { kind, changes = [], pick, after, rules } of steps) {
        for (const [path, how, at] of changes) {
          // If it went, applying the rule again would choose the other to stand for both.
          const reply = REPLIES[path === '/p?s=1' ? 'version' : how](path, at);
          site.add({ [path]: reply });
          served.add(reply.body.toString());
        }
        if (kind === 'kill') {
          const child = spawn(process.execPath, [CLI, 'update', made.dir], {
            stdio: 'ignore',
            env: { SITEFOLD_HOME: tempDir() },
          });
          site.add({ '/robots.txt': () => setTimeout(() => child.kill('SIGKILL'), after) && status(404) });
          await once(child, 'close');
        }
        const runs = [...folders.keys()];
        const run = runs[pick % runs.length];
        const job = { kind: kind === 'kill' ? 'copy' : kind, run };
        await made.run(job, rules).catch((error) => expect(error.code).toBe('nothing-to-do'));
        if (kind === 'forget') for (const older of runs.filter((each) => each < run)) folders.delete(older);
        folders.set(
          made.query((store) => store.history.last().id),
          { files: folderOf({ site, made }), stripQuery: made.settings().stripQuery },
        );
      }
      await site.stop();
      for (const [run, { files, stripQuery }] of folders) {
        await made.run({ kind: 'restore', run }, { stripQuery });
        expect(folderOf({ site, made }), `run ${run}`).toEqual(files);
      }
      for (const path of PATHS.filter((each) => each.endsWith('.png'))) {
        const versions = made.query((store) => versionsOf(store, made.row(site.url(path)).id));
        for (const { id } of versions.filter(({ type }) => type === 'image/png')) {
          await made.run({ kind: 'restore', version: id });
          expect([made.row(site.url(path)).capture, served.has(made.text(site.url(path)))]).toEqual([id, true]);
        }
      }
      expect((await verifyCopy(made.dir)).damaged).toEqual([]);
    },
  );
  await fc.assert(property, { seed: 15, numRuns: HISTORIES, endOnFailure: true });
});

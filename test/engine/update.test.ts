import { rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { copy } from '../support/copy.ts';
import { file, links, page, png, redirect, serve, status } from '../support/site.ts';

const UPDATE = { kind: 'update' };
const TOPICS = ['apples', 'bridges', 'comets', 'dunes', 'engines', 'ferns', 'glaciers', 'harbours'];
const FORM = page('Sign in', '<form method="post"><input name="user"><input type="password" name="secret"></form>');

async function copiedSite() {
  const site = await serve({
    '/': page('Start', `${links(...TOPICS.map((topic) => `/${topic}`), '/paper', '/was-moved')}<img src="/a.png">`),
    ...Object.fromEntries(TOPICS.map((topic) => [`/${topic}`, page(`All about ${topic}`, links('/'))])),
    '/paper': file('application/pdf', '%PDF-1.4\nfirst\n%%EOF\n'),
    '/was-moved': redirect('/apples'),
    '/a.png': png('first'),
  });
  const made = await copy(site, { retries: 0 });
  site.log.length = 0;
  return { site, made, before: made.files() };
}

test('an unchanged site is neither downloaded nor written again', async () => {
  const { site, made, before } = await copiedSite();
  const inodes = () => Object.keys(before).map((path) => statSync(join(made.dir, path)).ino);
  const written = inodes();
  expect(await made.run(UPDATE)).toMatchObject({ ending: 'ready', update: { new: 0, changed: 0, gone: 0, kept: 0 } });
  expect(site.log.filter((entry) => entry.status === 200)).toEqual([]);
  expect(inodes()).toEqual(written);
});

test('an update brings what is new, keeps what is gone, and can be undone', async () => {
  const { site, made, before } = await copiedSite();
  site.add({
    '/apples': page('Apples again', links('/pears')),
    '/pears': page('Pears'),
    '/a.png': png('second'),
    '/comets': status(404),
  });
  expect((await made.run(UPDATE)).update).toMatchObject({ new: 1, changed: 2, gone: 1 });
  expect(made.text(site.url('/a.png'))).toContain('second');
  expect(made.row(site.url('/comets'))).toMatchObject({ state: 'saved', gone: 1 });
  expect(made.text(site.url())).toContain('href="comets/index.html"');

  await site.stop();
  expect((await made.run({ kind: 'undo' })).ending).toBe('ready');
  expect(made.files()).toEqual(before);
  expect(made.row(site.url('/comets')).gone).toBe(0);
  await expect(made.run({ kind: 'undo' })).rejects.toThrow('nothing to undo');
});

test("a file of the user's own in the copy outlives an update and its undoing", async () => {
  const { site, made } = await copiedSite();
  const own = `${site.folder}/notes.html`;
  writeFileSync(join(made.dir, own), 'My notes');
  site.add({ '/apples': page('Apples', links('/notes.html')), '/notes.html': page('Their notes') });
  await made.run(UPDATE);
  expect([made.files()[own], made.text(site.url('/notes.html'))]).toEqual([
    'My notes',
    expect.stringContaining('Their notes'),
  ]);
  await made.run({ kind: 'undo' });
  expect(made.files()[own]).toBe('My notes');
});

test('pruning removes only what is gone, and makes its links live', async () => {
  const { site, made, before } = await copiedSite();
  site.add({ '/comets': status(410), '/dunes': status(500) });
  await made.run(UPDATE);
  await made.run({ kind: 'prune' });
  expect(Object.keys(before).filter((path) => !(path in made.files()))).toEqual([`${site.folder}/comets/index.html`]);
  expect(made.text(site.url())).toContain(`href="${site.url('/comets')}"`);
});

const cutShort = (_, response) => {
  response
    .writeHead(200, { 'content-type': 'text/html', 'content-length': 5000 })
    .write('<!doctype html><p>Half', () => response.destroy());
};

test.each([
  ['an error', '/comets', status(500)],
  ['a refusal', '/comets', status(403)],
  ['a cut body', '/comets', cutShort],
  ['an empty body', '/comets', file('text/html', '')],
  ['a sign-in form', '/comets', FORM],
  ['a redirect to a sign-in', '/comets', redirect('/login')],
  ['a redirect to a form under another name', '/comets', redirect('/members')],
  ['a redirect to the home page', '/comets', redirect('/')],
  ['a page for a picture', '/a.png', page('Oops')],
  ['a page for a PDF with no extension', '/paper', page('Oops')],
  ['an error for a redirect', '/was-moved', status(500)],
  ['a redirect that now ends nowhere', '/was-moved', redirect('/nowhere')],
])('a good file is not replaced by %s', async (_, path, reply) => {
  const { site, made, before } = await copiedSite();
  site.add({ [path]: reply, '/login': FORM, '/members': FORM });
  await made.run(UPDATE);
  expect(made.files()).toEqual(before);
});

test('a page that has really moved hands over to its new address', async () => {
  const { site, made, before } = await copiedSite();
  site.add({ '/comets': redirect('/sky/comets'), '/sky/comets': page('All about comets', '<p>More.</p>') });
  await made.run(UPDATE);
  expect(made.text(site.url())).toContain('href="sky/comets/index.html"');
  await made.run({ kind: 'undo' });
  expect(made.files()).toEqual(before);
});

test('when the site turns into one page the update fails with nothing changed, unless forced', async () => {
  const { site, made, before } = await copiedSite();
  site.replace({
    '/robots.txt': status(404),
    '*': ({ path }) => page('This domain is for sale', `<p>You asked for ${path}</p>`),
  });
  expect(await made.run(UPDATE)).toMatchObject({ failure: { reason: 'same-page' }, held: expect.any(Number) });
  expect(made.files()).toEqual(before);
  expect((await made.run({ kind: 'update', force: true })).update.changed).toBeGreaterThanOrEqual(TOPICS.length);
});

test('a start address that now leads to another site does not open a crawl of it', async () => {
  const { site, made, before } = await copiedSite();
  const parked = await serve({ '*': page('Parked', links('/offers')) });
  site.add({ '/': redirect(parked.url()) });
  expect((await made.run(UPDATE)).failure).toMatchObject({ reason: 'redirects-for-now' });
  expect([made.files(), parked.log]).toEqual([before, []]);
});

test('an update brings back files that were deleted from the folder', async () => {
  const { site, made, before } = await copiedSite();
  for (const path of ['a.png', 'comets/index.html']) rmSync(join(made.dir, site.folder, path));
  expect((await made.run(UPDATE)).update).toMatchObject({ changed: 0 });
  expect(made.files()).toEqual(before);
});

test('undoing after a change of rules restores the old content under the new names', async () => {
  const routes = (version) => ({
    '/': page('Start', links('/p?s=1', '/p?s=2', '/i.png?s=1')),
    '/p': page(`Version ${version}`),
    '/i.png': png(version),
  });
  const site = await serve(routes('one'));
  const [made, expected] = [await copy(site), await copy(site, { stripQuery: ['s'] })];
  site.add(routes('two'));
  await made.run(UPDATE);
  expect(made.text(site.url('/p?s=2'))).toContain('Version two');
  await made.run({ kind: 'apply' }, { stripQuery: ['s'] });
  await made.run({ kind: 'undo' });
  expect(made.files()).toEqual(expected.files());
});

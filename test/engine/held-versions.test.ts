import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, test } from 'vitest';
import { pageDiff } from '../../main/engine/ledger/diff.ts';
import { file, links, page, png, redirect, status } from '../support/site.ts';
import { article, copiedStories, laidOut, prose } from '../support/stories.ts';

const html = (body) => file('text/html', body);
const PDF = file('application/pdf', '%PDF-1.4\n%%EOF\n');
const STYLES = file('text/css', 'a { color: red }\n'.repeat(10));

/** Copies each case's first reply, and updates to its second. */
async function updated(cases, job) {
  const column = (at) => Object.fromEntries(Object.entries(cases).map(([name, each]) => [`/${name}`, each[at]]));
  const stories = await copiedStories(2, column(0));
  stories.site.add(column(1));
  await stories.update(job);
  return { ...stories, expected: column(2) };
}

test('what stands in for a file with status 200 is held back, in any language, and can be taken', async () => {
  const { made, before, listed, expected, text } = await updated({
    german: [article('a'), laidOut('Fehler', '<h1>Fehler beim Aufbau einer Datenbankverbindung</h1>'), 'lost-text'],
    japanese: [article('b'), laidOut('On b', '<h1>お探しのページは見つかりませんでした</h1>'), 'lost-text'],
    teaser: [article('c'), laidOut('On c', `<h1>On c</h1>${prose('c', 1)}<p>Abonnez-vous.</p>`), 'lost-text'],
    tickets: [article('d'), laidOut('On d', '<p>Tickets are no longer available.</p>'), 'lost-text'],
    stranger: [article('e'), page('Welcome to nginx!', prose('server')), 'other-site'],
    gate: [article('f'), article('members', 'On f', '<input type="password">'), 'lost-text'],
    stump: [article('g'), html(article('g').body.slice(0, -200)), 'cut-short'],
    home: [article('h'), article('start', 'Start', links('/0', '/1')), 'changed'],
    plain: [article('i'), file('text/plain', 'Try later'), 'lost-text'],
    picture: [article('j'), png(), 'other-kind'],
    'a.css': [STYLES, file('text/css', 'Nicht gefunden'), 'lost-text'],
  });
  expect(listed()).toEqual(expected);
  expect(made.outcome).toMatchObject({ held: 10, failure: undefined });
  expect(Object.keys(before).filter((path) => made.files()[path] !== before[path])).toHaveLength(1);
  const held = made.files();

  await made.run({ kind: 'accept' });
  expect([made.outcome.held, text('/tickets')]).toEqual([0, expect.stringContaining('no longer available')]);
  await made.run({ kind: 'undo' });
  expect([made.outcome.held, made.files()]).toEqual([10, held]);
});

test('a page that was rewritten or redesigned is taken, whatever its title', async () => {
  const { listed, expected } = await updated({
    rewritten: [article('a'), article('anew'), 'changed'],
    forbidden: [article('b'), article('banned', 'Forbidden'), 'changed'],
    redesigned: [article('c'), page('A new look', prose('c')), 'changed'],
    box: [article('d'), article('d', 'On d', '<p>Members</p><input type="password">'), 'changed'],
    'a.js': [file('text/javascript', 'go()'), file('text/javascript', 'alert("Not found")'), 'changed'],
    'a.png': [png(1), png(2), 'changed'],
  });
  expect(listed()).toEqual(expected);
});

test('a forced update holds nothing back', async () => {
  const cases = { closed: [article('a'), page('Closed'), 'changed'], kind: [PDF, png(), 'changed'] };
  const { listed, expected } = await updated(cases, { force: true });
  expect(listed()).toEqual(expected);
});

test.each([
  ['one long notice', () => article('notice', 'Notice')],
  ['a parked page whose adverts vary', (at) => article(`advert${at}x`, 'thornby.test')],
  ['a redirect to a notice with the same title', () => redirect('/notice')],
])('pages are kept when they turn into %s', async (_, reply) => {
  const { site, made, before, change, update } = await copiedStories(4);
  site.add({ '/notice': laidOut('On story0x', '<h1>Seite nicht gefunden</h1>') });
  change(reply);
  expect(await update()).toMatchObject({ held: 4, update: { kept: 4, gone: 0 } });
  expect(made.files()).toMatchObject(before);
});

test('pictures are kept when they turn into one placeholder, and let go of when they are back', async () => {
  const pictures = (reply) => Object.fromEntries([1, 2, 3].map((at) => [`/${at}.png`, reply(at)]));
  const { site, made, before, update } = await copiedStories(0, pictures(png));
  site.add(pictures(() => png('none')));
  expect([(await update()).held, (await update()).held, made.files()]).toEqual([3, 3, before]);
  site.add(pictures(png));
  expect(await update()).toMatchObject({ held: 0, update: { kept: 0, changed: 0 } });
});

test('a new first page with nothing else behind it is no update of the site', async () => {
  const { site, made, before, update } = await copiedStories(5);
  site.replace({ '/': article('other', 'Welcome') });
  for (const _ of [1, 2]) expect((await update()).failure).toMatchObject({ reason: 'not-found' });
  await expect(made.run({ kind: 'prune' })).rejects.toThrow('5 of 6 pages are gone');
  expect(made.files()).toEqual(before);
});

test('tokens, times and a new line in every sidebar are no changes, and the list has the largest first', async () => {
  let served = 0;
  const stamped =
    (at, sidebar = '', more = '') =>
    () =>
      laidOut(
        `On ${at}`,
        `${prose(`story${at}x`)}${more}<input type="hidden" name="csrf" value="a81f${served}c07d29e4b"><p>Made at 10:${10 + served++}</p>`,
        sidebar,
      );
  const { change, update, listed } = await copiedStories(6);
  change((at) => stamped(at));
  await update();
  await update();
  expect(listed()).toEqual({});
  change((at) => stamped(at, '<p>New: the summer fair</p>', ['', '<p>A word.</p>', prose('more', 1)][at]));
  await update();
  expect(Object.keys(listed())).toEqual(['/2', '/1']);
});

test('a trail of visited pages is no change, while a new price on every page is', async () => {
  const trail = (...numbers) => `<p>Spur: ${numbers.map((at) => `<a href="/${at}">Seite ${at}</a>`).join(' • ')}</p>`;
  const { change, update, listed } = await copiedStories(4);
  const updateTo = (visited, price) => {
    change((at) => article(`story${at}x`, undefined, `${trail(visited, at)}<p>Preis: ${price + at}</p>`));
    return update();
  };
  await updateTo(0, 10);
  await updateTo(1, 10);
  expect(listed()).toEqual({});
  expect((await updateTo(2, 20)).update.changed).toBe(4);
});

test('one edit to a page with several addresses is listed once', async () => {
  const { site, update, text } = await copiedStories(2, { '/list': article('list'), '/list?tab=a': article('list') });
  site.add({
    '/list': article('list', undefined, '<p>More</p>'),
    '/list?tab=a': article('list', undefined, '<p>More</p>'),
  });
  expect([(await update()).update.changed, text('/list?tab=a')]).toEqual([1, expect.stringContaining('More')]);
});

test('an update that finds only new tokens stores nothing', async () => {
  let served = 0;
  const { made, update } = await copiedStories(0, {
    '/form': () => article('form', 'Form', `<input type="hidden" name="csrf" value="a81f${served++}c07d29e4b">`),
  });
  await update();
  expect(made.query((store) => store.history.summaries())[1]).toMatchObject({ versions: 0, altered: 0 });
});

test.each([
  ['redirects', status(301, { location: '/new' })],
  ['is gone', status(404)],
])('a page that changed, and whose old address %s, is one row with its diff', async (_, reply) => {
  const { site, made, update, listed } = await copiedStories(3);
  site.add({
    '/0': reply,
    '/new': article('story0x', 'Renamed', '<p>An addition.</p>'),
    '/1': article('story1x', 'On story1x', '<a href="/new"></a>'),
  });
  await update();
  expect(listed()).toEqual({ '/new': 'moved' });
  const parts = made.query((store) => pageDiff(store, made.row(site.url('/new')).id));
  expect(parts).toContainEqual({ kind: 'added', text: 'An addition.' });
});

test('a notice stays held when the other pages have come back', async () => {
  const { site, change, update } = await copiedStories(3);
  change(() => article('notice', 'Notice'));
  await update();
  site.add({ '/1': article('story1x'), '/2': article('story2x') });
  expect((await update()).held).toBe(1);
});

test('a lost page does not become the first page, though that has changed too', async () => {
  const { site, update, listed } = await copiedStories(2);
  const home = article('start', 'Start', `<p>News</p>${links('/0', '/1')}`);
  site.add({ '/': home, '/0': home });
  await update();
  expect(listed()).toEqual({ '/': 'changed', '/0': 'same-page' });
});

test('a front page at two addresses is taken when all its news is new', async () => {
  const fronts = (topic) =>
    Object.fromEntries(
      ['/news', '/latest'].map((path) => [path, article(topic, 'News', `<a href="${path}#top"></a>`)]),
    );
  const { site, update } = await copiedStories(5, fronts('monday'));
  site.add(fronts('tuesday'));
  expect(await update()).toMatchObject({ held: 0, update: { changed: 2 } });
});

test('a site whose pages expire stays healthy, however many have gone', async () => {
  const { site, made, update } = await copiedStories(0);
  for (let week = 0; week < 8; week++) {
    const paths = [1, 2, 3].map((at) => `/advert${week}x${at}`);
    site.replace({
      '/': article(`week${week}x`, 'Adverts', links(...paths)),
      ...Object.fromEntries(paths.map((path) => [path, article(path.slice(1))])),
    });
    expect(await update(), `week ${week}`).toMatchObject({ held: 0, failure: undefined, update: { changed: 1 } });
  }
  expect((await made.run({ kind: 'prune' })).counts.pages).toBe(4);
});

test('new pictures do not make three lost pages the whole site', async () => {
  const { site, update } = await copiedStories(9);
  const pictures = Array.from({ length: 9 }, (_, at) => `/${at}.png`);
  site.add({
    ...Object.fromEntries([
      ...pictures.map((path) => [path, png(path)]),
      ...[0, 1, 2].map((at) => [`/${at}`, status(404)]),
    ]),
    '/8': article('story8x', undefined, links(...pictures)),
  });
  expect(await update()).toMatchObject({ failure: undefined, update: { gone: 3, new: 9 } });
});

test('a text that many pages have is news when it changes on one', async () => {
  const product = (at, stock = 'In stock', hour = 10 + at) =>
    article(`story${at}x`, undefined, `<p>${stock}</p><p>Pick up at ${hour}:30</p>`);
  const { site, change, update, listed } = await copiedStories(9);
  change((at) => product(at));
  await update();
  site.add({ '/0': product(0, ''), '/1': product(1, undefined, 20) });
  await update();
  expect(listed()).toEqual({ '/0': 'changed', '/1': 'changed' });
});

test('on a small site, a story that the front page quotes still has text to lose', async () => {
  const { site, update, listed } = await copiedStories(3);
  const front = article('start', 'Start', prose('story0x') + links('/0', '/1', '/2'));
  site.add({ '/': front });
  await update();
  site.add({ '/0': laidOut('On story0x', '<h1>On story0x</h1><p>Abonnez-vous.</p>') });
  await update();
  expect(listed()).toEqual({ '/0': 'lost-text' });
});

test('a gallery is about its pictures', async () => {
  const gallery = (title, names) =>
    laidOut(title, `<h1>${title}</h1>${[...names].map((name) => `<img src="/${name}.png">`).join('')}`);
  const { site, update, listed } = await copiedStories(4, {
    '/may': gallery('May', 'abcd'),
    '/june': gallery('June', 'efgh'),
  });
  site.add({ '/may': gallery('May', 'abef'), '/june': laidOut('June', '<h1>June</h1><p>Wartungsarbeiten</p>') });
  await update();
  expect(listed()).toEqual({ '/may': 'changed', '/june': 'lost-text' });
});

test('equal pictures of format 1, which have a body each, may change together', async () => {
  const { site, made, update } = await copiedStories(0, { '/a.png': png(1), '/b.png': png(1) });
  {
    using db = new DatabaseSync(join(made.dir, '.sitefold/store.db'));
    db.exec(`INSERT INTO bodies (size, checksum) SELECT size, checksum FROM bodies WHERE coding IS NULL;
      UPDATE captures SET body = last_insert_rowid() WHERE address = ${made.row(site.url('/b.png')).id}`);
  }
  site.add({ '/a.png': png(2), '/b.png': png(2) });
  expect(await update()).toMatchObject({ held: 0, update: { changed: 2 } });
});

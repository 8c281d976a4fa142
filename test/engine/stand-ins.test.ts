import { expect, test } from 'vitest';
import { copy } from '../support/copy.ts';
import { file, links, page, png, serve } from '../support/site.ts';

const MENU = '<nav>Home · Stories · Log in</nav>';
const article = (topic, title = `On ${topic}`) =>
  page(title, `${MENU}<p>${`Much is known of ${topic}. `.repeat(20)}</p>`);
const html = (body) => file('text/html', body);
const PDF = file('application/pdf', '%PDF-1.4\n%%EOF\n');
const WHOLE = '<!doctype html><html><title>Long</title><p>A text that goes on to its end.</p></html>';

/** Copies each case's first reply, updates to its second, and gives what the update did with each. */
async function outcomes(cases, job = {}) {
  const names = Object.keys(cases);
  const routes = (at) => Object.fromEntries(names.map((name) => [`/${name}`, cases[name][at]]));
  const site = await serve({ '/': page('Start', links(...names)), ...routes(0) });
  const made = await copy(site, { retries: 0, render: 'never' });
  const before = made.files();
  site.add(routes(1));
  await made.run({ kind: 'update', ...job });
  const changeOf = (name) => made.query((store) => store.changes.of(made.row(site.url(`/${name}`)).id));
  const results = names.map((name) => [name, changeOf(name).reason ?? changeOf(name).kind]);
  return { results: Object.fromEntries(results), before, after: made.files() };
}

const expected = (cases) => Object.fromEntries(Object.entries(cases).map(([name, each]) => [name, each[2]]));

test('what stands in for a file with status 200 does not replace it', async () => {
  const cases = {
    plain: [article('a'), file('text/plain', 'Try later'), 'text-instead'],
    picture: [article('b'), png(), 'other-kind'],
    database: [article('c'), page('Database Error', 'Error establishing a database connection'), 'error-page'],
    php: [article('d'), html('<br /><b>Fatal error</b>: Uncaught Exception in <b>/x.php</b> on line 3'), 'error-page'],
    themed: [article('e'), article('other stories', 'Page not found | Our site'), 'error-page'],
    forwarding: [article('f'), html('<meta http-equiv="refresh" content="0;url=https://sso.invalid/">'), 'error-page'],
    email: [article('g'), page('Sign in', `${MENU}<form><input type="email"></form>`), 'sign-in'],
    locked: [article('h'), page('On h', `<p>${'Vain jäsenille. '.repeat(14)}<input type="password">`), 'sign-in'],
    challenge: [article('i'), html('<title>Oh</title><script id="anubis_challenge"></script>Wait'), 'bot-challenge'],
    stump: [
      html(WHOLE),
      (_, { socket }) => void socket.end(`HTTP/1.0 200 OK\r\ncontent-type: text/html\r\n\r\n${WHOLE.slice(0, 60)}`),
      'cut-short',
    ],
    paper: [PDF, file('application/json', '{"ok":false}'), 'text-instead'],
    'a.css': [file('text/css', 'a { color: red }'), file('text/plain', 'Not Found'), 'error-page'],
    'a.js': [file('text/javascript', 'go()'), file('application/json', '{"message":"Forbidden"}'), 'error-page'],
  };
  const { results, before, after } = await outcomes(cases);
  expect(results).toEqual(expected(cases));
  expect(after).toEqual(before);
});

test('real changes that resemble errors are taken', async () => {
  const cases = {
    shorter: [article('a'), page('On a', `${MENU}<p>See the new edition.</p>`), 'changed'],
    about: [article('b'), article('crashes', 'Fixing a fatal error'), 'changed'],
    reference: [article('c', '404 Not Found'), article('statuses', '404 Not Found'), 'changed'],
    box: [article('d'), html(`${article('d').body}<form><input type="password"></form>`), 'changed'],
    gallery: [page('Photo'), html('<title>Photo</title><img src="data:,">'), 'changed'],
    'a.js': [file('text/javascript', 'go()'), file('text/javascript', 'alert("Not found")'), 'changed'],
    'a.json': [file('application/json', '[1]'), file('application/json', '{"error":null,"n":2}'), 'changed'],
  };
  expect((await outcomes(cases)).results).toEqual(expected(cases));
});

test('a forced update takes them', async () => {
  const cases = { closed: [article('a'), page('Down for maintenance'), 'changed'], kind: [PDF, png(), 'changed'] };
  expect((await outcomes(cases, { force: true })).results).toEqual(expected(cases));
});

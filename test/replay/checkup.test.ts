import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { openInstalledBrowser } from '../../main/engine/render/chrome.ts';
import { proverWith } from '../../main/engine/replay/prove-copy.ts';
import { verifyCopy } from '../../main/engine/verify/verify.ts';
import { js, json, startRenderer } from '../render/support.ts';
import { copy } from '../support/copy.ts';
import { file, links, page, png, serve, tempDir } from '../support/site.ts';
import { fileOf, open } from './support.ts';

const withBrowser = { openBrowser: openInstalledBrowser };
const WORDS = '<p>Some words of its own, so that this page is no empty shell.</p>';

test('what pages load and reveal is recorded and works offline, and nothing is sent that may act', async () => {
  const numbers = Array.from({ length: 11 }, (_, n) => n);
  const posted = [];
  const site = await serve({
    '/': page(
      'Home',
      `<div>${links(...numbers.map((n) => `/item/${n}`))}</div><main><ul><li>Eins<li>Zwei</ul><button id="more">Mehr</button></main>
       <nav><button id="tab" role="tab">Stimmen</button> <button id="vote">Gut</button> <button id="send">Los</button></nav>
       <div style="position:fixed;bottom:0"><button id="agree">Ja</button></div><script src="/home.js"></script>`,
    ),
    '/home.js': js(`const get = (...parts) => fetch(parts.join('/')).then((reply) => reply.text());
      const post = (query) => fetch(['', 'gql'].join('/'), { method: 'POST', body: JSON.stringify({ query }) });
      let batch = 1;
      more.onclick = async () => {
        document.querySelector('ul').insertAdjacentHTML('beforeend', await get('', 'rest?page=' + ++batch));
        if (batch === 3) more.remove();
      };
      tab.onclick = async () => tab.after(await (await post('{ reviews }')).text());
      vote.onclick = () => get('', 'stimme?id=3');
      send.onclick = () => [post('mutation { wipe }'), navigator.sendBeacon(['', 'beacon'].join('/')), location.assign(['', 'kauf'].join('/'))];
      agree.onclick = () => document.head.append(Object.assign(document.createElement('script'), { src: ['', 'tracker.js'].join('/').replace('k', 'c') }));`),
    '/rest': ({ query }) => file('text/html', `<li><a href="/extra/${query.get('page')}">Extra</a>`),
    '/extra/2': page('Two'),
    '/extra/3': page('Three'),
    '/gql': async (_, { req }) => {
      posted.push(await text(req));
      return json('Five stars');
    },
    '/table.js': js(`const xhr = new XMLHttpRequest();
      xhr.open('GET', location.pathname.replace('item', 'rows'));
      xhr.onload = () => document.querySelector('td').append(xhr.responseText);
      xhr.send();`),
    ...Object.fromEntries(
      numbers.map((n) => [
        `/item/${n}`,
        page(`Item ${n}`, `${WORDS}<table><td></table><script src="/table.js"></script>`),
      ]),
    ),
    ...Object.fromEntries(numbers.map((n) => [`/rows/${n}`, json(`Row ${n}`)])),
  });
  const made = await copy(site, {}, withBrowser);
  await site.stop();
  expect(made.outcome.ending).toBe('ready');
  expect(posted).toEqual(['{"query":"{ reviews }"}']);
  expect(site.log.filter(({ path }) => /stimme|beacon|kauf|traccer/.test(path))).toEqual([]);
  expect(numbers.map((n) => site.requests(`/rows/${n}`).length)).toEqual(numbers.map(() => 1));

  const tab = await open(fileOf(made, site.url('/item/9')));
  await tab.getByText('Row 9').waitFor();
  await tab.goto(fileOf(made, site.url()));
  await tab.click('#tab');
  await tab.getByText('Five stars').waitFor();
  await tab.click('#more');
  await tab.getByText('Extra').waitFor();
  await tab.click('#more');
  await tab.getByText('Extra').nth(1).click();
  await tab.getByRole('heading', { name: 'Three' }).waitFor();
});

test('a page that its scripts destroy is saved without them, and one that stays wrong is a gap with both pictures', async () => {
  // No rewriting sees into text that is evaluated.
  const isOffline = 'eval("loc" + "ation.protocol") === "file:"';
  const site = await serve({
    '/': page('Home', links('/wiped', '/wrong', '/other')),
    '/wiped': page(
      'Wiped',
      `${WORDS}<div role="dialog" style="position:fixed;inset:0">Cookies? <button>Yes</button></div>
       <script>document.body.append('Added ' + 6 * 7); if (${isOffline}) document.body.replaceChildren()</script>`,
    ),
    '/wrong': page('Wrong', `${WORDS}<img src="/a.png"><script>if (${isOffline}) document.images[0].remove()</script>`),
    '/other': page(
      'Other',
      `${WORDS}<script type="module">
      document.body.append(await (await fetch(['', 'says', ${isOffline}].join('/'))).text())</script>`,
    ),
    '/says/true': json('The same long sentence, whichever address it is that the page has asked for'),
    '/says/false': json('The same long sentence, whichever address it is that the page has asked for'),
    '/a.png': png(),
  });
  const made = await copy(site, {}, withBrowser);
  await site.stop();
  expect(made.outcome).toMatchObject({ ending: 'gaps', gaps: 1 });
  const tab = await open(fileOf(made, site.url('/wiped')));
  expect(await tab.innerText('body')).toMatch(/^Wiped\s+Some words[^?]*Added 42$/);
  await tab.goto(fileOf(made, site.url('/other')));
  await tab.getByText('long sentence').waitFor();

  const gap = {
    reason: 'fails-offline',
    count: 1,
    examples: [{ url: site.url('/wrong'), proof: { lacks: { pictures: 1 } } }],
  };
  const { gaps, leftOut } = await verifyCopy(made.dir);
  expect(leftOut).toMatchObject([{ reason: 'scripts-left-out', examples: [{ url: site.url('/wiped') }] }]);
  expect(gaps).toMatchObject([gap]);
  for (const path of Object.values(gaps[0].examples[0].proof.screenshots)) {
    expect(readFileSync(join(made.dir, path), 'latin1')).toMatch(/^.PNG/);
  }
  expect(await verifyCopy(made.dir, undefined, proverWith(openInstalledBrowser))).toMatchObject({
    opened: 4,
    gaps: [gap],
  });
});

test('a page whose content only a POST would bring is a gap, and one that merely reports by POST is none', async () => {
  const posting = (then) =>
    page('Page', `${WORDS}<script>fetch('/api', { method: 'POST', body: 'a=1' })${then}</script>`);
  const site = await serve({
    '/': posting(`;document.write('<a href="/list">List</a>')`),
    '/list': posting(".then(() => 'Rows', () => 'Failed').then((word) => document.body.append(word))"),
  });
  const made = await copy(site, {}, withBrowser);
  expect((await verifyCopy(made.dir)).gaps).toMatchObject([{ count: 1, examples: [{ url: site.url('/list') }] }]);
  expect(site.requests('/api')).toEqual([]);
});

test('in the proof, a page loads files of its own copy and no others', async () => {
  const [folder, outside] = [tempDir(), tempDir()];
  mkdirSync(join(folder, '.sitefold'));
  const scripts = [join(folder, 'own.js'), join(folder, '.sitefold/kept.js'), join(outside, 'other.js')];
  for (const path of scripts) writeFileSync(path, `document.write('${basename(path)} ')`);
  writeFileSync(
    join(folder, 'a.html'),
    `<body>${scripts.map((path) => `<script src="${pathToFileURL(path)}"></script>`).join('')}`,
  );
  const renderer = startRenderer();
  onTestFinished(renderer.close);
  const address = `${pathToFileURL(folder)}/`;
  const { sight } = await renderer.render(`${address}a.html`, async () => undefined, undefined, { folder: address });
  expect(sight.text).toBe('own.js');
});

test('with no browser the copy says that it is unchecked', async () => {
  const site = await serve({ '/': page('Home', `${WORDS}<script>1</script>`) });
  const made = await copy(site, {}, { openBrowser: async () => undefined });
  expect(made.outcome.cards).toMatchObject([{ kind: 'not-proved' }]);
});

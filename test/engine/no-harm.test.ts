import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { waitSentence } from '../../app/wording.ts';
import { NO_SECRETS } from '../../main/engine/fetch/secrets.ts';
import { intentOf } from '../../main/engine/signs/intent.ts';
import { terminal } from '../support/cli.ts';
import { copy } from '../support/copy.ts';
import { file, links, page, redirect, serve, status } from '../support/site.ts';

const COPY = { kind: 'copy' };
const as = (name) => ({ secrets: { ...NO_SECRETS, headers: [['X-Session', name]] } });
const article = (name) => page(`On ${name}`, `<p>${`Much is known of ${name}, and more is guessed. `.repeat(8)}</p>`);
const pathsTo = (count, folder = '') => Array.from({ length: count }, (_, n) => `${folder}/p${n}.html`);
const FORM = page('Sign in', '<form method="post"><input name="user"><input type="password"></form>');

describe('links that act', () => {
  test.each([
    [
      'acts',
      '/notes/7/delete /delete/7 /?action=rollback&from=Ann /doku.php?do=revert /delete_user.php?id=3 /beitrag/7/l%C3%B6schen',
    ],
    ['acts', '/post.php?post=7&action=trash&_wpnonce=5f3a9c21be /files/a.pdf?op=remove /x?cmd=deletePost'],
    [
      'acts-as-user',
      '/account/delete /mail/pause?token=9c21be5f3a77 /thema/7/verbergen?sesskey=aB3dE9xYk2 /?delete=7 /wp-admin/edit.php',
    ],
    [
      'acts-as-user',
      '/notes/7/edit /?do=admin /?add-to-cart=7 /i.php?action=frobnicate&h2=9c21be5f3a77 /files/7/xyz?token=9c21be5f3a77',
    ],
    ['unclear', '/i.php?aktion=verbergen /thema/7/verbergen?k=9c21be5f3a77 /?vote=up /7/mark-read'],
    [
      'reads',
      '/manual/how-to-delete-a-post /manual/sql/delete.html /docs/commands/delete /wiki/Rollback /?q=delete /?s=delete /lesson?id=7',
    ],
    [
      'reads',
      '/2020/05/delete-old-files/ /2020/05/remove/ /tag/delete /?title=Delete /?action=history /docs/admin/setup /?sid=9c21be5f3a77',
    ],
    [
      'reads',
      '/files/report.pdf?token=9c21be5f3a77&expires=1799999999 /download?id=7&sig=9c21be5f3a77 /?id=3f9a2c1b-77aa /wp-admin/a.css',
    ],
  ])('%s: %s', (intent, paths) => {
    expect(paths.split(' ').filter((path) => intentOf(`http://site.test${path}`) !== intent)).toEqual([]);
  });

  test('none is asked for with the session, however it is found', async () => {
    const acts = (via) => `/${via}/pause?token=9c21be5f3a77`;
    const site = await serve(({ url }) => ({
      '/': page(
        'Start',
        `${links(acts('link'), '/hop', '/n/1', '/x?aktion=verbergen', '/y?aktion=zeigen')}
        <a href="/n/1" data-method="delete">x</a> <a href="/n/2" data-confirm="Sicher?">x</a> <a onclick="return confirm('?')" href="/n/3">x</a>`,
      ),
      '/hop': redirect(acts('redirect')),
      '/sitemap.xml': file('text/xml', `<urlset><url><loc>${url(acts('sitemap'))}</loc></url></urlset>`),
      '/x': status(403),
      '*': ({ path }) => (path === '/robots.txt' ? status(404) : article(path)),
    }));
    const made = await copy(site, {}, as('ann'));
    const withSession = site.log.filter(({ headers }) => headers['x-session']).map(({ path }) => path);
    expect([...new Set(withSession)].sort()).toEqual(['/', '/hop', '/n/1', '/robots.txt', '/sitemap.xml']);
    const skipped = [acts('link'), acts('redirect'), acts('sitemap'), '/n/2', '/n/3', '/x?aktion=verbergen'];
    expect(skipped.map((path) => made.row(site.url(path)).reason)).toEqual(skipped.map(() => 'may-act'));
    expect(made.text(site.url('/y?aktion=zeigen'))).toContain('On /y');
    expect(made.outcome.ending).toBe('ready');
  });

  test('only informed leave follows one, and only once', async () => {
    const site = await serve({ '/': page('Start', links('/n/7/delete')), '/n/7/delete': article('deleting') });
    const url = site.url('/n/7/delete');
    const made = await copy(site, { filters: ['+*'] });
    await made.run(
      COPY,
      {},
      {
        actions: [
          { kind: 'include', ids: [made.row(url).id] },
          { kind: 'fetch', url },
        ],
      },
    );
    const user = terminal();
    expect(await user.run('include', made.dir, url)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('may delete'),
    });
    expect(site.requests('/n/7/delete')).toEqual([]);
    await user.run('include', made.dir, url, '--yes');
    await made.run({ kind: 'update' });
    expect([site.requests('/n/7/delete').length, made.row(url).state]).toEqual([1, 'saved']);
  });
});

describe('a struggling site', () => {
  async function siteOf(paths, reply) {
    return serve({ '/': page('Start', links(...paths)), ...Object.fromEntries(paths.map((path) => [path, reply])) });
  }
  const refusalsOf = (site) => site.log.filter((entry) => entry.status > 404 || entry.status === 403).length;

  test.each([403, 508])('is left alone while it answers %i, and then copied whole', async (code) => {
    let [served, until] = [0, undefined];
    const site = await siteOf(pathsTo(40), ({ path }) => {
      if (++served > 20) until ??= Date.now() + 1500;
      return Date.now() < until ? status(code) : article(path);
    });
    const said = new Set();
    const made = await copy(site, {}, { onProgress: (progress) => said.add(waitSentence(progress)) });
    expect(made.outcome).toMatchObject({ ending: 'ready', counts: { saved: 41 } });
    expect(refusalsOf(site)).toBeLessThan(25);
    expect(said).toContain('The site is refusing requests; trying again in 2 s');
  });

  test('gets fewer connections when more make it fail', async () => {
    let busy = 0;
    const site = await siteOf(pathsTo(60), async ({ path }) => {
      if (busy >= 2) return status(500);
      busy++;
      await sleep(15);
      busy--;
      return article(path);
    });
    expect((await copy(site)).outcome).toMatchObject({ ending: 'ready', counts: { saved: 61 } });
    expect(refusalsOf(site)).toBeLessThan(40);
  });

  test('a section that is simply forbidden is no ban', async () => {
    const paths = pathsTo(60, '/staff').flatMap((path, n) => [path, `/p${n}.html`]);
    const site = await siteOf(paths, ({ path }) => (path.startsWith('/staff') ? status(403) : article(path)));
    const waits = [];
    const made = await copy(site, {}, { onProgress: ({ wait }) => wait && waits.push(wait) });
    expect([made.outcome.counts.saved, made.outcome.counts.failed, waits]).toEqual([61, 60, []]);
    expect(refusalsOf(site)).toBeLessThan(70);
  });
});

describe('a session', () => {
  test.each([
    ['a form', FORM],
    ['a redirect home', redirect('/?expired=1')],
    ['401', status(401)],
    ['a notice', page('Istunto on vanhentunut')],
  ])('that lapses into %s halts the copy, and a new one completes it', async (_, lapsed) => {
    let views = 6;
    const paths = [...pathsTo(20), '/a.pdf'];
    const member = ({ path, headers }) => {
      if (headers['x-session'] !== 'second' && --views < 0) return lapsed;
      return path === '/a.pdf' ? file('application/pdf', '%PDF-1.4\n%%EOF\n') : article(path);
    };
    const site = await serve({
      '/': page('Start', links(...paths)),
      ...Object.fromEntries(paths.map((path) => [path, member])),
    });
    const made = await copy(site, {}, as('first'));
    expect(made.outcome).toMatchObject({ ending: 'stopped', halt: 'signed-out' });
    expect(Object.values(made.files()).join()).not.toContain('password');
    expect((await made.run(COPY, {}, { ...as('second'), actions: [{ kind: 'signed-in' }] })).ending).toBe('ready');
    expect(pathsTo(20).filter((path) => !made.text(site.url(path)).includes(`known of ${path}`))).toEqual([]);
    expect(made.text(site.url('/a.pdf'))).toContain('%PDF');
  });

  test('is not ended by pages that are closed to the account', async () => {
    const site = await serve({
      '/': page('Start', `${links(...pathsTo(6, '/staff'), ...pathsTo(6), '/closed')}<img src="/a.png">`),
      '/login': FORM,
      '/closed': FORM,
      '/a.png': status(401),
      '*': ({ path, headers }) => (headers['x-session'] && path.startsWith('/p') ? article(path) : redirect('/login')),
    });
    const { outcome } = await copy(site, { readSitemaps: false, obeyRobots: false }, as('ann'));
    expect(outcome).toMatchObject({ ending: 'gaps', halt: undefined, counts: { saved: 7, failed: 8 } });
  });

  test.each([
    ['none', {}],
    ['stale ones', as('stale')],
  ])('given after %s fetches again what came without it', async (_, before) => {
    const start = ({ headers }) =>
      headers['x-session'] === 'ann' ? page('Club', links('/a')) : page('Welcome, guest', '<p>Join us!');
    const site = await serve({ '/': start, '/a': article('members') });
    const made = await copy(site, {}, before);
    await made.run(COPY, {}, { ...as('ann'), actions: [{ kind: 'signed-in' }] });
    expect(made.text(site.url('/a'))).toContain('On members');
  });
});

test('a start page that leads on to another site does not go on there as a guest', async () => {
  const other = await serve({ '*': page('Public') }, '127.0.0.2');
  const site = await serve({ '/': page('Moved', '', `<meta http-equiv="refresh" content="0;url=${other.url()}">`) });
  const made = await copy(site, {}, { secrets: { ...NO_SECRETS, headers: [['X-Key', 'member-key']] } });
  expect([made.outcome.ending, made.row(other.url()).reason, other.log]).toEqual(['gaps', 'credentials-unused', []]);
});

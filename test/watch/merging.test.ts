import { describe, expect, test } from 'vitest';
import { decisionsOf } from '../../main/engine/ledger/decisions.ts';
import { verifyCopy } from '../../main/engine/verify/verify.ts';
import { copy } from '../support/copy.ts';
import { prose, token } from '../support/prose.ts';
import { links, page, serve, status } from '../support/site.ts';

const TOPICS = ['kilns', 'glazes', 'wheels', 'clays', 'tools'];
const titlesOf = (made) =>
  Object.entries(made.files())
    .flatMap(([path, text]) => (path.includes('/') && /<h1>(.*?)<\/h1>/.exec(text)?.[1]) || [])
    .sort();

/** Each page counts its views, and links to the others under a new id. */
async function forum(href, more = () => undefined) {
  let visits = 0;
  return serve({
    '/robots.txt': status(404),
    '/sitemap.xml': status(404),
    '*': (request) => {
      const name = TOPICS.find((topic) => request.url.includes(topic)) ?? 'start';
      const id = token(++visits);
      const menu = links(...TOPICS.map((topic) => href(topic, id)));
      return more(request, menu) ?? page(name, `${prose(name)}<p>Viewed ${visits} times</p>${menu}`);
    },
  });
}

describe('a session id', () => {
  test.each([
    ['sid', (topic, id) => `/topic.php?t=${topic}&sid=${id}`],
    ['zx', (topic, id) => `/${topic}?zx=${id.slice(0, 20)}`],
    [';jsessionid', (topic, id) => `/${topic}.do;jsessionid=${id}.node1`],
    ['/1', (topic, id) => `/(S(${id.slice(0, 24)}))/${topic}.aspx`],
  ])('in %s is proved and dropped, and stays so in an update', async (key, href) => {
    const site = await forum(href);
    const made = await copy(site);
    expect(titlesOf(made)).toEqual([...TOPICS, 'start'].sort());
    expect(made.query(decisionsOf)).toMatchObject([{ kind: 'session', key }]);
    expect(await made.run({ kind: 'update' })).toMatchObject({ ending: 'ready', counts: { pages: 6 }, cards: [] });
    expect((await verifyCopy(made.dir)).gaps).toEqual([]);
  });

  test('is kept on the few pages where its key matters', async () => {
    const others = ['/story?sid=1', '/story?sid=2', ...['a', 'b', 'c'].map((name) => `/letter?sid=${token(name)}`)];
    const site = await forum(
      (topic, id) => `/${topic}?sid=${id}`,
      ({ path, url }, menu) => {
        if (path === '/tools') return page('tools', menu + links(...others));
        return others.includes(url) ? page(`other ${others.indexOf(url)}`, prose(url)) : undefined;
      },
    );
    expect(titlesOf(await copy(site))).toEqual([...TOPICS, 'start', ...others.map((_, n) => `other ${n}`)].sort());
  });

  test('is not seen in ids that stay the same, such as those of commits', async () => {
    const commits = [1, 2, 3, 4, 5].map(token);
    const hrefs = commits.flatMap((id) => TOPICS.map((topic) => `/at/${id}/${topic}`));
    const site = await serve({
      '/': page('start', links(...hrefs)),
      '*': ({ path }) => (hrefs.includes(path) ? page('File', prose(path.split('/')[3])) : status(404)),
    });
    expect((await copy(site)).outcome.counts.pages).toBe(26);
  });
});

test('a page gives way to its canonical one only if they read the same', async () => {
  const naming = (title, href) => page(title, prose(title), `<link rel="canonical" href="${href}">`);
  const site = await serve({
    '/': page('start', links('/mug?from=menu', '/list', '/list?page=2')),
    '/mug': naming('mug', '/mug'),
    '/list': ({ query }) => naming(`list ${query.get('page') ?? 1}`, '/list'),
  });
  const made = await copy(site);
  expect(titlesOf(made)).toEqual(['list 1', 'list 2', 'mug', 'start']);
  expect(made.text(site.url())).toContain('href="mug/index.html"');
  await made.run({ kind: 'copy' }, { included: ['canonical'] });
  expect(titlesOf(made)).toEqual(['list 1', 'list 2', 'mug', 'mug', 'start']);
});

describe('default folding', () => {
  const hrefs = ['/a', 'http://www.site.test/a', '/m/n', '/m//n', '/route?Paris&Rome', '/route?Rome&Paris'];
  const urls = hrefs.map((href) => new URL(href, 'http://site.test').href);
  async function copied(pageAt) {
    const proxy = await serve({
      '*': ({ url }) =>
        url === 'http://site.test/' ? page('start', links(...hrefs)) : urls.includes(url) ? pageAt(url) : status(404),
    });
    return copy('http://site.test/', { proxy: proxy.url() });
  }

  test('is taken back where it merges different pages', async () => {
    const made = await copied((url) => page(`page ${urls.indexOf(url)}`));
    expect(urls.map((url) => /page (\d)/.exec(made.text(url))[1]).join('')).toBe('012345');
    expect(made.query(decisionsOf).map(({ kind }) => kind)).toEqual(['unfolded', 'unfolded', 'unfolded']);
  });

  test('stays where pages differ only in echoes of their address, or from one request to the next', async () => {
    let requests = 0;
    const made = await copied((url) =>
      page(`page ${urls.indexOf(url) >> 1}`, `<p>You are at ${url}</p>${prose(++requests)}`),
    );
    expect(made.outcome.counts.pages).toBe(4);
  });
});

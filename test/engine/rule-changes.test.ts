import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { ruleAdding } from '../../app/rules/strip-query.ts';
import { copy, project } from '../support/copy.ts';
import { file, links, page, png, serve, status } from '../support/site.ts';

const APPLY = { kind: 'apply' };
const sitemap = (...urls) =>
  file('application/xml', `<urlset>${urls.map((url) => `<url><loc>${url}</loc></url>`).join('')}</urlset>`);

test('copying with a rule equals copying without it and applying it, and taking it away undoes that', async () => {
  const site = await serve();
  const href = fc
    .tuple(
      fc.constantFrom('/p', '/P', '/p/', '/d/q.html', '/i.png'),
      fc.shuffledSubarray(['id=1', 'sid=a', 'sid=b', 'ref=x', ''], { maxLength: 3 }),
    )
    .map(([path, fields]) => (fields.length ? `${path}?${fields.join('&')}` : path));
  const rules = fc.constantFrom(['sid'], ['sid,ref'], ['ref', '*/d/*=sid'], ['s*', '*/p=']);
  const property = fc.asyncProperty(
    fc.array(href, { minLength: 3, maxLength: 12 }),
    rules,
    async (hrefs, stripQuery) => {
      site.replace({
        '/': page('Start', links(...hrefs)),
        '/robots.txt': status(404),
        '*': ({ path, query }) =>
          path === '/i.png' ? png(query.get('id')) : page(`${path} ${query.get('id')}`, links(...hrefs)),
      });
      const [withRule, without] = await Promise.all([copy(site, { stripQuery }), copy(site)]);
      const plain = without.files();
      site.log.length = 0;
      await without.run(APPLY, { stripQuery });
      expect(without.files()).toEqual(withRule.files());
      await without.run(APPLY, { stripQuery: [] });
      expect(without.files()).toEqual(plain);
      expect(site.log).toEqual([]);
      await withRule.run({ kind: 'copy' }, { stripQuery: [] });
      expect(withRule.files()).toEqual(plain);
    },
  );
  await fc.assert(property, { seed: 3, numRuns: 15 });
});

test('when the first address of a key fails, another is tried', async () => {
  const site = await serve({
    '/': page('Start', links('/p?sid=old', '/p?sid=new')),
    '/p': ({ query }) => (query.get('sid') === 'new' ? page('Found') : status(403)),
  });
  const made = await copy(site, { stripQuery: ['sid'] });
  expect(made.text(site.url('/p?sid=old'))).toContain('Found');
  expect(made.outcome.ending).toBe('ready');
});

test('with everything wanted, a session key is only suggested, and the rule ends the run with one file a page', async () => {
  let issued = 0;
  const menu = () => links(...[1, 2, 3].map((n) => `/topic?n=${n}&sid=s${issued++}x`));
  const site = await serve({
    '/': () => page('Start', menu()),
    '/topic': ({ query }) => page(`Topic ${query.get('n')}`, menu()),
  });
  const made = project(site, { connections: 1, everything: true });
  let card;
  const run = made.start(
    { kind: 'copy' },
    {},
    { attended: true, onProgress: ({ cards }) => (card ??= cards.find(({ kind }) => kind === 'suggested-rule')) },
  );
  await vi.waitFor(() => expect(card).toMatchObject({ key: 'sid' }), 20_000);
  await run.configure({ ...made.settings(), stripQuery: ruleAdding([], card.address, card.key) });
  expect(await run.done).toMatchObject({ ending: 'ready', counts: { saved: 4 }, cards: [] });
  expect(Object.keys(made.files())).toHaveLength(5);
  expect(Object.values(made.files()).join()).not.toContain('sid=');
});

test('a rule that merges different pages raises a warning, which goes with the rule', async () => {
  const site = await serve({
    '/': page('Start', links('/p?id=1', '/p?id=2')),
    '/p': ({ query }) => page(query.get('id') === '1' ? 'Teapots' : 'Saucepans'),
  });
  const made = await copy(site, { stripQuery: ['id'] }, { attended: true });
  expect(made.outcome.cards).toMatchObject([
    { kind: 'rule-merges-pages', key: 'id', examples: [site.url('/p?id=1'), site.url('/p?id=2')] },
  ]);
  expect(await made.run({ kind: 'copy' }, { stripQuery: [] })).toMatchObject({ cards: [], counts: { saved: 3 } });
});

test('allowing a host admits its dropped entries and brings it into scope', async () => {
  const other = await serve({ '/listed': page('Listed', links('/linked')), '/linked': page('Linked') }, 'localhost');
  const site = await serve({ '/': page('Start'), '/sitemap.xml': sitemap(other.url('/listed')) });
  const made = await copy(site);
  expect([made.outcome.counts.sitemapDrops, other.log]).toEqual([1, []]);
  expect((await made.run({ kind: 'copy' }, { allowedHosts: [other.host] })).counts).toMatchObject({
    sitemapDrops: 0,
    saved: 3,
  });
});

test('a linked sitemap is read only with sniffing on', async () => {
  const site = await serve((self) => ({
    '/': page('Start', links('/map.xml')),
    '/map.xml': sitemap(self.url('/orphan')),
    '/orphan': page('Orphan'),
  }));
  expect((await copy(site)).outcome.counts.pages).toBe(1);
  expect((await copy(site, { sniffSitemaps: true })).outcome.counts.pages).toBe(2);
});

test('wider rules fetch what was left out, and narrower ones lose nothing', async () => {
  const site = await serve({
    '/docs/': page('Start', `${links('/shop', 'old')}<img src="a.png">`),
    '/shop': page('Shop'),
    '/docs/old': page('Old'),
    '/docs/a.png': png(),
  });
  const made = await copy(site.url('/docs/'), { filters: ['-*/old'], allowTypes: ['text/html'] });
  expect(made.outcome.counts.saved).toBe(1);
  await made.run({ kind: 'copy' }, { filters: [], allowTypes: [], scope: 'site' });
  const whole = made.files();
  expect(whole).toEqual((await copy(site.url('/docs/'), { scope: 'site' })).files());
  await made.run({ kind: 'copy' }, { filters: ['-*'] });
  expect(made.files()).toEqual(whole);
});

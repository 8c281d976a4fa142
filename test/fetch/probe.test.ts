import { createServer } from 'node:https';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { settingsSchema } from '../../app/project.ts';
import { NO_SECRETS } from '../../main/engine/fetch/secrets.ts';
import { checkAddress } from '../../main/engine/probe/check.ts';
import { outlineSite } from '../../main/engine/probe/outline.ts';
import { file, page, png, redirect, serve, status } from '../support/site.ts';
import { certificate, listen } from './support.ts';

const settingsFor = (typed, more) => settingsSchema.parse({ startUrls: [typed], ...more });
const check = (typed, more = {}) => checkAddress(settingsFor(typed, more), NO_SECRETS);
const outline = (typed, more = {}) => outlineSite(settingsFor(typed, more), NO_SECRETS);

describe('checking an address', () => {
  test('a bare address falls back to http and is followed to its real page', async () => {
    const site = await serve({
      '/': redirect('/en/'),
      '/en/': page('Moved', '', '<meta http-equiv="refresh" content="0; url=home.html">'),
      '/en/home.html': page('Fish &amp; chips'),
    });
    const url = site.url('/en/home.html');
    expect(await check(site.host)).toEqual({
      url,
      application: null,
      title: 'Fish & chips',
      failure: null,
      builtByScripts: false,
    });
  });

  test.each([
    ['not-found', {}],
    ['sign-in', { '/': status(401) }],
    ['sign-in', { '/': redirect('/in'), '/in': page('Sign in', '<form><input name=u><input type=password></form>') }],
    ['bot-challenge', { '/': { ...page('Just a moment...'), status: 403 } }],
    ['redirect-loop', { '/': redirect('/') }],
    ['timeout', { '/': () => {} }],
    ['robots', { '/': page('Home'), '/robots.txt': file('text/plain', 'User-agent: *\nDisallow: /') }],
    ['robots-unreachable', { '/': page('Home'), '/robots.txt': status(500) }],
    [undefined, { '/': png() }],
  ])('names %s', async (reason, routes) => {
    const site = await serve(routes);
    expect((await check(site.url(), { timeout: 0.5 })).failure?.reason).toBe(reason);
  });

  test('a bad certificate is named, not dodged by way of http', async () => {
    const { port } = await listen(createServer(certificate('self-signed')));
    expect((await check(`127.0.0.1:${port}`)).failure.reason).toBe('certificate');
  });

  test('a page built by scripts is noticed', async () => {
    const shell = '<!doctype html><title>App</title><div id="root"></div><script src="/app.js"></script>';
    const site = await serve({ '/': file('text/html', shell) });
    expect((await check(site.url())).builtByScripts).toBe(true);
  });
});

describe('outlining a site', () => {
  const listing = (root, tag, urls) =>
    `<${root}>${urls.map((url) => `<${tag}><loc>${url}</loc></${tag}>`).join('')}</${root}>`;
  const urlset = (urls) => listing('urlset', 'url', urls);

  test('counts the pages in scope by section, from every sitemap', async () => {
    const site = await serve(({ url }) => ({
      '/en/': page('Home'),
      '/robots.txt': file('text/plain', `User-agent: *\nDisallow: /en/private/\nSitemap: ${url('/index.xml')}`),
      '/index.xml': file('text/xml', listing('sitemapindex', 'sitemap', ['/a.xml', '/b.gz', '/index.xml'].map(url))),
      '/a.xml': file('text/xml', urlset(['/en/', '/en/docs/a', '/en/docs/b', '/en/private/c', '/fr/'].map(url))),
      '/b.gz': file('', gzipSync(urlset([url('/en/docs/a?utm_source=x'), url('/en/blog/1'), 'http://other.test/en/']))),
    }));
    expect(await outline(site.url('/en/'))).toEqual({
      pages: 4,
      sections: [
        {
          prefix: `${site.host}/en/docs/`,
          pages: 2,
          sections: ['a', 'b'].map((name) => ({ prefix: `${site.host}/en/docs/${name}`, pages: 1, sections: [] })),
        },
        { prefix: `${site.host}/en/blog/`, pages: 1, sections: [] },
      ],
    });
    expect((await outline(site.url('/en/'), { scope: 'site' })).pages).toBe(5);
  });

  test('has no estimate without a sitemap', async () => {
    const site = await serve({ '*': page('Anything') });
    expect(await outline(site.url())).toEqual({ pages: null, sections: [] });
  });
});

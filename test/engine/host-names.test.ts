import { connect } from 'node:net';
import { afterEach, expect, test, vi } from 'vitest';
import { systemNetwork } from '../../main/engine/fetch/network.ts';
import { copy } from '../support/copy.ts';
import { links, page, redirect, serve, status } from '../support/site.ts';

afterEach(() => vi.restoreAllMocks());

/** Serves `routes`, by `host/path`, under their own names. No other name exists, and none speaks https. */
async function namedSites(routes) {
  const site = await serve({ '*': ({ headers, path }) => routes[headers.host + path] ?? status(404) });
  const exists = (host) => Object.keys(routes).some((place) => place.startsWith(`${host}/`));
  vi.spyOn(systemNetwork, 'resolve').mockImplementation(async (host) => (exists(host) ? ['127.0.0.1'] : []));
  vi.spyOn(systemNetwork, 'dial').mockImplementation(() => connect(Number(new URL(site.url()).port), '127.0.0.1'));
}

const ORCHARD = {
  'orchard.test/': redirect('http://www.orchard.test/'),
  'orchard.test/pears': page('Pears'),
  'www.orchard.test/': page('Home', links('/pears', 'http://orchard.test/pears', 'http://blog.orchard.test/')),
  'www.orchard.test/pears': page('Pears'),
  'blog.orchard.test/': page('Blog', links('http://orchard.test/', 'http://gone.orchard.test/')),
};

const pagesOf = (made) => Object.keys(made.files()).filter((path) => path !== 'index.html');

test('a site and its www. twin are one, and subdomains come only when asked for', async () => {
  await namedSites(ORCHARD);
  const site = ['orchard.test/index.html', 'orchard.test/pears/index.html'];
  expect(pagesOf(await copy('orchard.test'))).toEqual(site);
  const domain = await copy('orchard.test', { scope: 'domain', retries: 0 });
  expect(pagesOf(domain)).toEqual(['blog.orchard.test/index.html', ...site]);
});

test('a name that does not exist is named as the cause', async () => {
  await namedSites(ORCHARD);
  const { outcome } = await copy('orchrad.test', { retries: 0 });
  expect(outcome).toMatchObject({ ending: 'nothing', failure: { reason: 'host-not-found' } });
});

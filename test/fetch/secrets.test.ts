import { createServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { describe, expect, test } from 'vitest';
import { isPrivate } from '../../main/engine/fetch/guard.ts';
import { certificate, clientFor, get, listen, pretendNetwork } from './support.ts';

/** These addresses are only names in a table: every socket goes to the two servers below. */
const PUBLIC = '93.184.216.34';

/** Every host answers with the request's headers, and sets the cookies or makes the redirect that the query names. */
async function internet(names = {}) {
  const echo = (request, response) => {
    const query = new URL(request.url, 'http://any.test').searchParams;
    response.setHeader('set-cookie', query.getAll('set'));
    if (query.has('to')) response.writeHead(302, { location: query.get('to') });
    response.end(JSON.stringify({ ...request.headers, path: request.url }));
  };
  const [plain, secure] = await Promise.all([createServer(echo), createHttpsServer(certificate(), echo)].map(listen));
  names['site.test'] ??= PUBLIC;
  names['other.test'] ??= PUBLIC;
  return pretendNetwork(names, { 80: plain.port, 81: plain.port, 443: secure.port });
}

const sent = async (client, url, options?) => JSON.parse((await get(client, url, options)).text);
const cookie = {
  name: 'id',
  value: 'secret',
  domain: 'site.test',
  hostOnly: true,
  path: '/',
  secure: false,
  expires: null,
};
const secrets = { headers: [['X-Key', 'secret']], cookies: [cookie] };

describe('secrets', () => {
  test.each(['https://ann:p%40ss@site.test/', 'ann:p%40ss@site.test'])('of %s go to it alone', async (start) => {
    const client = clientFor(start, { secrets, network: await internet() });
    expect(client.holdsSession('https://site.test/logout')).toBe(true);
    expect(await sent(client, 'https://site.test/a')).toMatchObject({
      authorization: `Basic ${btoa('ann:p@ss')}`,
      cookie: 'id=secret',
      'x-key': 'secret',
    });
    for (const url of ['http://site.test/', 'https://other.test/', 'http://site.test:81/']) {
      expect(JSON.stringify(await sent(client, url))).not.toMatch(/secret|Basic/);
    }
    expect(client.holdsSession('https://other.test/logout')).toBe(false);
  });

  test('stay behind when asking as a guest, whose cookies are no credentials', async () => {
    const network = await internet();
    const client = clientFor('https://ann:pass@site.test/', {
      secrets: { ...secrets, importedCookies: true },
      network,
    });
    expect(JSON.stringify(await sent(client, 'https://site.test/?set=id=guest', { guest: true }))).not.toMatch(
      /secret|Basic/,
    );
    expect((await sent(client, 'https://site.test/')).cookie).toBe('id=secret');
    expect(client.holdsCredentials('https://site.test/')).toBe(true);
    const guest = clientFor('https://site.test/', { network });
    await sent(guest, 'https://site.test/?set=id=guest');
    expect([guest.holdsSession('https://site.test/'), guest.holdsCredentials('https://site.test/')]).toEqual([
      true,
      false,
    ]);
  });

  test('follow a copy that starts on http, there and up to https', async () => {
    const client = clientFor('http://ann:pass@site.test', { secrets, network: await internet() });
    const all = { authorization: `Basic ${btoa('ann:pass')}`, cookie: 'id=secret', 'x-key': 'secret' };
    expect(await sent(client, 'http://site.test/', { start: true })).toMatchObject(all);
    expect(await sent(client, 'https://site.test/')).toMatchObject(all);
  });

  test('never fall back to http from an address typed without a scheme', async () => {
    const asked = [];
    const { port } = await listen(createServer((request, response) => response.end(`${asked.push(request.url)}`)));
    const client = clientFor(`ann:pass@127.0.0.1:${port}`, { secrets });
    for (const scheme of ['https', 'http']) {
      const { failure } = await get(client, `${scheme}://127.0.0.1:${port}/`, { start: true });
      expect(failure).toEqual({
        reason: 'credentials-unused',
        detail: expect.stringContaining(`http://127.0.0.1:${port}`),
      });
    }
    expect(asked).toEqual([]);
  });

  test('go to the www. twin, and a start address that leads elsewhere fails', async () => {
    const network = await internet({ 'www.site.test': PUBLIC });
    const from = async (to) => {
      const start = `http://site.test/?to=${to}`;
      return get(clientFor(start, { secrets, network }), start, { start: true });
    };
    const client = clientFor('http://ann:pass@site.test/', { secrets, network });
    expect(await sent(client, 'http://www.site.test/')).toMatchObject({
      'x-key': 'secret',
      authorization: `Basic ${btoa('ann:pass')}`,
    });
    for (const to of ['http://www.site.test/', 'https://site.test/', 'http://other.test/report.pdf']) {
      expect((await from(to)).status).toBe(302);
    }
    expect((await from('http://other.test/')).failure).toEqual({
      reason: 'credentials-unused',
      detail: expect.stringContaining('http://other.test'),
    });
    expect((await get(client, 'http://site.test/link?to=http://other.test/')).status).toBe(302);
  });

  test.each([{ secure: true }, { domain: 'www.site.test' }])(
    'a cookie with %j just misses the start address',
    async (miss) => {
      const given = { importedCookies: true, cookies: [{ ...cookie, ...miss }] };
      const client = clientFor('http://site.test/', { secrets: given, network: await internet() });
      expect((await get(client, 'http://site.test/', { start: true })).failure.reason).toBe('credentials-unused');
    },
  );

  test("a token goes on the wire to its own site alone, and a neighbour's frame gets no cookie", async () => {
    const network = await internet({ 'mail.site.test': PUBLIC });
    const shared = { importedCookies: true, cookies: [{ ...cookie, hostOnly: false }] };
    const client = clientFor('http://site.test/?a=1&api_key=hush', { secrets: shared, network });
    const query = `?a=1&api_key=${Object.keys(client.secrets().tokens)[0]}`;
    expect((await sent(client, `http://site.test/b${query}`)).path).toBe('/b?a=1&api_key=hush');
    expect((await sent(client, `http://site.test/b${query}`, { guest: true })).path).toBe('/b?a=1');
    expect((await sent(client, `http://other.test/${query}`)).path).toBe('/?a=1');
    expect((await sent(client, 'http://mail.site.test/', { use: 'frame' })).cookie).toBeUndefined();
    expect((await sent(client, 'http://mail.site.test/', { use: 'image' })).cookie).toBe('id=secret');
  });

  test("cookies keep a browser's rules, and survive into another run", async () => {
    const network = await internet();
    const client = clientFor('https://site.test/', { network });
    const set = ['a=1', 'b=2; Path=/inner', 'c=3; Domain=other.test', 'd=4; Max-Age=0', 'e=5; Max-Age=60'];
    const { reply } = await get(client, `https://site.test/?${new URLSearchParams(set.map((line) => ['set', line]))}`);
    expect([reply.setCookie, reply.headers['set-cookie']]).toEqual([true, undefined]);
    const later = clientFor('https://site.test/', { network, secrets: JSON.parse(JSON.stringify(client.secrets())) });
    expect((await sent(later, 'https://site.test/')).cookie).toBe('a=1; e=5');
    expect((await sent(later, 'https://site.test/inner/')).cookie).toBe('b=2; a=1; e=5');
    expect((await sent(later, 'https://other.test/')).cookie).toBeUndefined();
    await get(later, 'http://other.test/?set=own%3D1');
    expect((await sent(later, 'http://other.test/')).cookie).toBe('own=1');
  });

  test('the Referer shows a whole address only to its own origin', async () => {
    const client = clientFor('https://site.test/', { network: await internet() });
    const referrer = 'https://site.test/page?token=1';
    expect((await sent(client, 'https://site.test/a', { referrer })).referer).toBe(referrer);
    expect((await sent(client, 'https://other.test/', { referrer })).referer).toBe('https://site.test/');
    expect((await sent(client, 'http://site.test/', { referrer })).referer).toBeUndefined();
  });

  test('the user agent is the chosen one, else that of the sign-in, else our own', async () => {
    const network = await internet();
    const agent = async (options) =>
      (await sent(clientFor('site.test', { network, ...options }), 'https://site.test/'))['user-agent'];
    const signedIn = { signIn: { userAgent: 'Browser' } };
    expect(await agent({})).toMatch(/Sitefold\/\d/);
    expect(await agent({ secrets: signedIn })).toBe('Browser');
    expect(await agent({ secrets: signedIn, settings: { userAgent: 'Mine' } })).toBe('Mine');
  });
});

describe('the address guard', () => {
  test('knows private addresses in every wrapping', () => {
    const v4 = ['127.0.0.1', '0.0.0.0', '10.1.2.3', '172.16.0.1', '192.168.1.1', '169.254.1.1', '100.64.0.1'];
    const v6 = [
      '::1',
      '::',
      'fe80::1%eth0',
      'fd00::1',
      'fec0::1',
      '::ffff:a00:1',
      '::7f00:1',
      '64:ff9b::a00:1',
      '2002:a00:1::',
    ];
    expect([...v4, ...v6].filter((address) => !isPrivate(address))).toEqual([]);
    expect([PUBLIC, `::ffff:${PUBLIC}`, `64:ff9b::${PUBLIC}`, '2606:2800::1'].filter(isPrivate)).toEqual([]);
  });

  test('a public site cannot lead to a private address', async () => {
    const network = await internet({ 'inner.test': '10.0.0.1', 'both.test': ['10.0.0.1', PUBLIC] });
    const decisions = [];
    const client = clientFor('http://site.test/', { network, onPrivate: (allowed) => decisions.push(allowed) });
    await get(client, 'http://site.test/', { start: true });
    for (const host of ['inner.test', '127.0.0.1', '[::ffff:7f00:1]', 'localhost', 'a.localhost']) {
      expect((await get(client, `http://${host}/`)).failure.reason).toBe('private-address');
    }
    expect((await get(client, 'http://both.test/')).status).toBe(200);
    expect([network.dialled, decisions]).toEqual([[PUBLIC, PUBLIC], [false]]);
  });

  test('a start address that turns private gains nothing', async () => {
    const names = { 'site.test': PUBLIC };
    const client = clientFor('site.test', { network: await internet(names) });
    await get(client, 'https://site.test/', { start: true });
    names['site.test'] = '192.168.1.1';
    expect((await get(client, 'http://site.test/', { start: true })).failure.reason).toBe('private-address');
  });

  test('a copy that starts on a private address may go to others', async () => {
    const network = await internet({ 'site.test': '192.168.1.1', 'inner.test': '10.0.0.1' });
    const decisions = [];
    const client = clientFor('http://site.test/', { network, onPrivate: (allowed) => decisions.push(allowed) });
    await get(client, 'http://site.test/robots.txt');
    expect([(await get(client, 'http://inner.test/')).status, decisions]).toEqual([200, [true]]);
    const resumed = clientFor('http://site.test/', { network, allowPrivate: true });
    expect((await get(resumed, 'http://inner.test/')).status).toBe(200);
  });
});

test('a name that never resolved is unknown, and one that stops resolving means the network is down', async () => {
  const names = { 'site.test': PUBLIC };
  const client = clientFor('site.test', { network: await internet(names) });
  expect((await get(client, 'http://nowhere.test/')).failure.reason).toBe('host-not-found');
  await get(client, 'http://site.test/');
  delete names['site.test'];
  expect((await get(client, 'https://site.test/')).failure.reason).toBe('network-down');
});

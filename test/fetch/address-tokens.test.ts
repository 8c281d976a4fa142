import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { settingsSchema } from '../../app/project.ts';
import { TokenMask } from '../../main/engine/fetch/address-tokens.ts';
import { NO_SECRETS, passwordProblem, takeSecrets } from '../../main/engine/fetch/secrets.ts';
import { cookiesOfCopy } from '../../main/engine/fetch/sites.ts';

const take = (...startUrls) => takeSecrets({ startUrls }, NO_SECRETS);

test.each(['access_token', 'apiKey', 'X-Amz-Signature', 'private_token', 'client_secret', 'password', 'key', 'sig'])(
  'the value of %s leaves the settings, and a renewed one leaves the same settings',
  (key) => {
    const { settings, secrets } = take(`site.test/?a=1&${key}=hush-0123456789#/route`);
    expect(settings.startUrls[0]).toMatch(/^site.test\/\?a=1&[\w-]+=sitefold-secret-\d+#\/route$/);
    expect(Object.values(secrets.tokens)).toEqual([{ key, value: 'hush-0123456789', origin: 'https://site.test' }]);
    expect(take(`site.test/?a=1&${key}=renewed-0123456789#/route`).settings).toEqual(settings);
    expect(takeSecrets(settings, secrets)).toEqual({ settings, secrets });
  },
);

test('ordinary queries stay, and addresses that differ only in their token stay apart', () => {
  const ordinary = 'https://site.test/?key=PROJ-12&code=de&pageToken=CAoQAA&author=ann&token=';
  expect(take(ordinary)).toEqual({ settings: { startUrls: [ordinary] }, secrets: NO_SECRETS });
  expect(new Set(take('site.test/?token=a', 'site.test/?token=b').settings.startUrls).size).toBe(2);
});

test('a token is hidden wherever the chunks of a page end, and a short one only after its key', async () => {
  const mask = new TokenMask({
    LONG: { key: 'token', value: 'hush%2F0123456789', origin: '' },
    SHORT: { key: 'pw', value: 'cat', origin: '' },
  });
  const page = 'a cat ?pw=cat&pw=cats "hush/0123456789" next=hush%252F0123456789 hush%2F0123456789';
  await fc.assert(
    fc.property(fc.nat(page.length), (cut) => {
      const { hidden, rest } = mask.hideUpTo(page.slice(0, cut), cut - mask.reach);
      expect(hidden + mask.hide(rest + page.slice(cut))).toBe('a cat ?pw=SHORT&pw=cats "LONG" next=LONG LONG');
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('a password that ends the host early is told from an @ in a path', () => {
  const broken = [
    'http://ann:2024/hush@host/',
    'ann:2024#x@site.test',
    'https://ann.lee:1?x@site.test/a',
    'ann:pa/ss@site.test',
    'ann:/x@127.0.0.1:81',
    'ann:p@s/s@site.test',
  ];
  const sound = [
    'localhost:3000/@ann',
    'wiki:8080/@ann',
    'site.test:8080/pkg@1.2/',
    'site.test:81/logo@2x.png',
    'site.test:81/?to=a@b.test',
    'ann:pass@site.test/@ann',
    'ann:pass@wiki:81/@ann',
    'site.test/a@b.test',
  ];
  expect(broken.filter((text) => !passwordProblem(text))).toEqual([]);
  expect(sound.filter(passwordProblem)).toEqual([]);
});

test("of a whole browser's cookies, only those of the copied sites are kept", async () => {
  const domains = ['www.site.com', 'site.com', '.site.com', 'mail.site.com', 'files.org', '.bank.com'];
  const all = domains.map((name) => ({ name, domain: name.replace(/^\./, ''), hostOnly: !name.startsWith('.') }));
  const kept = async (settings) => (await cookiesOfCopy(all, settingsSchema.parse(settings))).map(({ name }) => name);
  expect(await kept({ startUrls: ['www.site.com'] })).toEqual(domains.slice(0, 3));
  expect(await kept({ startUrls: ['docs.site.com'], allowedHosts: ['files.org'] })).toEqual(['.site.com', 'files.org']);
  expect(await kept({ startUrls: ['docs.site.com'], scope: 'domain' })).toEqual(domains.slice(0, 4));
});

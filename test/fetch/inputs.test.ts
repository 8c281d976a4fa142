import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { addressProblem, startCandidates } from '../../app/addresses.ts';
import { projectSchema } from '../../app/project.ts';
import { fromBrowserCookies, parseCookiesFile } from '../../main/engine/fetch/cookies-file.ts';
import { NO_SECRETS, parseHeaderLines, takeSecrets } from '../../main/engine/fetch/secrets.ts';
import { failureOfStatus, isTransient, retryAfterMs } from '../../main/engine/fetch/status.ts';

const asSaved = (text) => [
  Buffer.from(text),
  Buffer.from(`\ufeff${text.replaceAll('\n', ' \r\n\r\n')}`),
  Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
  Buffer.from(text.replaceAll('\n', '\r'), 'latin1'),
];

describe('a typed address', () => {
  test.each([
    [' Example.COM ', ['https://example.com/', 'http://example.com/']],
    ['localhost:8000/docs', ['https://localhost:8000/docs', 'http://localhost:8000/docs']],
    ['bücher.example', ['https://xn--bcher-kva.example/', 'http://xn--bcher-kva.example/']],
    ['<HTTP://ann:pw@example.com/a b>', ['http://example.com/a%20b']],
    ['http://a.test/#/guide', ['http://a.test/?sitefold-route=/guide']],
    ['[::1]:81', ['https://[::1]:81/', 'http://[::1]:81/']],
  ])('%j means %j', (typed, candidates) => {
    expect([startCandidates(typed), addressProblem(typed)]).toEqual([candidates, undefined]);
  });

  test.each(['', 'two words', 'ftp://a.test', 'mailto:a@b.test', 'a@b.test', '/home/a', 'C:\\a', '2024', 'http://'])(
    '%j is none',
    (typed) => expect([startCandidates(typed), addressProblem(typed)]).toEqual([[], expect.any(String)]),
  );

  test('a password is not repeated in a complaint', () => {
    for (const typed of ['ftp://ann:secret@a.test', 'ann:secret@a b', 'http://ann:se/cret@a.test']) {
      expect(addressProblem(typed)).not.toMatch(/cret/);
    }
  });

  test('any text gives candidates or a problem', async () => {
    const text = fc.oneof(fc.string({ unit: 'grapheme' }), fc.webUrl(), fc.domain(), fc.emailAddress());
    const agrees = (typed) => startCandidates(typed).length > 0 === (addressProblem(typed) === undefined);
    await fc.assert(fc.property(text, agrees), { seed: 1 });
  });
});

describe('a cookie file', () => {
  const text =
    '# Netscape HTTP Cookie File\n#HttpOnly_.A.test\tTRUE\t/\tTRUE\t2000000000\tid\ta b\nb.test\tfalse\t/x\tfalse\t0\tempty\t\n';
  const cookies = [
    {
      name: 'id',
      value: 'a b',
      domain: 'a.test',
      hostOnly: false,
      path: '/',
      secure: true,
      httpOnly: true,
      expires: 2e9,
    },
    {
      name: 'empty',
      value: '',
      domain: 'b.test',
      hostOnly: true,
      path: '/x',
      secure: false,
      httpOnly: false,
      expires: null,
    },
  ];

  test('reads however it was saved', () => {
    for (const file of [...asSaved(text), text.replaceAll('\t', '  '), `\ufeff${text}`]) {
      expect(parseCookiesFile(file)).toEqual(cookies);
    }
  });

  test("gives the same as a browser's cookies", () => {
    const fromBrowser = [
      { ...cookies[0], domain: '.a.test' },
      { ...cookies[1], expires: -1 },
    ];
    expect(fromBrowserCookies(fromBrowser)).toEqual(cookies);
  });

  test('is refused by line number, without showing the line', () => {
    expect(() => parseCookiesFile(`${text}id=secret`)).toThrow(/^Line 4(?!.*secret)/);
    expect(() => parseCookiesFile('[{"name": "id"}]')).toThrow(/JSON/);
    expect(() => parseCookiesFile(Buffer.alloc(0))).toThrow(/empty/);
  });
});

test('passwords leave the settings', () => {
  const input = { startUrls: ['http://ann:a%3A1@a.test/x', 'b.test/@ann'], proxy: 'bob:b2@proxy.test:3128' };
  const { settings, secrets } = takeSecrets(input, NO_SECRETS);
  expect(settings).toEqual({ startUrls: ['http://a.test/x', 'b.test/@ann'], proxy: 'http://proxy.test:3128' });
  expect(secrets.credentials).toEqual({ 'http://a.test': 'ann:a:1' });
  expect(takeSecrets(settings, secrets)).toEqual({ settings, secrets });
  expect(() => takeSecrets({ proxy: 'ftp://proxy.test' }, NO_SECRETS)).toThrow(/proxy/);
});

test('header lines are checked', () => {
  expect(parseHeaderLines([' X-Key : a: b ', ''])).toEqual([['X-Key', 'a: b']]);
  for (const line of ['secret', 'A B: secret', 'A: secret\r\nB: 2', 'Connection: secret']) {
    expect(() => parseHeaderLines([line])).toThrow(/^(?!.*secret).*eader/);
  }
});

test('statuses are named, and only some are worth another try', () => {
  const named = (status, headers = {}, body = '') => {
    const failure = failureOfStatus(status, headers, Buffer.from(body));
    return [failure.reason, isTransient(failure)];
  };
  expect(named(410, {}, '<div class="g-recaptcha">')).toEqual(['not-found', false]);
  expect(named(503)).toEqual(['server-busy', true]);
  expect(named(502)).toEqual(['server-error', true]);
  expect(named(403, { 'cf-mitigated': 'challenge' })).toEqual(['bot-challenge', false]);
  expect(named(503, {}, '<title>Just a moment...</title>')).toEqual(['bot-challenge', false]);
});

test("Retry-After is seconds, or a date on the server's clock", () => {
  const date = 'Mon, 01 Jan 2001 00:00:00 GMT';
  const waits = ['2', 'Mon, 01 Jan 2001 00:01:00 GMT', 'soon', '-1'].map((value) =>
    retryAfterMs({ date, 'retry-after': value }),
  );
  expect(waits).toEqual([2000, 60_000, undefined, undefined]);
});

test('a Basic challenge says how to give the password', () => {
  expect(failureOfStatus(401, { 'www-authenticate': 'Basic realm=x' }).detail).toContain('user:password@');
});

test("a project's date may be written with an offset or a space", () => {
  const read = (text) => projectSchema.shape.createdAt.safeParse(text).data;
  const moment = '2024-05-01T10:00:00.000Z';
  expect(['2024-05-01T15:30:00+05:30', '2024-05-01 10:00:00Z', 'soon'].map(read)).toEqual([moment, moment, undefined]);
});

import { Command } from 'commander';
import * as fc from 'fast-check';
import { split } from 'shlex';
import { expect, test } from 'vitest';
import { equivalentCommand, parseSize, sizeText } from '../../app/options.ts';
import { settingsSchema } from '../../app/project.ts';
import { shellLine } from '../../app/shell-quoting.ts';
import { addSettingOptions } from '../../main/cli/setting-options.ts';

test('sizes read as people write them', async () => {
  expect(['1500', '500k', '20MB', '1.5 GiB', ' 2g '].map(parseSize)).toEqual([
    1500,
    512_000,
    20 * 2 ** 20,
    1.5 * 2 ** 30,
    2 ** 31,
  ]);
  expect(['', 'k', '-1', '1,5M', '20 apples', '1e3'].map(parseSize).filter((size) => size !== undefined)).toEqual([]);
  await fc.assert(
    fc.property(fc.maxSafeNat(), (size) => parseSize(sizeText(size)) === size),
    { seed: 1 },
  );
});

test('the equivalent command parses back to the same settings', async () => {
  const limit = fc.option(fc.integer({ min: 1 }));
  const given = fc.record(
    {
      scope: fc.constantFrom('page', 'site', 'domain'),
      filters: fc.subarray(['-*.zip', "+example.com/it's/*", '-*[file]$HOME']),
      stripQuery: fc.subarray(['sid', 'example.com/*=a,b', 'example.com/p=']),
      obeyRobots: fc.boolean(),
      readSitemaps: fc.boolean(),
      sitemapUrls: fc.subarray(['https://example.com/map.xml?a&b']),
      gentle: fc.boolean(),
      depth: fc.option(fc.nat()),
      maxSize: limit,
      maxPages: limit,
      timeout: fc.constantFrom(0.5, 30, 90),
      userAgent: fc.option(fc.string().filter((text) => text.trim() !== '')),
      render: fc.constantFrom('auto', 'always', 'never'),
    },
    { requiredKeys: [] },
  );
  const roundTrip = fc.property(given, (some) => {
    const settings = settingsSchema.parse({ startUrls: ['https://example.com/?a=1&b=2'], ...some });
    const command = new Command().argument('<url...>').option('--out <dir>');
    const parsed = addSettingOptions(command);
    command.parse(split(equivalentCommand(settings, 'my "copy"')).slice(2), { from: 'user' });
    expect(command.opts().out).toBe('my "copy"');
    expect(settingsSchema.parse({ startUrls: command.args, ...parsed })).toEqual(settings);
  });
  await fc.assert(roundTrip, { seed: 1 });
});

test.each([
  ['C:\\copies\\site', 'C:\\copies\\site'],
  ['C:\\My copies\\', '"C:\\My copies\\\\"'],
  ["https://a.test/it's?a=1&b=%C3%A9", `"https://a.test/it's?a=1&b=%C3%A9"`],
  ['', '""'],
  ['say "a&b"', '"say ""a&b"""'],
  ['a%PATH%b$(c)', '"a"^%"PATH%b"^$"(c)"'],
])('on Windows, %j is suggested as %s', (word, quoted) => {
  expect(shellLine(['sitefold', word], 'Win32')).toBe(`sitefold ${quoted}`);
});

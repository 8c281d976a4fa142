import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  deadRules,
  formatStripRule,
  parseStripRule,
  ruleAdding,
  rulesKeepingApart,
  stripRuleProblem,
} from '../../app/rules/strip-query.ts';
import { hostAliasProblem, keyMaker, toAddress } from '../../app/rules/url-key.ts';

const DEFAULTS = { stripQuery: [], keepTrackingKeys: false, foldUrls: true, hostAliases: [] };
const keyOf = (url, settings = {}) => keyMaker({ ...DEFAULTS, ...settings }).keyOf(toAddress(url));
const queryAfter = (stripQuery, url) => new URL(keyOf(url, { stripQuery })).search;

test('an address is what a browser would send', () => {
  expect(toAddress('../b c?q=é#top', 'https://me:pw@Bücher.test:443/x/y/')).toBe(
    'https://xn--bcher-kva.test/x/b%20c?q=%C3%A9',
  );
  for (const text of ['mailto:a@b.test', 'file:///etc/hosts', 'http://', 'page.html'])
    expect(toAddress(text)).toBeUndefined();
});

describe('folding', () => {
  test.each([
    ['https://www.a.test//x///y', 'http://a.test/x/y'],
    ['http://a.test/%7eann/caf%c3%a9', 'http://a.test/~ann/caf%C3%A9'],
    ['http://a.test/Cat_%28pet%29?f[0]=1', 'http://a.test/Cat_(pet)?f%5B0%5D=1'],
    ['http://a.test/?z=1&&a=2&z=0&', 'http://a.test/?a=2&z=1&z=0'],
    ['http://a.test/?utm_source=mail&fbclid=1', 'http://a.test/'],
  ])('%s has the key %s', (url, key) => expect(keyOf(url)).toBe(key));

  test.each([
    ['/a%2Fb', '/a/b'],
    ['/?q=a%26b', '/?q=a&b'],
    ['/?q=a%2Bb', '/?q=a+b'],
    ['/%2541', '/A'],
    ['/Page', '/page'],
    ['/docs', '/docs/'],
    ['/?flag', '/?flag='],
  ])('%s and %s stay apart', (a, b) => expect(keyOf(`http://a.test${a}`)).not.toBe(keyOf(`http://a.test${b}`)));

  test('can be turned off, and stripping still works', () => {
    const key = keyOf('https://www.a.test//x?z=1&sid=2&a=3', { foldUrls: false, stripQuery: ['a.test=sid'] });
    expect(key).toBe('https://www.a.test//x?z=1&a=3');
  });

  test('follows aliases through chains, rings and ports', () => {
    const hostAliases = [
      'm.a.test,*.cdn.test=b.test',
      'b.test=www.a.test',
      'x.test=y.test',
      'y.test=x.test',
      'p.test:81=q.test',
    ];
    const hostOf = (host) => new URL(keyOf(`http://${host}/`, { hostAliases })).host;
    expect(['m.a.test', 'eu.cdn.test:8080', 'y.test', 'x.test', 'p.test:81', 'p.test'].map(hostOf)).toEqual([
      'a.test',
      'a.test:8080',
      'x.test',
      'x.test',
      'q.test',
      'p.test',
    ]);
    for (const bad of ['a.test', '=a.test', 'a.test=b.test/x', 'a b=c', 'a=*.b'])
      expect(hostAliasProblem(bad)).toBeTruthy();
  });
});

describe('strip-query', () => {
  test.each([
    [['sid'], 'http://a.test/?sid=1&side=2&SID=3&sid', '?SID=3&side=2'],
    [['x[*]'], 'http://a.test/?x%5B1%5D=1&x=2', '?x=2'],
    [['*'], 'http://a.test/?a=1&sitefold-route=/guide', '?sitefold-route=/guide'],
    [['sid', '*/shop/*=tab'], 'http://a.test/shop/?sid=1&tab=2&gclid=3', '?sid=1'],
    [['sid', '*/raw/*='], 'http://a.test/raw/?sid=1&gclid=3', '?gclid=3&sid=1'],
    [['https://WWW.a.test/Café/*=sid'], 'http://a.test/caf%C3%A9/?sid=1', ''],
    [['bücher.test=sid'], 'http://bücher.test:81/x?sid=1', ''],
    [['[::1]:81/*=sid'], 'http://[::1]:81/x?sid=1', ''],
    [['a.test=sid'], 'http://b.test/a.test?sid=1', '?sid=1'],
  ])('%j leaves %s with "%s"', (rules, url, query) => expect(queryAfter(rules, url)).toBe(query));

  test('explains a key', () => {
    const { explain } = keyMaker({ ...DEFAULTS, stripQuery: ['a.test=sid'] });
    expect(explain(toAddress('http://a.test/?%73id=1&utm_id=2&n=3'))).toEqual({
      key: 'http://a.test/?n=3',
      rule: 'a.test=sid',
      ignoredKeys: ['sid', 'utm_id'],
      strippedByRule: true,
    });
  });

  test.each([
    ['', /at least one key/],
    ['a b', /commas/],
    ['a&b', /commas/],
    ['=sid', /empty/],
    ['a.test/?x=sid', /query/],
    ['a.test/*', /looks like a pattern/],
    ['/forum/*=sid', /starts with the host/],
    ['a.test=sid=1', /second "="/],
    ['a.test/*[a-z=sid', /never closed/],
  ])('refuses "%s"', (rule, message) => expect(stripRuleProblem(rule)).toMatch(message));

  test('reads and writes a rule', () => {
    expect(formatStripRule(parseStripRule(' a.test/* = x , ,y '))).toBe('a.test/*=x,y');
    expect(formatStripRule({ pattern: null, keys: [] })).toBe('*=');
  });

  test.each([
    [['a', 'b'], [0]],
    [['a', 'x.test=b'], []],
    [['x.test/docs/*=a', 'www.x.test=b'], [0]],
    [['x.test=a', 'x.test/docs/*=b'], []],
    [
      ['x.test/*[file]=a', '*.php=b', '*/*=c'],
      [0, 1],
    ],
    [['*.x.test/*=a', 'x.test/*=b'], []],
  ])('in %j the rules %j can never win', (rules, dead) => expect(deadRules(rules)).toEqual(dead));

  test('adding a key loses none of the keys stripped before', () => {
    const at = 'http://a.test/shop/p?sid=1';
    expect(ruleAdding([], at, 'sid')).toEqual(['a.test/*=sid']);
    expect(ruleAdding(['ref', '*/raw/*='], at, 'sid')).toEqual(['ref', 'a.test/*=ref,sid', '*/raw/*=']);
    expect(ruleAdding(['a.test/*=ref'], at, 'sid')).toEqual(['a.test/*=ref,sid']);
    expect(ruleAdding(['*/shop/*=tab'], at, 'sid')).toEqual(['a.test/*=sid', '*/shop/*=tab,sid']);
    expect(queryAfter(ruleAdding([], at, 'a=b, c'), 'http://a.test/?a%3Db%2C%20c=1')).toBe('');
  });

  test('keeping apart covers one path, whatever is in it', () => {
    const rules = rulesKeepingApart(['sid'], 'http://a.test/k=v/*[x]');
    expect(rules.map(stripRuleProblem)).toEqual([undefined, undefined]);
    expect(queryAfter(rules, 'http://a.test/k=v/*[x]?sid=1')).toBe('?sid=1');
    expect(queryAfter(rules, 'http://a.test/k=v/x?sid=1')).toBe('');
  });
});

describe('for any address and settings', () => {
  const bits = [
    '/',
    '//',
    '&',
    '=',
    '?',
    '%',
    '%2',
    '%2e',
    '%41',
    '%25',
    '34',
    '%ff',
    'a',
    'sid',
    'utm_x',
    'é',
    ' ',
    '+',
    "'",
    '[',
    '*',
    '.',
    '\\',
    '^',
  ];
  const text = fc.array(fc.constantFrom(...bits), { maxLength: 12 }).map((parts) => parts.join(''));
  const origin = fc.constantFrom(
    'http://a.test',
    'https://www.www.a.test',
    'https://m.a.test:80',
    'http://b.test:443',
    'https://[::1]:8',
  );
  const address = fc.tuple(origin, text, text).map(([start, path, query]) => toAddress(`${start}/${path}?${query}`));
  const settings = fc.record({
    stripQuery: fc.shuffledSubarray(['sid', 'a.test/a*=a', 'www.a.test/*[file]=*', 'b.test=', '*/*.*=s*']),
    keepTrackingKeys: fc.boolean(),
    foldUrls: fc.boolean(),
    hostAliases: fc.shuffledSubarray(['m.a.test=www.a.test', 'a.test=b.test', 'b.test=m.a.test:81']),
  });
  const RUNS = { seed: 3, numRuns: 3000 };

  test('the key of a key is itself', async () => {
    await fc.assert(
      fc.property(address, settings, (url, chosen) => {
        const key = keyMaker(chosen).keyOf(url);
        expect(keyOf(key, chosen)).toBe(key);
      }),
      RUNS,
    );
  });

  test('an added key is stripped, and so is all that was before', async () => {
    await fc.assert(
      fc.property(address, settings, (url, chosen) => {
        const probe = toAddress(`${url}&extra=1`);
        const before = keyMaker(chosen).explain(probe);
        const after = keyMaker({ ...chosen, stripQuery: ruleAdding(chosen.stripQuery, before.key, 'extra') }).explain(
          probe,
        );
        expect(after.ignoredKeys).toEqual(expect.arrayContaining([...before.ignoredKeys, 'extra']));
      }),
      RUNS,
    );
  });

  test('a rule flagged as dead never wins', async () => {
    await fc.assert(
      fc.property(address, settings, (url, chosen) => {
        const dead = deadRules(chosen.stripQuery).map((index) => chosen.stripQuery[index]);
        expect(dead).not.toContain(keyMaker(chosen).explain(url).rule);
      }),
      RUNS,
    );
  });
});

import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { globLiteral, globSubject, matchesGlob, parseGlob } from '../../app/rules/glob.ts';

const matches = (pattern, subject) => matchesGlob(parseGlob(pattern), globSubject(subject));

test.each([
  ['*.ZIP', 'a.test/x/Y.zip', true],
  ['*.zip', 'a.test/y.zip?v=2', true],
  ['*.zip*[]', 'a.test/y.zip?v=2', false],
  ['*.zip', 'a.test/y.zip.html', false],
  ['a.test/*[name]', 'a.test/x/y', false],
  ['a.test/*[path].html', 'a.test/x?y.html', false],
  ['a.test/p*[param]*[]', 'a.test/p?x=1', true],
  ['a.test/p*[param]', 'a.test/page', false],
  ['a.test/*[A-C,0-9]', 'a.test/ab12', true],
  ['a.test/*(a-z)', 'a.test/ab', false],
  ['a.test/*[\\,,x]', 'a.test/x,x', true],
  ['a.test/?', 'a.test/x', false],
  ['*/two words/*', 'a.test/two%20words/', true],
])('%s against %s is %s', (pattern, subject, expected) => expect(matches(pattern, subject)).toBe(expected));

test.each(['*[a', '*(a', '*()', '*[z-a]', '*[>1MB]', 'x'.repeat(10_001)])(
  'malformed pattern %# is refused',
  (pattern) => expect(parseGlob(pattern)).toBeTypeOf('string'),
);

const MEANINGS = {
  a: 'a',
  b: 'b',
  '/': '/',
  '?': '\\?',
  '*': '.*',
  '*[file]': '[^/?]*',
  '*[path]': '[^?]*',
  '*[param]': '(\\?.*)?',
  '*[a]': 'a*',
  '*(a-b)': '[ab]',
  '*[]': '$',
};
const tokens = (maxLength) => fc.array(fc.constantFrom(...Object.keys(MEANINGS)), { maxLength });
const subjects = (maxLength) => fc.string({ unit: fc.constantFrom('a', 'b', '/', '?'), maxLength, size: 'max' });

test('a glob means what its regular expression does', async () => {
  await fc.assert(
    fc.property(tokens(5), subjects(7), (pattern, subject) => {
      const source = pattern.map((token) => MEANINGS[token]).join('');
      const expected = new RegExp(`^${source}(?:$|(?<!\\?.*)(?=\\?))`).test(subject);
      expect(matches(pattern.join(''), subject)).toBe(expected);
    }),
    { seed: 5, numRuns: 5000 },
  );
});

test('the steps stay within pattern length times subject length', async () => {
  function stepsOf(pattern, text) {
    let steps = 0;
    const counted =
      (method) =>
      (...values) => {
        steps++;
        return text[method](...values);
      };
    const methods = ['includes', 'startsWith', 'charAt', 'indexOf'].map((method) => [method, counted(method)]);
    matchesGlob(parseGlob(pattern.join('')), { length: text.length, ...Object.fromEntries(methods) });
    return steps;
  }
  const hostile = [[...Array(60).fill(['*[a]', '*', 'a']).flat(), '*(c)'], 'a'.repeat(2000)];
  await fc.assert(
    fc.property(tokens(40), subjects(300), (pattern, text) => {
      expect(stepsOf(pattern, text)).toBeLessThanOrEqual(2 * (pattern.length + 1) * (text.length + 1));
    }),
    { seed: 5, examples: [hostile] },
  );
});

test('a literal matches its own text', async () => {
  await fc.assert(
    fc.property(fc.string(), (text) => matches(`a.test/${globLiteral(text)}`, `a.test/${text}`)),
    { seed: 5, numRuns: 1000 },
  );
});

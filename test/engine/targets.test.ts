import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { toAddress } from '../../app/rules/url-key.ts';
import { PackedTargets } from '../../main/engine/admit/packed-targets.ts';
import { Resolver } from '../../main/engine/admit/resolver.ts';

test('packed targets come back as they were last set, or not at all', () => {
  const packed = new PackedTargets();
  const paths = (id) => [null, `a.test/${id}`, `a.test/${id}/index.html`, `a.test/${id}-other.html`];
  const targetOf = (id, round) => ({
    id,
    url: `https://a.test/${id}`,
    path: paths(id)[(id + round) % 4],
    hash: id - 9 + round,
    depth: id % 7,
    ways: 1 + (id % 15),
  });
  const ids = Array.from({ length: 5000 }, (_, at) => at + 1);
  for (const round of [0, 1]) for (const id of ids) packed.set(targetOf(id, round));
  const read = () => ids.map((id) => packed.get(`https://a.test/${id}`));
  expect(read()).toEqual(ids.map((id) => ((id + 1) % 4 === 3 ? undefined : targetOf(id, 1))));
  expect(packed.get('https://a.test/0')).toBeUndefined();
  packed.forgetAllBut(Int32Array.from({ length: 5001 }, (_, id) => (id === 12 ? 4 : 2 ** 30)));
  expect(read().filter(Boolean)).toEqual([targetOf(12, 1)]);
});

test('links resolve as a parser resolves them', async () => {
  const resolver = new Resolver();
  const path = fc
    .array(fc.constantFrom('a', 'B-1', '/', '.', '..', '../', '?q', '#f', ':', '%2e', ' '), { maxLength: 7 })
    .map((parts) => parts.join(''));
  const property = fc.property(path, path, (page, link) => {
    const base = toAddress(`https://a.test/${page}`);
    expect(resolver.at(base)(link)).toBe(toAddress(link, base));
  });
  await fc.assert(property, { seed: 20, numRuns: 5000 });
});

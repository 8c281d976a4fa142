import { globSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { expect, test } from 'vitest';

const ROOT = join(import.meta.dirname, '../..');
const SOURCES = globSync('{app,main}/**/*.ts', { cwd: ROOT }).map((path) => ({
  path: path.replaceAll('\\', '/'),
  text: readFileSync(join(ROOT, path), 'utf8'),
}));

const partOf = (path) => /^main\/engine\/([^/]+)/.exec(path)?.[1];
const importsOf = ({ path, text }) =>
  [...text.matchAll(/(?:from |import\()'(\.[^']+)'/g)].map(([, target]) => posix.join(posix.dirname(path), target));

test("the engine's parts import one way, types included", () => {
  const uses = new Map();
  for (const source of SOURCES.filter(({ path }) => partOf(path))) {
    const part = partOf(source.path);
    uses.set(
      part,
      [...(uses.get(part) ?? []), ...importsOf(source).map(partOf)].filter((other) => other !== part),
    );
  }
  expect(uses.size).toBeGreaterThan(10);
  // Parts that use no other are taken away until none is left, or only circles are.
  for (let size = 0; size !== uses.size; ) {
    size = uses.size;
    for (const [part, others] of uses) if (!others.some((other) => uses.has(other))) uses.delete(part);
  }
  const circles = [...uses].map(
    ([part, others]) => `${part} -> ${[...new Set(others)].filter((other) => uses.has(other))}`,
  );
  expect(circles).toEqual([]);
});

test('SQL stays in the store, apart from the databases of the search, the exports and an import', () => {
  const outside = SOURCES.filter(({ path }) => !path.startsWith('main/engine/store/'));
  const withSql = outside.filter(({ text }) =>
    /['"`\n]\s*(SELECT|INSERT|UPDATE|DELETE|PRAGMA|CREATE) [^a-z]|'node:sqlite'/.test(text),
  );
  expect(
    withSql.filter(({ path }) => !/^main\/engine\/(search|export|import)\//.test(path)).map(({ path }) => path),
  ).toEqual([]);
  const reachingIn = outside.filter((source) =>
    importsOf(source).some((target) => /store\/(database|change-row)\.ts$/.test(target)),
  );
  expect(reachingIn.map(({ path }) => path)).toEqual([]);
});

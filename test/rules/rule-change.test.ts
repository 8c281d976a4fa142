import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { copy } from '../support/copy.ts';
import { links, page, serve } from '../support/site.ts';

const fields = fc.shuffledSubarray(['n=1', 'sid=a', 'sid=b', 'ref=x', 'utm_id=1'], { maxLength: 3 });
const href = fc
  .tuple(fc.constantFrom('/a', '/b/', '/b/c'), fields)
  .map(([path, query]) => `${path}?${query.join('&')}`);
const rules = fc.shuffledSubarray(['sid', 'sid,ref', '*/b/*=r*', '*/c='], { minLength: 1, maxLength: 2 });

/** The entry page holds the time of the copy. */
const siteFiles = (made) => ({ ...made.files(), 'index.html': undefined });

test('a rule gives the same copy whether it is there from the start, added or taken away', async () => {
  const site = await serve();
  await fc.assert(
    fc.asyncProperty(fc.array(href, { minLength: 6, maxLength: 12 }), rules, async (hrefs, stripQuery) => {
      site.replace({ '*': ({ path, query }) => page(`${path} ${query.get('n')}`, links(...hrefs)) });
      const ruled = await copy(site, { stripQuery });
      const edited = await copy(site);
      const unruled = siteFiles(edited);

      const requests = site.log.length;
      await edited.run({ kind: 'apply' }, { stripQuery });
      expect(site.log).toHaveLength(requests);
      // A rule can also split pages, by keeping tracking keys, and those are still to be fetched.
      await edited.run();
      expect(siteFiles(edited)).toEqual(siteFiles(ruled));

      await ruled.run({ kind: 'copy' }, { stripQuery: [] });
      expect(siteFiles(ruled)).toEqual(unruled);
    }),
    { seed: 11, numRuns: 12, endOnFailure: true },
  );
}, 60_000);

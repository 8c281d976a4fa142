import { expect, test } from 'vitest';
import { pairsOf } from '../../main/engine/export/page/pieces.ts';
import { PostingsTable } from '../../main/engine/export/postings.ts';
import { Scratch } from '../../main/engine/export/scratch.ts';
import { wordsOf } from '../../main/engine/search/words.ts';

test('every word of a long page is counted, with more terms than fit in memory at once', async () => {
  const long = Array.from({ length: 140_000 }, (_, n) => `${n.toString(36)} the`).join('\n');
  const texts = ['The Café, the end', long, '', '東京都 tōkyō 𠮷野 the'];
  const tally = (counts, key, count) => counts.set(key, (counts.get(key) ?? 0) + count);
  const [expected, found] = [new Map(), new Map()];
  await Scratch.lend(async (scratch) => {
    const table = new PostingsTable(scratch);
    for (const [field, text] of texts.entries()) {
      const words = wordsOf(text);
      expect(table.add(field, text)).toBe(words.length);
      for (const term of [...words, ...pairsOf(words)]) tally(expected, `${term} ${field}`, 1);
    }
    for (const [term, list] of table.sorted()) {
      const numbers = JSON.parse(`[${list}]`);
      for (let at = 0; at < numbers.length; at += 2) tally(found, `${term} ${numbers[at]}`, numbers[at + 1]);
    }
  });
  expect(found.size).toBe(expected.size);
  expect([...expected].filter(([key, count]) => found.get(key) !== count)).toEqual([]);
});

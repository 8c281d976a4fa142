import { expect, test } from 'vitest';
import { settingsSchema } from '../../app/project.ts';
import { remedyForCard } from '../../app/remedies.ts';
import { editedSettings } from '../../app/rule-edits.ts';
import { keyMaker } from '../../app/rules/url-key.ts';

test.each([
  [['sid,id'], ['sid']],
  [['id'], []],
  [['a.test=id,sid'], ['a.test=sid']],
  [['i*,id'], ['i*,id', 'a.test/item=']],
  // Taking the later rule away would hand the page to the earlier one.
  [
    ['id', 'a.test=id'],
    ['id', 'a.test=id', 'a.test/item='],
  ],
])('"Keep these apart" turns %j into %j', (stripQuery, expected) => {
  const examples = ['https://m.a.test/item?id=1', 'https://m.a.test/item?id=2'];
  const settings = settingsSchema.parse({ startUrls: ['a.test'], hostAliases: ['m.a.test=a.test'], stripQuery });
  const { edit } = remedyForCard({ kind: 'rule-merges-pages', rule: stripQuery.at(-1), key: 'id', examples });
  const change = editedSettings(settings, edit);
  expect(change).toEqual({ stripQuery: expected });
  expect(new Set(examples.map(keyMaker({ ...settings, ...change }).keyOf)).size).toBe(2);
});

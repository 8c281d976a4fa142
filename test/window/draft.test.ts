import { expect, test } from 'vitest';
import { SETTING_NAMES } from '../../app/options.ts';
import { settingsSchema } from '../../app/project.ts';
import { draftOf, rebased } from '../../renderer/settings/draft.ts';

const saved = settingsSchema.parse({ startUrls: ['example.com'], maxSize: 1_500_000, retries: 5, filters: ['-*.zip'] });
const edited = (edits) => draftOf(saved, edits, () => {});

test('every setting reads back from its control unchanged', () => {
  const { typed } = edited({});
  const draft = edited(Object.fromEntries(SETTING_NAMES.map((name) => [name, typed(name)])));
  expect(draft).toMatchObject({ dirty: false, valid: true, values: saved });
});

test('values are read as people type them, and an emptied field is the default', () => {
  const { change } = edited({ maxPages: ' 10,000 ', maxRate: '1.5 MB', retries: '', filters: ' +a/* \r\n\r\n-b/*\n' });
  expect(change).toEqual({ maxPages: 10_000, maxRate: 1_572_864, retries: 2, filters: ['+a/*', '-b/*'] });
});

test.each([
  ['maxPages', '1,5', /^Page limit must be/],
  ['timeout', '0', /^Timeout must be more than 0/],
  ['maxSize', 'lots', /such as 500k/],
  ['filters', '+a/*\nzip', /^“zip”: a filter starts with/],
])('%s refuses %j and leaves the setting alone', (name, text, message) => {
  const draft = edited({ [name]: text });
  expect(draft.errors[name]).toMatch(message);
  expect(draft).toMatchObject({ valid: false, values: saved });
});

test('a draft takes on what was saved after it was begun', () => {
  const base = { filters: '-old\n-kept\n-mine', retries: '2', depth: '' };
  const edits = { filters: '-old\n-kept\n-typed', retries: '9', depth: '3' };
  const now = { ...saved, filters: ['-kept', '-mine', '-new'] };
  expect(rebased(edits, base, now)).toEqual({ filters: '-kept\n-typed\n-new', depth: '3' });
});

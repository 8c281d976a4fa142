import { expect, test } from 'vitest';
import { openService } from '../support/service.ts';
import { page, redirect, serve } from '../support/site.ts';

test("the wizard's check says why a password would go unused, and sends it nowhere else", async () => {
  const elsewhere = await serve({ '*': page('guest') });
  const site = await serve({ '/': redirect(elsewhere.url()) });
  const { api } = await openService();
  for (const typed of [`http://ann:hush@${site.host}/`, `ann:hush@${elsewhere.host}`]) {
    expect((await api.checkAddress({ startUrls: [typed] })).failure).toEqual({
      reason: 'credentials-unused',
      detail: expect.stringContaining(elsewhere.url('')),
    });
  }
  expect(elsewhere.log).toEqual([]);
});

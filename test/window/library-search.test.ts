import { expect, test } from 'vitest';
import { pdf } from '../support/pdf.ts';
import { links, page, serve } from '../support/site.ts';
import { drive, eventually, READY } from './drive.ts';

test('one box searches every copy, and a hit in a PDF opens at its page', async () => {
  const app = await drive();
  const sites = [
    await serve({
      '/': page('Harbour', links('/tides.pdf')),
      '/tides.pdf': pdf('One', 'Two', 'Three', 'The lighthouse', 'Five'),
    }),
    await serve({ '/': page('Coast', '<p>A lighthouse on a rock</p>') }),
  ];
  for (const site of sites) {
    await app.copy(site.url());
    await app.heading(READY);
    await app.library();
  }
  const box = app.named('searchbox', 'Search your library');
  await box.fill('zeppelin');
  await app.sees('No copy has these words');
  await box.fill('lighthouse');
  await app.sees('A lighthouse on a rock');
  await app.sees('tides.pdf, page 4');
  await app.click(/tides.pdf, page 4/);

  const sheet = app.reader.getByRole('region', { name: 'Page 4 of 5' });
  await sheet.getByText('The lighthouse').waitFor();
  await eventually(() => sheet.evaluate(() => [...CSS.highlights.get('found')].map(String))).toEqual(['lighthouse']);
  expect(await sheet.evaluate((element) => Math.abs(element.getBoundingClientRect().top))).toBeLessThan(20);
  expect(await app.named('searchbox', 'Search this copy').inputValue()).toBe('lighthouse');
});

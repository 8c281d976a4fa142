import { existsSync } from 'node:fs';
import { createServer } from 'node:https';
import { expect, test } from 'vitest';
import { certificate, listen } from '../fetch/support.ts';
import { file, page as html, links, png, redirect, serve, status } from '../support/site.ts';
import { drive, manyPages, READY, savedFiles } from './drive.ts';

const numbered = (count, path) => Array.from({ length: count }, (_, n) => path.replace('N', n));
const sitemapOf = (site, paths) =>
  file(
    'application/xml',
    `<urlset>${paths.map((path) => `<url><loc>${site.url(path)}</loc></url>`).join('')}</urlset>`,
  );

test('chosen sections come with what they need and nothing else, and answers stay with their address', async () => {
  const listed = [...numbered(60, '/blog/post-N/'), ...numbered(4, '/docs/N/'), ...numbered(45, '/my-post-N/')];
  const theme = '<link rel="stylesheet" href="/blog/wp-content/theme.css"><img src="/blog/logo.png">';
  const site = await serve((self) => ({
    '*': ({ path }) => html(path, theme + links('/blog', '/blog?page=2', '/tag/a/')),
    '/robots.txt': file('text/plain', 'User-agent: *\nDisallow: /docs/3/'),
    '/sitemap.xml': sitemapOf(self, listed),
    '/blog/wp-content/theme.css': file('text/css', 'h1 { color: green }'),
    '/blog/logo.png': png(),
  }));
  const closed = await serve({
    '/': redirect('/index.php/Main'),
    '/index.php/Main': html('Closed'),
    '/robots.txt': file('text/plain', 'User-agent: *\nDisallow: /'),
  });
  const app = await drive();
  const address = app.named('textbox', 'Website address');
  await app.click('New copy');
  await address.fill(closed.url());
  await app.click('I have permission');
  await app.sees('robots.txt is ignored');
  await app.click('Next');
  await app.sees(new RegExp(`^Everything under ${closed.host}$`));
  await app.click('Back');

  await address.fill(site.url('/?from=here'));
  await app.click('Next');
  await app.named('checkbox', '/docs/').uncheck();
  await app.click('Back');
  await address.fill(site.url());
  await app.click('Next');
  expect(await app.named('checkbox', '/docs/').isChecked()).toBe(true);

  await app.click('None');
  expect(await app.named('checkbox', '/blog/').isChecked()).toBe(false);
  await app.click('Only this: /docs/');
  await app.click('What is in Single pages');
  await app.named('checkbox', '/my-post-44/').check();
  expect(await app.named('checkbox', 'Everything else').isChecked()).toBe(false);
  await app.click('Next');
  await app.sees('About 4 pages');
  await app.click('Start copying');
  await app.heading(READY);
  const asked = new Set(site.log.map(({ path }) => path).filter((path) => !/^\/[\w-]+\.\w+$/.test(path)));
  expect([...asked].sort()).toEqual(
    ['/', '/blog/logo.png', '/blog/wp-content/theme.css', ...numbered(3, '/docs/N/'), '/my-post-44/'].sort(),
  );
});

test('a mistyped address is corrected after the start, and a pasted list gives just its pages', async () => {
  const site = await serve({ ...manyPages(6), '/mistyped': status(418) });
  const app = await drive();
  const { port } = await listen(createServer(certificate('self-signed')));
  const address = app.named('textbox', 'Website address');
  await app.click('New copy');
  await address.fill(`http://127.0.0.1:${port}/`);
  await app.click('Use https://');
  await app.named('button', 'Trust this site').waitFor();
  await app.click('Cancel');

  await app.copy(site.url('/mistyped'));
  await app.heading(/^Nothing was saved/);
  const mistaken = await app.folder();
  await app.click('Change the address');
  expect(await address.inputValue()).toBe(site.url('/mistyped'));

  const [home, one, two] = ['/', '/p1.html', '/p2.html'].map(site.url);
  await address.fill(
    `Recipes\n${home} - Home\n${one},The first\n${two} | Second\n${site.host}/p3.html ${site.host}/p4.html`,
  );
  await app.sees('5 addresses');
  await app.sees('Line 1: "Recipes" is not a website address');
  await app.click('Next');
  await app.click('Next');
  await app.click('Start copying');
  await app.heading(READY);
  expect(savedFiles(await app.folder(), site)).toHaveLength(5);
  expect(existsSync(mistaken)).toBe(false);

  await app.click('Settings');
  const addresses = app.named('textbox', 'Addresses');
  const listed = await addresses.inputValue();
  for (const [path, ending] of [
    ['/mistyped', /^Copied, with 1 gap/],
    ['/p5.html', READY],
  ]) {
    await app.click('Settings');
    await addresses.fill(`${listed}\n${site.url(path)}`);
    await app.click('Apply');
    await app.sees('No changes to apply.');
    await app.click('Overview');
    await app.heading(ending);
  }
  await app.click('Read', app.named('region', 'Status'));
  await app.reader.getByText(`${site.host}/p5.html`).waitFor();
  await app.reader.getByRole('link', { name: 'Page 2' }).click();
  await app.reader.getByRole('heading', { name: 'Page 2' }).waitFor();
});

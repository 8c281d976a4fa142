import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { SETTING_FIELDS } from '../../app/options.ts';
import { filesHolding } from '../support/cli.ts';
import { headless, membersSite, onPosix } from '../support/members.ts';
import { file, page as html, links, png, serve, status, tempDir } from '../support/site.ts';
import { drive, eventually, manyPages, READY, savedFiles } from './drive.ts';

test('every setting has a control, and every row action changes the copy', async () => {
  const other = await serve({ '/listed.html': html('Listed elsewhere') });
  const site = await serve({
    '/docs/': html('Docs', links('/outside.html', 'late.html', 'dot.png', 'list?tab=1', 'list?tab=2')),
    '/outside.html': html('Outside'),
    '/docs/dot.png': png(),
    '/docs/list': ({ query }) => html(`List ${query.get('tab')}`),
    '/sitemap.xml': file('application/xml', `<urlset><url><loc>${other.url('/listed.html')}</loc></url></urlset>`),
  });
  const app = await drive();
  const labels = new Set();
  const noteLabels = async () => {
    for (const label of await app.page.locator('label').allInnerTexts()) labels.add(label.split('\n')[0]);
  };
  await app.plan(site.url('/docs/'));
  await app.click('Advanced');
  await app.named('textbox', 'Connections').waitFor();
  await noteLabels();
  await app.click('Rules');
  await app.click('Edit as text');
  await app.named('textbox', 'Strip-query rules').fill('tab');
  await app.named('textbox', 'Allowed file types').fill('text/html');
  await noteLabels();
  expect(Object.values(SETTING_FIELDS).filter(({ label }) => !labels.has(label))).toEqual([]);
  await app.click('Done');
  await app.click('Start copying');
  await app.heading(/^Ready./);
  site.add({ '/docs/late.html': html('Late') });

  for (const [tab, row, action, saved] of [
    ['Problems', 'late.html', 'Retry', 'Late'],
    ['Skipped', 'outside.html', 'Include', 'Outside'],
    ['Type mismatches', 'dot.png', 'Allow this type', 'dot.png'],
    ['Sitemap', 'listed.html', 'Allow this host', 'Listed elsewhere'],
    ['Duplicates', '/docs/list', 'Keep these apart', 'List 2'],
  ]) {
    await app.tab(tab);
    await app.click(action, app.row(row));
    await app.tab('Saved');
    await app.row(saved).waitFor();
    await app.heading(/^Ready/);
  }
  await app.click('Read', app.row('Outside'));
  await app.reader.getByRole('heading', { name: 'Outside' }).waitFor();
});

test('two copies run at once through a reload; one is trimmed and limited, the other stopped', async () => {
  const slowSite = (title) => {
    const routes = manyPages(300, title);
    return serve({ '*': ({ path }) => (routes[path] ? sleep(path === '/' ? 0 : 600, routes[path]) : status(404)) });
  };
  const sites = { First: await slowSite('First'), Second: await slowSite('Second') };
  const app = await drive();
  for (const [title, site] of Object.entries(sites)) {
    await app.plan(site.url());
    await app.click('Advanced');
    await app.named('textbox', 'Connections').fill('1');
    await app.named('textbox', 'Name').fill(title);
    await app.click('Start copying');
    await app.row(title).waitFor();
    await app.library();
  }
  await app.page.reload();
  for (const title of Object.keys(sites)) await app.named('article', title).getByText('Copying').waitFor();

  await app.named('link', 'First').click();
  await app.tab('Waiting');
  await app.named('searchbox', 'Search this list').fill('p299');
  await app.click('Skip', app.row('p299'));
  await app.tab('Skipped');
  await app.row('p299').waitFor();
  await app.click('Speed and limits');
  await app.named('textbox', 'Page limit').fill('2');
  await app.click('Apply');
  await app.heading(/up to the page limit/);

  await app.named('link', /Second/).click();
  await app.click('Stop and keep');
  await app.heading(/^Stopped, with \d+ to go$/);
  await app.named('button', 'Resume').waitFor();
  expect(savedFiles(await app.folder(), sites.Second).length).toBeGreaterThan(1);
});

test('a cancelled export leaves nothing, and dropped pages go only when asked', async () => {
  const site = await serve({
    ...manyPages(2),
    '/p0.html': html('Page 0', links('/large.bin')),
    '/large.bin': file('application/octet-stream', randomBytes(80e6)),
  });
  const app = await drive();
  await app.copy(site.url());
  await app.heading(READY);
  const dropped = join(await app.folder(), site.folder, 'p1.html');
  const out = tempDir();

  await app.click('Export');
  await app.dialog.getByRole('radio', { name: 'Archive', exact: true }).check();
  await app.named('radio', 'WARC archive').check();
  await app.named('textbox', 'Save as').fill(join(out, 'site.warc.gz'));
  await app.click('Export', app.dialog);
  await app.click('Cancel export');
  await app.sees('The export was cancelled');
  expect(readdirSync(out)).toEqual([]);
  await app.click('Cancel');

  site.add({ '/p1.html': status(404) });
  await app.click('Update');
  await app.click('Remove dropped pages');
  expect(existsSync(dropped)).toBe(true);
  await app.click('Remove', app.dialog);
  await eventually(() => existsSync(dropped)).toBe(false);
  await app.named('button', 'Remove dropped pages').waitFor({ state: 'detached' });
});

onPosix("a members' site is signed in to in the wizard, and again when the session ends", async () => {
  // The script stands for the person who fills in the form.
  const { site, entered } = await membersSite(5, '<script>location = "/enter"</script>');
  const app = await drive({ env: headless() });
  async function signIn(times) {
    await app.click('Sign in');
    await entered(times);
    await app.click('I have signed in');
  }
  await app.click('New copy');
  await app.named('textbox', 'Website address').fill(site.url());
  await signIn(1);
  await app.sees('Signed in');
  await app.click('Next');
  await app.click('Next');
  await app.click('Start copying');
  await app.named('region', 'Needs your decision').waitFor();
  await signIn(2);
  await app.heading(READY);
  const folder = await app.folder();
  expect(savedFiles(folder, site)).toHaveLength(9);
  expect(filesHolding(join(folder, site.folder), 'password')).toEqual([]);

  await app.click('Settings');
  await app.click('Forget sign-in');
  await app.sees('Not signed in');
  expect(filesHolding(app.home, 'token-')).toEqual([]);
});

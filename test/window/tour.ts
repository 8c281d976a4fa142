import { setTimeout as sleep } from 'node:timers/promises';
import { file, page as html, links, serve, status } from '../support/site.ts';
import { READY } from './drive.ts';

const paths = ['/guide/a.html', '/guide/b.html', '/news/a.html', '/news/b.html'];

/** Visits every screen and dialog, and calls `look` with its name. */
export async function tour(app, look) {
  let held = true;
  const site = await serve((self) => ({
    ...Object.fromEntries(paths.map((path) => [path, html(`Tides, ${path}`, '<p>High water at noon.</p>')])),
    '/': html('Harbour handbook', links('/slow.html', '/broken.html', '/gone.html')),
    '/broken.html': status(403),
    async '/slow.html'() {
      while (held) await sleep(50);
      return html('Slow');
    },
    '/sitemap.xml': file(
      'application/xml',
      `<urlset>${paths.map((path) => `<url><loc>${self.url(path)}</loc></url>`).join('')}</urlset>`,
    ),
  }));
  async function lookAtDialog(name, text) {
    await app.dialog.getByText(text).first().waitFor();
    await look(name);
    await app.click('Close', app.dialog);
    await app.dialog.waitFor({ state: 'detached' });
  }

  await app.heading('Keep a website for good');
  await look('welcome');
  await app.click('Try the demo site');
  await app.heading(READY);
  for (const tab of ['Saved', 'Duplicates', 'Type mismatches', 'Sitemap']) {
    await app.tab(tab);
    await app.page.getByRole('cell').first().waitFor();
    await look(tab);
  }
  await app.click('Rules');
  await app.click('Add a rule');
  await app.named('combobox', 'Keys of rule 2').pressSequentially('ref,');
  await app.named('textbox', 'Test an address').fill(site.url('/page?ref=1'));
  await app.sees('Winning rule');
  await app.sees('met so far.');
  await look('rules');
  await app.click('Settings');
  await app.named('textbox', 'Size limit').fill('lots');
  await look('settings');
  await app.click('Overview');
  await app.click('Export');
  await lookAtDialog('export', 'ZIP file');
  await app.menu('Keep up to date');
  await lookAtDialog('schedule', 'Weekly');
  await app.menu('Remove');
  await lookAtDialog('remove', 'Keep the files');
  await app.menu('Equivalent command');
  await lookAtDialog('command', 'sitefold copy');
  await app.click('Read', app.named('region', 'Status'));
  await app.reader.getByRole('heading').first().waitFor();
  await look('reader');
  await app.page.getByLabel('Search this copy').fill('star');
  await app.page.keyboard.press('Enter');
  await app.sees(/^\d+ results$/);
  await look('search');
  await app.named('textbox', 'Original address').fill('example.test/missing');
  await app.page.keyboard.press('Enter');
  await app.named('button', 'Open online').waitFor();
  await look('not in the copy');

  await app.library();
  await app.click('New copy');
  await app.named('textbox', 'Website address').fill(site.url('/gone.html'));
  await app.named('button', 'Check again').waitFor();
  await look('wrong address');
  await app.named('textbox', 'Website address').fill(`Tides\n${site.url()}\n${site.url(paths[0])}`);
  await app.sees('1 line is left out');
  await look('a list');
  await app.named('textbox', 'Website address').fill(site.url());
  await app.sees('Harbour handbook');
  await look('which site');
  await app.click('Next');
  await app.click('What is in /news/');
  await look('how much');
  await app.click('Next');
  await look('ready');
  await app.click('Advanced');
  await look('advanced');
  await app.click('Start copying');
  await app.row('Harbour handbook').waitFor();
  await app.tab('Waiting');
  await look('running');
  await app.click('Pause');
  await app.tab('Skipped');
  await app.sees('Nothing was skipped');
  await look('paused, with an empty list');
  await app.click('Resume');
  await app.click('Speed and limits');
  await lookAtDialog('limits', 'Connections');
  await app.library();
  await look('library');
  await app.click('Preferences');
  await lookAtDialog('preferences', 'Appearance');

  held = false;
  await app.named('link', 'Harbour handbook').click();
  await app.heading(/^Copied, with/);
  await app.tab('Problems');
  await app.row('gone.html').waitFor();
  await look('gaps');
  await app.click('See the causes');
  await lookAtDialog('causes', 'Gaps in the copy');
  site.add({ [paths[0]]: html(`Tides, ${paths[0]}`, '<p>High water at one.</p>'), [paths[1]]: status(404) });
  await app.click('Update');
  await app.sees('1 no longer on the site');
  await app.tab('Changes');
  await app.row('Changed').waitFor();
  await look('changes');
  await app.click('What changed');
  await lookAtDialog('diff', 'High water at one.');

  const blog = await serve({
    '/': html('Kiln diary', links('/?replytocom=1'), '<meta name="generator" content="WordPress 6.8">'),
  });
  await app.library();
  await app.click('New copy');
  await app.named('textbox', 'Website address').fill(blog.url());
  await app.sees('This is a WordPress site.');
  await look('a known application');
  await app.click('Next');
  await app.click('Next');
  await app.click('Start copying');
  await app.heading(READY);
  await app.page.getByText('Clutter left out').click();
  await app.named('button', 'Include: Reply forms').waitFor();
  await look('clutter');
}

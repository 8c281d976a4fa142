import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { page as html, links } from '../support/site.ts';
import { openWindow } from '../support/window.ts';

/** The app in a browser, with the steps that most tests share. An error on the page fails the test. */
export async function drive(options = {}) {
  const window = await openWindow(options);
  const { page } = window;
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message));
  page.setDefaultTimeout(25_000);
  onTestFinished(async () => {
    await window.close();
    expect(errors).toEqual([]);
  });

  const named = (role, name, within = page) => within.getByRole(role, { name, exact: typeof name === 'string' });
  const app = {
    ...window,
    named,
    dialog: page.getByRole('dialog'),
    reader: page.frameLocator('[title=Reader]').frameLocator('iframe'),
    click: (name, within) => named('button', name, within).click(),
    heading: (name) => named('heading', name).waitFor(),
    sees: (text) => page.getByText(text).first().waitFor(),
    row: (text) => page.getByRole('row').filter({ hasText: text }),
    tab: (name) => named('tab', name).click(),
    library: () => named('link', 'Library').click(),
    async menu(name) {
      await app.click(/^More for/);
      await named('menuitem', name).click();
    },
    /** Goes through the wizard as far as its last step. */
    async plan(address) {
      await app.click('New copy');
      await named('textbox', 'Website address').fill(address);
      await app.click('Next');
      await app.click('Next');
    },
    async copy(address) {
      await app.plan(address);
      await app.click('Start copying');
    },
    /** The folder of the copy on screen. */
    async folder() {
      await app.click('Settings');
      const folder = await named('textbox', 'Folder').inputValue();
      await app.click('Overview');
      return folder;
    },
  };
  return app;
}

export const READY = 'Ready to read offline';

export const eventually = (read) => expect.poll(read, { timeout: 20_000 });

export const savedFiles = (folder, site) =>
  readdirSync(join(folder, site.folder), { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());

/** Routes for a home page that links to `count` others. */
export function manyPages(count, title = 'Many pages') {
  const paths = Array.from({ length: count }, (_, n) => `/p${n}.html`);
  return {
    '/': html(title, links(...paths)),
    ...Object.fromEntries(paths.map((path, n) => [path, html(`Page ${n}`, `<p>Words of page ${n}.</p>`)])),
  };
}

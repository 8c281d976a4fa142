import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test, vi } from 'vitest';
import { filesOf } from '../support/copy.ts';
import { links, page, redirect, serve } from '../support/site.ts';
import { drive, READY } from '../window/drive.ts';
import { headlessBrowser } from './support.ts';

const PASSWORD = 'correct-horse-battery';
const PAGES = Array.from({ length: 20 }, (_, n) => `/notes/${n}`);

/** Its first session expires after half of the pages. */
async function membersSite() {
  const sessions = [];
  let pagesLeft = PAGES.length / 2;
  const members = (reply) => (request) => {
    const session = sessions.find(({ token }) => request.headers.cookie?.includes(token));
    const hasExpired = session === sessions[0] && PAGES.includes(request.path) && --pagesLeft < 0;
    return session?.userAgent === request.headers['user-agent'] && !hasExpired ? reply : redirect('/login');
  };
  const site = await serve({
    '/': members(page('Members', links(...PAGES, '/logout'))),
    ...Object.fromEntries(PAGES.map((path) => [path, members(page(`Secret ${path}`))])),
    '/login': page(
      'Sign in',
      '<form method="post" action="/enter"><input name="user"><input type="password" name="password"><button>Sign in</button></form>',
    ),
    async '/enter'({ headers }, response) {
      if (!(await text(response.req)).includes(PASSWORD)) return redirect('/login');
      const token = `session-token-${sessions.length}`;
      sessions.push({ token, userAgent: headers['user-agent'] });
      return redirect('/', { 'set-cookie': `id=${token}; HttpOnly; Path=/` });
    },
  });
  return site;
}

const holds = (dir, secret) =>
  readdirSync(dir, { recursive: true, withFileTypes: true }).some(
    (entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(secret),
  );

test('a member signs in, is signed out half-way, signs in again, and gets every page', async () => {
  const site = await membersSite();
  // The test plays the person in the sign-in window through a second way in, on a port known to be free.
  const spare = await serve();
  await spare.stop();
  vi.stubEnv('SITEFOLD_BROWSER', headlessBrowser(`--remote-debugging-port=${new URL(spare.url()).port}`));
  onTestFinished(() => void vi.unstubAllEnvs());
  const app = await drive();

  async function signIn() {
    await app.named('button', 'Sign in').first().click();
    await app.named('button', 'I have signed in').waitFor();
    const window = await chromium.connectOverCDP(spare.url());
    const tab = await vi.waitUntil(() => window.contexts().flatMap((context) => context.pages())[0], 20_000);
    await tab.fill('[name=password]', PASSWORD);
    await tab.press('[name=password]', 'Enter');
    await tab.getByRole('heading', { name: 'Members' }).waitFor();
    await app.click('I have signed in');
    await app.dialog.waitFor({ state: 'detached' });
  }

  await app.click('New copy');
  await app.named('textbox', 'Website address').fill(site.url());
  await signIn();
  await app.sees('Signed in');
  for (const step of ['Next', 'Next', 'Start copying']) await app.click(step);
  await app.sees('You were signed out');
  await signIn();
  await app.heading(READY);

  const folder = await app.folder();
  const saved = Object.values(filesOf(folder)).join('');
  for (const path of PAGES) expect(saved).toContain(`<h1>Secret ${path}</h1>`);
  expect(saved).not.toContain('type="password"');
  expect(site.requests('/logout')).toEqual([]);
  expect([holds(folder, 'session-token'), holds(folder, PASSWORD), holds(app.home, PASSWORD)]).toEqual([
    false,
    false,
    false,
  ]);
}, 120_000);

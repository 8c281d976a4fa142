import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, onTestFinished } from 'vitest';
import { launchBrowser } from '../support/browser.ts';

let browser;
afterAll(async () => (await browser)?.close());

export const fileOf = (made, url) =>
  pathToFileURL(
    join(
      made.dir,
      made.query((store) => store.addresses.destination(made.row(url)).path),
    ),
  ).href;

/** A tab at `address`, which lists the requests that it finished and the errors of its scripts. */
export async function open(address) {
  browser ??= launchBrowser();
  const tab = await (await browser).newPage();
  onTestFinished(() => tab.close());
  const seen = { loaded: [], errors: [] };
  tab.on('requestfinished', (request) => seen.loaded.push(request.url()));
  tab.on('pageerror', (error) => seen.errors.push(error.message));
  tab.setDefaultTimeout(20_000);
  await tab.goto(address);
  return Object.assign(tab, seen);
}

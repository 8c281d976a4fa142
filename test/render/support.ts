import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openInstalledBrowser } from '../../main/engine/render/chrome.ts';
import { findBrowser } from '../../main/engine/render/find-browser.ts';
import { createRenderer } from '../../main/engine/render/renderer.ts';
import { file, tempDir } from '../support/site.ts';

export const js = (source) => file('text/javascript', source);
export const json = (value) => file('application/json', JSON.stringify(value));
export const shell = (script, body = '<main></main>') =>
  file(
    'text/html',
    `<!doctype html><title>App</title><body>${body}<script>const main = document.querySelector('main');${script}</script>`,
  );

export const startRenderer = (options = {}) =>
  createRenderer({ openBrowser: openInstalledBrowser, userAgent: 'Tester/1', tabs: 3, ...options });

/** Renders a site that exists only as a table of answers: a request that went round the table would fail. */
export async function renderFrom(renderer, routes, url = 'http://site.test/', signal = undefined) {
  const asked = [];
  const answer = async (question) => {
    asked.push(question);
    const route = routes[question.url] ?? routes[new URL(question.url).pathname];
    const reply = typeof route === 'function' ? await route(question) : route;
    return reply && { status: reply.status ?? 200, headers: reply.headers, body: Buffer.from(reply.body) };
  };
  const result = await renderer.render(url, answer, signal);
  return {
    ...(typeof result === 'object' ? result : { result }),
    asked,
    paths: asked.map((q) => new URL(q.url).pathname),
  };
}

/** A program for SITEFOLD_BROWSER that opens sign-in windows without a display. */
export function headlessBrowser(flags = '') {
  const program = join(tempDir(), 'browser');
  // The tests' own browser is found the same way, and is told from Sitefold's by its profile.
  const script = `case "$*" in *sitefold-browser-*) set -- --headless ${flags} "$@";; esac\nexec "${findBrowser()}" "$@"`;
  writeFileSync(program, `#!/bin/sh\n${script}`, { mode: 0o755 });
  return program;
}

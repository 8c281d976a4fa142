import { expect, test } from 'vitest';
import { scan } from './support.ts';

const APP = '<script src=/app.js></script>';
const PROSE = `<p>${'The harbour dries out at low water. '.repeat(10)}</p>`;
const LOGIN = '<form method=post><label>Name <input name=u></label><input type=password><button>Go</button></form>';

test.each([
  `<title>App</title><noscript>You need to enable JavaScript to run this app.</noscript><div id=root></div>${APP}`,
  `<div id=app>Loading...</div><script>window.$docsify = {}</script>${APP}`,
  `<app-root><img src=spinner.gif></app-root>${APP}`,
  `<header>Tides</header><div id=root><div class=spinner></div></div><script type=module src=/m.js></script>`,
  `<main>Loading…</main><script>fetch('/api').then(show)</script>`,
  `<p>Please enable JavaScript to continue.</p>${APP}`,
])('a shell: %s', (page) => expect(scan(page).scriptShell).toBe(true));

test.each([
  `<p>Hi</p><main></main>${APP}`,
  `<h1>Loading a kiln</h1>${APP}`,
  `<p>42</p>${APP}`,
  `<img src=photo.jpg>${APP}`,
  `<div id=root><p>Made on the server</p></div>${APP}`,
  `${PROSE}<div id=app></div>${APP}`,
  `${APP}<frameset><frame src=a></frameset>`,
  `<meta http-equiv=refresh content="0;url=/new">${APP}`,
  `<script>location.replace('index.html')</script><noscript><a href=index.html>Index</a></noscript>`,
  '<div id=root></div><script type=application/ld+json>{}</script>',
  '',
])('no shell: %s', (page) => expect(scan(page).scriptShell).toBe(false));

test.each([
  `<p>Members only</p>${LOGIN}`,
  `<title>Sign in</title><nav>${'<a href=/a>A</a>'.repeat(80)}</nav>${PROSE}${LOGIN}<footer>${PROSE.repeat(5)}</footer>`,
  `<h1>Log in</h1><div class=modal>${LOGIN}</div>`,
])('a sign-in form (%#)', (page) => expect(scan(page).signInForm).toBe(true));

test.each([
  `<h1>Harbour</h1>${PROSE}${LOGIN}`,
  `<h1>Harbour</h1><p>Short.</p><aside>${LOGIN}</aside>`,
  `<h1>Harbour</h1><div class="left sidebar"><div></div>${LOGIN}</div>`,
  `<title>How to log in</title>${PROSE.repeat(5)}${LOGIN}`,
  '<form><input type=password name=old><input type=password name=new></form>',
  '<form><input type=password autocomplete=new-password></form>',
  `<h1>Create an account</h1>${LOGIN}`,
  `<template>${LOGIN}</template>`,
])('no sign-in form (%#)', (page) => expect(scan(page).signInForm).toBe(false));

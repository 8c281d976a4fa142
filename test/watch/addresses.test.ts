import { expect, test } from 'vitest';
import { repeatsItself } from '../../main/engine/admit/loops.ts';
import { looksLikeSignIn, looksLikeSignOut } from '../../main/engine/signs/account.ts';

const at = (path) => new URL(path, 'https://example.com/').href;
const list = (text) => text.trim().split(/\s+/);

test.each([
  [['more/'], 3],
  [['www.partner.test/offer/'], 2],
  [['a/b/c/d/'], 2],
  [['1/'], 7],
  [['page/2/'], 2],
  [['news/', 'about/'], 30],
])('a loop through the relative links %j stops within %i pages', (hrefs, most) => {
  const pages = [at('/start/')];
  for (const url of pages) {
    pages.push(...hrefs.map((href) => new URL(href, url).href).filter((next) => !repeatsItself(next)));
    expect(pages.length - 1).toBeLessThanOrEqual(most);
  }
});

test.each(list(`/p/1/p/2/p/3/p/4/p/5/p/6/ /list?x=1&x=1&x=1&x=1 /a?b=1&amp;amp;amp;amp;c=2 /in?next=%2525252525252Fa`))(
  '%s repeats itself',
  (path) => expect(repeatsItself(at(path))).toBe(true),
);

test.each(
  list(`/img/img/ /2020/01/01/ /a/b/a/b /v/1/1/1 /000/000/000/000/1 /junit/junit/junit/4.13/ /f?n[]=0&n[]=0&n[]=0&n[]=0
  /repo/org/apache/commons/commons/apidocs/org/apache/commons/Text.html /api/java.sql/java/sql/class-use/Date.html
  /node_modules/a/node_modules/b/node_modules/c/node_modules/d/ /schema/properties/a/properties/b/properties/c`),
)('%s is a real address', (path) => expect(repeatsItself(at(path))).toBe(false));

test.each(
  list(`/account/logout /?action=logout /users/sign_out /logout.html /Account/LogOff /wp-login.php?action=logout&_wpnonce=1
  /ucp.php?mode=logout&sid=1 /index.php?title=Special:UserLogout /wiki/Special:UserLogout /?logout /logout/9f8e7d6c
  /index.php?route=account/logout /index.php?task=user.logout /de/abmelden/ /déconnexion /cerrar-sesion /выйти /ログアウト
  /로그아웃 /docs/logout.php /logout.do;jsessionid=1 /customer/account/logout/ /j_spring_security_logout
  /session/destroy /exit.php`),
)('%s signs out', (path) => expect(looksLikeSignOut(at(path))).toBe(true));

test.each(
  list(`/help/how-to-log-out /docs/logout.html /docs/auth/logout/ /wiki/Logout /search?q=logout /api/security/logout.html
  /blog/logout-buttons /img/logout.png /catalogout /login /?logout=false /`),
)('%s does not sign out', (path) => expect(looksLikeSignOut(at(path))).toBe(false));

test('sign-in addresses are told from articles', () => {
  const signIn = list(
    '/login?next=/a /users/sign_in /wp-login.php /session/new /oauth/authorize /anmelden /login.html',
  );
  expect(signIn.filter((path) => !looksLikeSignIn(at(path)))).toEqual([]);
  expect(list('/docs/login.html /blog/login-tips /logout /').filter((path) => looksLikeSignIn(at(path)))).toEqual([]);
});

import { percentDecoded } from '../../../app/rules/spelling.ts';
import type { Address } from '../../../app/rules/url-key.ts';
import { isActionKey } from './query-keys.ts';

/** Matches a name that is one of `verbs` and little else, once it is reduced to its letters. */
const actionNamed = (verbs: string): RegExp =>
  new RegExp(
    `^(?:do|wp|sso|saml|cas|auth|ajax|app|user|users|member|customer|account|admin|session|secure|jspringsecurity)?` +
      `(?:${verbs.trim().split(/\s+/).join('|')})` +
      '(?:user|all|now|action|handler|servlet|page|form|confirm|everywhere)?$',
  );

const SIGN_OUT = actionNamed(`
  logout logoff signout signoff logmeout endsession destroysession sessiondestroy killsession
  abmelden ausloggen (?:se)?deconnexion (?:se)?deconnecter cerrarsesion salir desconectar sair terminarsessao
  encerrarsessao esci disconnetti uitloggen afmelden loggaut loggut logud kirjauduulos wyloguj(?:sie)? odhlasit(?:se)?
  odhlaseni kijelentkezes deconectare cikis(?:yap)? keluar dangxuat vyhod выход выити 退出(?:登录)? 登出 注销
  ロクアウト ${'로그아웃'.normalize('NFD')}`);

const SIGN_IN = actionNamed(`
  login logon signin signon authenticate authorize servicelogin anmelden anmeldung einloggen connexion seconnecter
  iniciarsesion acceder entrar accedi inloggen aanmelden loggain logginn logind kirjaudu zaloguj(?:sie)? logowanie
  prihlasit(?:se)? prihlaseni bejelentkezes giris(?:yap)? masuk dangnhap вход воити 登录 登入 ロクイン
  ${'로그인'.normalize('NFD')}`);

/** Folders whose pages are about things, and do nothing. */
const READING_FOLDER =
  /^(?:docs?|documentation|help|hilfe|aide|ayuda|faqs?|wiki|blog|articles?|guides?|manual|reference|tutorials?|kb|tags?|glossary|questions|how-?to)$/i;
export const isReadingFolder = (name: string): boolean => READING_FOLDER.test(name);

const ACCOUNT_FOLDER = /^(?:(?:my-?)?accounts?|auth|users?|members?|sessions?|sso|admin|secure|portal)$/i;
const PROGRAM = /\.(?:php\d?|aspx?|ashx|jspa?|jsf|do|action|cgi|pl|cfm)$/i;
const DOCUMENT = /\.[sx]?html?$/i;
/** What may follow the verb in a path: a token, or a word that qualifies it. */
const TRAILER = /^(?:index(?:\.\w+)?|all|confirm|now|(?=.*\d)[\w=-]+)$/i;

const letters = (text: string): string => text.normalize('NFD').replace(/\P{L}/gu, '').toLowerCase();

function pathAsks(action: RegExp, path: string): boolean {
  const folders = path.split('/').filter(Boolean);
  let last = folders.pop() ?? '';
  if (TRAILER.test(last) && folders.length > 0 && !action.test(letters(last))) last = folders.pop() ?? '';
  const name = percentDecoded(last).replace(/;.*/, '');
  const stem = name.replace(PROGRAM, '').replace(DOCUMENT, '');
  // MediaWiki's Special:UserLogout lives among the articles.
  const [, special] = stem.split(':');
  if (!action.test(letters(special ?? stem))) return false;
  if (special || PROGRAM.test(name)) return true;
  if (folders.some(isReadingFolder)) return false;
  const parent = folders.at(-1);
  return !DOCUMENT.test(name) || parent === undefined || ACCOUNT_FOLDER.test(parent);
}

function fieldAsks(action: RegExp, key: string, value: string): boolean {
  if (action.test(letters(key))) return !/^(?:0|false|no)$/i.test(value);
  const isAction = isActionKey(key) || (key === 'title' && value.includes(':'));
  return isAction && action.test(letters(value.split(/[./:]/).at(-1) ?? ''));
}

function asks(action: RegExp, address: Address): boolean {
  const { pathname, searchParams } = new URL(address);
  return pathAsks(action, pathname) || [...searchParams].some(([key, value]) => fieldAsks(action, key, value));
}

/** Whether asking for this address would probably end a session. An article about signing out does not. */
export const looksLikeSignOut = (address: Address): boolean =>
  asks(SIGN_OUT, address) || /\/sessions?\/(?:destroy|delete|end)\/?(?:\?|$)|\/exit\.(?:php|aspx?|jsp)$/.test(address);

export const looksLikeSignIn = (address: Address): boolean =>
  asks(SIGN_IN, address) ||
  /\/sessions?\/new\/?(?:\?|$)|[?&](?:SAMLRequest=|response_type=(?:code|id_token))/.test(address);

import type { LinkUse } from '../../../app/link-use.ts';
import { extensionOf, isServerScript, typeOfExtension } from '../../../app/rules/file-types.ts';
import { partsOf, percentDecoded } from '../../../app/rules/spelling.ts';
import { isPageType } from '../../../app/rules/type-names.ts';
import type { Address } from '../../../app/rules/url-key.ts';
import { isReadingFolder } from './account.ts';
import { type Field, isActionKey, isContentKey, isToken } from './query-keys.ts';

/**
 * What asking for an address may do. `acts` may change the site whoever asks, `acts-as-user` does so with the user's
 * session, and `unclear` is safe to ask for without it.
 */
export type Intent = 'reads' | 'unclear' | 'acts-as-user' | 'acts';

const words = (list: string): Set<string> => new Set(list.trim().split(/\s+/));

/** These only ever add caution. A link that acts under another word is caught by its token, or goes without the session. */
const DESTROYS = words(`
  delete del remove destroy trash untrash erase purge rollback revert unsubscribe unpublish ban unban deactivate revoke
  loschen loeschen entfernen abbestellen supprimer effacer desabonner eliminar borrar excluir apagar remover elimina
  cancella rimuovi verwijder verwijderen radera slet slett poista usun smazat torles удалить 删除 削除`);
const CHANGES = words(`
  edit undo restore approve unapprove reject publish activate enable disable toggle block unblock lock unlock subscribe
  watch unwatch follow unfollow like unlike vote upvote downvote cancel accept decline confirm reset clear empty flush
  mark markread markpatrolled spam move merge duplicate install uninstall upgrade leave add create send resend save set
  stop kick drop bearbeiten sperren freigeben stornieren modifier annuler editar cancelar modifica`);
const READS = words(`
  view show read list index browse display search print raw render get detail details info history revisions diff recent
  page article topic thread post feed rss atom gallery media export anzeigen lesen voir ver`);
const HANDS_OUT =
  /down-?load|^dl$|^(get|fetch|serve|stream|file|datei|fichier)|attachment|herunterladen|telecharg|descarg|scarica/;

/** Keys whose value is a verb, where others such as `page` or `route` only may be. */
const COMMAND_KEY = /^(?:do|op|act|a[ck]tion|accion|azione|actie|acao|akcja|cmd|command|task|func|operation|_method)$/i;
const NONCE_KEY = /nonce|token|csrf|xsrf|sess?key|sesc|sectok|hash|^(?:sig|signature|auth|_?key|form_?key|secret)$/i;
/** These look random too, but tell the visit or the visitor's origin, and allow nothing. */
const VISIT_KEY = /^(?:\w*sess(?:ion)?_?id|sid|oscsid|zenid|utm_\w+|\w*clid|_ga|_gl|v|ver|rev|revision|commit|h|_)$/i;
/** Joomla's token is the name of a field. */
const TOKEN_AS_KEY = /^[\da-f]{32}$/;
const FILLS_A_CART = /^(?:\/[a-z]{2}(?:-[a-z]+)?)?\/cart\/(?:(?:add|change|update|clear)(?:\.js(?:on)?)?$|\d+:\d)/i;
const AFTER_A_DATE = /\/(?:19|20)\d\d(?:\/\d\d){1,2}\/[^/]+\/?$/;
const BACK_OFFICE =
  /\/(?:wp-admin|administrator|admin|adm|backend|typo3|cpanel|phpmyadmin)(?:\/|\.php|$)|\/(?:wp-cron|wp-login|xmlrpc|[mu]cp|cron|install|update)\.php/i;

const plain = (text: string): string =>
  percentDecoded(text)
    .replace(/([a-z])([A-Z])/g, '$1-$2')
    .normalize('NFD')
    .replace(/\p{M}/gu, '')
    .toLowerCase();
const isId = (segment = ''): boolean => /^\d+$/.test(segment) || isToken(segment);

function namesAFile(name: string): boolean {
  const type = typeOfExtension(extensionOf(name));
  return type !== undefined && !isPageType(type);
}

/** The verb that a name is, or that it has beside one other word, as in `delete-post`. */
function verbIn(name: string, verbs: Set<string>, mayBeCompound: boolean): boolean {
  const parts = plain(name)
    .split(/[^\p{L}]+/u)
    .filter(Boolean);
  return parts.length <= (mayBeCompound ? 2 : 1) && parts.some((part) => verbs.has(part));
}

function intentOfPath(path: string, hasFields: boolean): Intent {
  if (FILLS_A_CART.test(path)) return 'acts-as-user';
  const segments = path.split('/').filter(Boolean).map(percentDecoded);
  const at = segments.findLastIndex((segment) => !isId(segment) && !/^(?:all|now|index\.\w+)$/i.test(segment));
  const [name = '', ...ending] = (segments[at] ?? '').split('.');
  const isProgram = isServerScript(ending.at(-1) ?? '');
  // A page with an ending of its own, or in a folder of things to read, is about the word.
  if (!isProgram && (ending.length > 0 || segments.slice(0, at).some(isReadingFolder))) return 'reads';
  if (AFTER_A_DATE.test(path)) return 'reads';
  const hasObject = at < segments.length - 1 || isId(segments[at - 1]);
  if (verbIn(name, DESTROYS, isProgram && hasFields) && (hasObject || (isProgram && hasFields))) return 'acts';
  if (verbIn(name, DESTROYS, hasObject || hasFields || isProgram)) return 'acts-as-user';
  if (verbIn(name, CHANGES, hasFields) && (hasObject || hasFields)) return 'acts-as-user';
  return verbIn(name, CHANGES, hasObject || isProgram) ? 'unclear' : 'reads';
}

function intentOfField({ key, value }: Field): Intent {
  const last = value.split(/[./:]/).at(-1) ?? '';
  if (COMMAND_KEY.test(key) && value !== '') {
    if (verbIn(last, DESTROYS, true)) return 'acts';
    if (verbIn(last, CHANGES, true) || value === 'admin') return 'acts-as-user';
    return verbIn(last, READS, true) || HANDS_OUT.test(plain(last)) ? 'reads' : 'unclear';
  }
  if (verbIn(key, DESTROYS, true) || /add.?to.?(?:cart|basket)/i.test(key))
    return /^(?:0|false|no)$/i.test(value) ? 'reads' : 'acts-as-user';
  if (verbIn(key, CHANGES, false)) return 'unclear';
  const mayChoose = isActionKey(key) || !(isContentKey(key) || key === 's');
  return mayChoose && verbIn(last, DESTROYS, isActionKey(key)) ? 'acts-as-user' : 'reads';
}

/** A value minted for the session is the surest sign, in any language. It guards a download too, but that is content. */
function intentOfTokens(path: string, fields: Field[]): Intent {
  const isNonce = (key: string): boolean => NONCE_KEY.test(key) || TOKEN_AS_KEY.test(key);
  const minted = fields.filter(
    ({ key, value }) =>
      !value.startsWith('sitefold-secret-') &&
      !isContentKey(key) &&
      !VISIT_KEY.test(key) &&
      (NONCE_KEY.test(key) && !/^_?key$/i.test(key)
        ? value.length >= 6
        : (TOKEN_AS_KEY.test(key) && value === '1') || (isToken(value.replace(/[\\ ]+$/, '')) && !/^\d+$/.test(value))),
  );
  if (minted.length === 0) return 'reads';
  const segments = path.split('/').filter((segment) => segment && !isId(percentDecoded(segment)));
  const commands = fields.filter(({ key }) => COMMAND_KEY.test(key)).map(({ value }) => value);
  const isDownload = (commands.length > 0 ? commands : segments.slice(-1)).every(
    (name) => namesAFile(name) || HANDS_OUT.test(plain(name)),
  );
  if (isDownload && commands.length + segments.length > 0) return 'reads';
  return commands.length > 0 || minted.some(({ key }) => isNonce(key)) ? 'acts-as-user' : 'unclear';
}

const BY_CAUTION: Intent[] = ['acts', 'acts-as-user', 'unclear'];

export function intentOf(address: Address, use: LinkUse = 'page'): Intent {
  const { path, query } = partsOf(address);
  // Most addresses are plain files, and are spared the rest.
  if (query === '' && /\.(?:html?|css|js|png|jpe?g|gif|svg)$/.test(path) && !BACK_OFFICE.test(path)) return 'reads';
  const fields = Array.from(new URLSearchParams(query), ([key, value]) => ({ key, value }));
  const found = [intentOfPath(path, fields.length > 0), ...fields.map(intentOfField)];
  // What a page embeds is asked for by every visit, and by the user's own.
  const isEmbedded = use !== 'page' && use !== 'frame';
  if (!isEmbedded) found.push(intentOfTokens(path, fields));
  const office = !isEmbedded && !namesAFile(path) ? BACK_OFFICE.exec(path) : null;
  if (office && !path.slice(0, office.index).split('/').some(isReadingFolder)) found.push('acts-as-user');
  return BY_CAUTION.find((intent) => found.includes(intent) && !(isEmbedded && intent === 'unclear')) ?? 'reads';
}

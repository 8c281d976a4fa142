import { isOwnKey } from '../../../app/hash-routes.ts';

const SESSION_KEY =
  /sess|csrf|xsrf|nonce|token|^(?:sid|s_id|ssid|oscsid|zenid|cfid|visit(?:or)?[_-]?(?:id)?|_|ts|timestamp|rand|rnd|nocache|cb)$/i;
const PAGING_KEY = /^(?:p|pg|page[ds]?|page[_-]?(?:no|num|number|token)|seite|pagina|start|offset|skip|cursor|after)$/i;
const CONTENT_KEY =
  /^(?:id|uuid|slug|lang|language|locale|hl|q|query|search|name|title|file|path|item|product|article|post|topic|thread|cat|category|tag|year|month|day|date|version)$/i;
const ACTION_KEY =
  /^(?:a|r|m|do|go|op|act|action|cmd|command|mode?|task|func|function|method|event|route|view|page|option|module|controller)$/i;

/** Named like something that chooses which part of a program answers. */
export const isActionKey = (key: string): boolean => ACTION_KEY.test(key);

export const isPagingKey = (key: string): boolean => PAGING_KEY.test(key);

/** Named like a session id, a form token or a cache buster. */
export const isSessionKey = (key: string): boolean => SESSION_KEY.test(key) && !isPagingKey(key);

/** Named like something that chooses what a page shows. */
export const isContentKey = (key: string): boolean => CONTENT_KEY.test(key) || isPagingKey(key) || isOwnKey(key);

/** Whether a value looks drawn at random, or read from a clock, rather than chosen by a person. */
export function isToken(value: string): boolean {
  if (value.length < 8 || !/^[\w+/=.%-]+$/.test(value)) return false;
  if (/^\d+$/.test(value)) return value.length >= 10;
  if (/^[\da-f-]+$/i.test(value) && /[a-f]/i.test(value)) return true;
  const changesOfKind = value.match(/\d(?=[a-z])|[a-z](?=\d)/gi)?.length ?? 0;
  return changesOfKind >= 2 || (value.match(/[a-z][A-Z]/g)?.length ?? 0) * 5 >= value.length;
}

export interface Field {
  key: string;
  value: string;
}

export const fieldsOf = (url: URL): Field[] =>
  url.search ? Array.from(url.searchParams, ([key, value]) => ({ key, value })) : [];

/** Whether the field, by its looks, tells visits apart rather than pages. */
export const isVolatile = ({ key, value }: Field): boolean =>
  isSessionKey(key) || (isToken(value) && !isContentKey(key));

import { unescape as percentDecode } from 'node:querystring';
import { crc32 } from 'node:zlib';

/** A secret from the query of an address that the user typed. */
export interface Token {
  key: string;
  /** As it goes on the wire. */
  value: string;
  /** Where it may be sent. */
  origin: string;
}

/** Each token by its stand-in, the text that takes its place everywhere but on the wire. */
export type Tokens = Record<string, Token>;

const STAND_IN_PREFIX = 'sitefold-secret-';
export const STAND_IN = /sitefold-secret-\d{10}/g;

const SECRET_KEY =
  /(?:token|secret|passw(?:or)?d|passcode|passphrase|signature|credentials?|jwt|hmac|(?:api|access|auth|app|private|subscription|license|share|feed|rss|user|resource)key)$|^(?:pwd?|bearer|authorization|rlkey)$/;
/** These name a place in a list, not a person. */
const CURSOR_KEY = /page|next|continu|cursor|sync/;
/** These also name ordinary things, so the value has to look the part. */
const DOUBTFUL_KEY =
  /^(?:key|auth|authcode|accesscode|code|sig|sas|pass|ticket|tk|otp|sid|\w*sess(?:ion)?(?:id|key)?)$/;
const SIGNED_JSON = /^eyJ[\w-]+\.[\w-]+\.[\w-]*$/;
/** A shorter value may well occur in a page by chance. */
const TELLING_LENGTH = 12;

const bareKey = (key: string): string =>
  percentDecode(key)
    .toLowerCase()
    .replace(/[^a-z]/g, '');
const isSecretKey = (key: string): boolean => SECRET_KEY.test(bareKey(key)) && !CURSOR_KEY.test(bareKey(key));

function isToken(key: string, value: string): boolean {
  if (value === '' || hasStandIn(value)) return false;
  if (isSecretKey(key) || SIGNED_JSON.test(value)) return true;
  return DOUBTFUL_KEY.test(bareKey(key)) && value.length >= TELLING_LENGTH;
}

export const hasStandIn = (text: string): boolean => text.includes(STAND_IN_PREFIX);

/**
 * Swaps an address's tokens for stand-ins, and adds them to `found`. A stand-in depends only on the rest of the address,
 * so a renewed token continues the same copy.
 */
export function takeTokens(url: URL, found: Tokens): string {
  const fields = /(?<=[?&;])([^=&;]+)=([^&]*)/g;
  const rest = url.search.replace(fields, (field, key, value) => (isToken(key, value) ? key : field));
  return url.search.replace(fields, (field, key: string, value: string) => {
    if (!isToken(key, value)) return field;
    let number = crc32(`${key} ${url.host}${url.pathname}${rest}`);
    const standIn = (): string => STAND_IN_PREFIX + String(number).padStart(10, '0');
    while ((found[standIn()]?.value ?? value) !== value) number = crc32(`${number}`);
    found[standIn()] = { key, value, origin: url.origin };
    return `${key}=${standIn()}`;
  });
}

export const carriesToken = (url: string): boolean => hasStandIn(takeTokens(new URL(url), {}));

/** Puts back the tokens that `isFor` allows. A query field whose token is withheld or unknown is left out. */
export function withTokens(text: string, tokens: Tokens, isFor: (token: Token) => boolean): string {
  const filled = text.replace(STAND_IN, (standIn) => {
    const token = tokens[standIn];
    return token && isFor(token) ? token.value : standIn;
  });
  const at = filled.indexOf('?');
  if (at < 0 || !hasStandIn(filled)) return filled;
  const kept = filled
    .slice(at + 1)
    .split('&')
    .filter((field) => !hasStandIn(field));
  return filled.slice(0, at) + (kept.length > 0 ? `?${kept.join('&')}` : '');
}

/** Finds tokens where a site repeats them. */
export class TokenMask {
  readonly #standIns = new Map<string, string>();
  /** The lengths of the spellings by their first characters, so that many tokens cost no more than one. */
  readonly #lengths = new Map<string, number[]>();
  readonly #starts: RegExp;
  /** No spelling is longer. */
  readonly reach: number = 0;

  constructor(tokens: Tokens) {
    for (const [standIn, { key, value }] of Object.entries(tokens)) {
      const plain = percentDecode(value);
      const spellings = [
        value,
        plain,
        encodeURIComponent(plain),
        encodeURIComponent(value),
        plain.replaceAll('/', '\\/'),
      ];
      const isTelling = plain.length >= TELLING_LENGTH && (isSecretKey(key) || /^(?=.*\d)\S{20}/.test(plain));
      for (const lead of isTelling ? [''] : [`${key}=`, `${key}%3D`]) {
        for (const spelling of spellings) {
          if (!this.#standIns.has(lead + spelling)) this.#standIns.set(lead + spelling, lead + standIn);
        }
      }
    }
    for (const spelling of this.#standIns.keys()) {
      const start = spelling.slice(0, 4);
      const lengths = new Set(this.#lengths.get(start)).add(spelling.length);
      this.#lengths.set(
        start,
        [...lengths].sort((a, b) => b - a),
      );
      this.reach = Math.max(this.reach, spelling.length);
    }
    this.#starts = new RegExp([...this.#lengths.keys()].map((start) => RegExp.escape(start)).join('|') || '(?!)', 'g');
  }

  hide(text: string): string {
    return this.hideUpTo(text, text.length).hidden;
  }

  /** Hides the tokens that begin before `end`. `rest` is the text that was not looked at. */
  hideUpTo(text: string, end: number): { hidden: string; rest: string } {
    let [hidden, from] = ['', 0];
    this.#starts.lastIndex = 0;
    for (let start = this.#starts.exec(text); start && start.index < end; start = this.#starts.exec(text)) {
      const { index } = start;
      const spelling = this.#lengths
        .get(start[0])
        ?.map((length) => text.slice(index, index + length))
        .find((found) => this.#standIns.has(found) && !/[a-z\d]/i.test(text.charAt(index + found.length)));
      if (spelling) {
        hidden += text.slice(from, index) + this.#standIns.get(spelling);
        from = index + spelling.length;
      }
      this.#starts.lastIndex = Math.max(from, index + 1);
    }
    const cut = Math.max(from, end);
    return { hidden: hidden + text.slice(from, cut), rest: text.slice(cut) };
  }
}

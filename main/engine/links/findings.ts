import { percentEncodeAfterEncoding } from '@exodus/bytes/whatwg.js';
import type { LinkUse } from '../../../app/link-use.ts';
import type { Edit } from './charset.ts';
import { isUtf16, type Source, unescapedPartOf } from './source.ts';
import { SPAN_SIZE } from './splice.ts';
import { contextOf, Syntax, unescapeAddress } from './syntax.ts';

export interface Reference {
  /** Ready for `new URL(value, base)`: unescaped, without its fragment, the query in the page's own encoding. */
  value: string;
  use: LinkUse;
  /**
   * A `tentative` one is rewritten only if it was saved. A `guess` is a literal in a script, and is never rewritten.
   * A `live` one is never fetched, only made absolute. A `control` is marked as a button, and is listed but not followed.
   */
  kind: 'link' | 'tentative' | 'guess' | 'live' | 'control';
}

/** What an address is for. Roles are compared by identity, so they come from `roleOf`. */
export type Role = Readonly<Omit<Reference, 'value'>>;

const roles: Record<Reference['kind'], Partial<Record<LinkUse, Role>>> = {
  link: {},
  tentative: {},
  guess: {},
  live: {},
  control: {},
};

export function roleOf(use: LinkUse, kind: Reference['kind'] = 'link'): Role {
  roles[kind][use] ??= { use, kind };
  return roles[kind][use];
}

export const LIVE = roleOf('page', 'live');
export const NONE = -1;

/** Far above what servers accept. Longer values are inline data. */
const LONGEST_ADDRESS = 16_000;
/** For a base or a mapped folder, which is repeated in every address below it. */
export const LONGEST_PREFIX = 1000;
const MOST_GUESSES = 200;
const [HASH, AMPERSAND] = [35, 38];
const OTHER_SCHEME = /^(?!https?:)[a-z][a-z\d+.-]*:/i;
/** A slot in a template that a script fills in. */
const PLACEHOLDER = /\{\{|\$\{|<%|\{%/;

interface Sighting {
  start: number;
  length: number;
  role: Role;
  index: number;
}

/** Collects a document's distinct references, the places where they stand, and its fixed edits. */
export class Findings {
  readonly references: Reference[] = [];
  readonly texts: string[] = [];
  /** Set while reading a `srcdoc` that has a `<base>` of its own. */
  rebase: ((value: string) => string) | undefined;

  private readonly spans: number[] = [];
  private inOrder = true;
  private guesses = 0;
  private readonly indexes = new Map<Role, Map<string, number>>();
  /** By a hash of the raw bytes: most of a page's links repeat an earlier one, and need no decoding. */
  private readonly sightings = new Map<number, Sighting>();

  constructor(
    private readonly document: Source,
    private readonly encoding: string,
  ) {}

  /** Notes the address that is an attribute's whole value, and returns its index. This is the hot path. */
  addAttribute(source: Source, start: number, end: number, role: Role): number {
    const { view } = source;
    let hash = 0;
    let stop = start;
    for (; stop < end; stop++) {
      const byte = view[stop] as number;
      if (byte <= AMPERSAND || byte > 127) {
        if (byte === HASH) break;
        if (byte <= 32 || byte >= AMPERSAND) return this.addEscaped(source, start, end, role);
      }
      hash = (hash * 31 + byte) & 0x3fffffff;
    }
    if (source !== this.document) return this.addEscaped(source, start, end, role);

    const length = stop - start;
    let seen = this.sightings.get(hash);
    if (!(seen?.role === role && seen.length === length && sameBytes(view, seen.start, start, length))) {
      seen = { start, length, role, index: this.indexOf(this.valueAt(source, start, stop, Syntax.plain), role) };
      this.sightings.set(hash, seen);
    }
    return this.place(source, start, stop, seen.index, contextOf(Syntax.plain, 1));
  }

  private addEscaped(source: Source, start: number, end: number, role: Role): number {
    if (end - start > 4 * LONGEST_ADDRESS) return NONE;
    const value = unescapedPartOf(source, start, end);
    return this.add(value, 0, value.view.length, role, Syntax.plain);
  }

  /** Notes an address and returns its index. Its fragment stays outside the span, so splicing keeps it. */
  add(source: Source, from: number, to: number, role: Role, syntax: Syntax): number {
    const { view } = source;
    let start = from;
    while (start < to && (view[start] as number) <= 32) start++;
    let end = start;
    while (end < to && view[end] !== HASH) end++;
    if (end === to) while (end > start && (view[end - 1] as number) <= 32) end--;
    const index = this.indexOf(this.valueAt(source, start, end, syntax), role);
    return this.place(source, start, end, index, contextOf(syntax, source.layers));
  }

  /** Notes a place that stands for another address than it spells. */
  addAs(value: string, source: Source, start: number, end: number, role: Role, syntax: Syntax): void {
    this.place(source, start, end, this.indexOf(value, role), contextOf(syntax, source.layers));
  }

  /** Returns false once the document has had its share of guesses. */
  guess(value: string, use: LinkUse): boolean {
    if (this.guesses >= MOST_GUESSES) return false;
    const known = this.references.length;
    if (![roleOf(use), roleOf(use, 'tentative')].some((role) => this.indexes.get(role)?.has(value)))
      this.indexOf(value, roleOf(use, 'guess'));
    this.guesses += this.references.length - known;
    return true;
  }

  /** Notes a file that the document implies without spelling its address. */
  imply(value: string, use: LinkUse): void {
    this.indexOf(value, roleOf(use, 'tentative'));
  }

  /** Notes a file that the document needs, and whose address it gives only as a pattern. */
  require(value: string, use: LinkUse): void {
    this.indexOf(value, roleOf(use));
  }

  remove(source: Source, start: number, end: number): void {
    this.edit({ start: source.offset(start), end: source.offset(end), text: '' });
  }

  edit({ start, end, text }: Edit): void {
    if (!this.texts.includes(text)) this.texts.push(text);
    this.push(start, end, ~this.texts.indexOf(text), 0);
  }

  /** The spans, in the order of the document. */
  packSpans(): Int32Array {
    const { spans } = this;
    if (this.inOrder) return new Int32Array(spans);
    const rows = Array.from({ length: spans.length / SPAN_SIZE }, (_, row) => row * SPAN_SIZE);
    rows.sort(
      (a, b) => (spans[a] as number) - (spans[b] as number) || (spans[a + 1] as number) - (spans[b + 1] as number),
    );
    const packed = new Int32Array(spans.length);
    for (let i = 0; i < packed.length; i++) packed[i] = spans[(rows[i >> 2] as number) + (i & 3)] as number;
    return packed;
  }

  private place(source: Source, start: number, end: number, index: number, context: number): number {
    if (index !== NONE) this.push(source.offset(start), source.offset(end), index, context);
    return index;
  }

  private push(start: number, end: number, subject: number, context: number): void {
    const { spans } = this;
    if (spans.length > 0 && start < (spans[spans.length - SPAN_SIZE + 1] as number)) this.inOrder = false;
    spans.push(start, end, subject, context);
  }

  private valueAt(source: Source, start: number, end: number, syntax: Syntax): string | undefined {
    if (start === end || end - start > LONGEST_ADDRESS) return undefined;
    const text = source.text(start, end);
    if (/^[\w./-]+$/.test(text)) return text;

    const [value = ''] = unescapeAddress(text, syntax)
      .replace(/[\t\n\r]/g, '')
      .split('#', 1);
    if (value === '' || OTHER_SCHEME.test(value) || PLACEHOLDER.test(value)) return undefined;
    // Browsers send the path in UTF-8 but the query in the document's encoding. Scripts use UTF-8 for both.
    const query = value.indexOf('?');
    if (query < 0 || syntax > Syntax.css || !/[^\0-~]/.test(value)) return value;
    const encoding = isUtf16(this.encoding) ? 'utf-8' : this.encoding;
    return value.slice(0, query) + percentEncodeAfterEncoding(encoding, value.slice(query), ' "#\'<>');
  }

  private indexOf(written: string | undefined, role: Role): number {
    if (written === undefined) return NONE;
    const value = this.rebase ? this.rebase(written) : written;
    let indexes = this.indexes.get(role);
    if (!indexes) {
      indexes = new Map();
      this.indexes.set(role, indexes);
    }
    let index = indexes.get(value);
    if (index === undefined) {
      index = this.references.push({ value, use: role.use, kind: role.kind }) - 1;
      indexes.set(value, index);
    }
    return index;
  }
}

function sameBytes(view: Buffer, first: number, second: number, length: number): boolean {
  for (let i = 0; i < length; i++) if (view[first + i] !== view[second + i]) return false;
  return true;
}

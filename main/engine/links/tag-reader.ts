import { isSpace } from './source.ts';
import { FIRST_STATE, Vocabulary, wordSet } from './vocabulary.ts';

const [BANG, QUOTE, APOSTROPHE, DASH, SLASH, OPEN, EQUALS, CLOSE, QUESTION] = [33, 34, 39, 45, 47, 60, 61, 62, 63];
/** Elements whose content is text, whatever it looks like. The fallbacks (`noscript`, `noframes`) are read as markup. */
const RAW_TEXT = wordSet('script style title textarea xmp iframe plaintext');

const endsName = (byte: number): boolean => byte <= CLOSE && (byte === CLOSE || byte === SLASH || isSpace(byte));
const isLetter = (byte: number): boolean => ((byte | 32) - 97) >>> 0 < 26;

/** The tags and attributes that a reader tells apart. It passes over the others. */
export class Dialect {
  readonly tags: Vocabulary;
  readonly attributes: Vocabulary;
  readonly isRawText: boolean[];

  constructor(tags: Iterable<string>, attributes: Iterable<string>) {
    this.tags = new Vocabulary([...tags, ...RAW_TEXT, 'svg']);
    this.attributes = new Vocabulary(attributes);
    this.isRawText = this.tags.names.map((name) => RAW_TEXT.has(name));
  }
}

export interface Attribute {
  name: string;
  start: number;
  end: number;
  valueStart: number;
  valueEnd: number;
}

/**
 * Steps through the tags of a page by the HTML standard's tokenizer rules, on bytes and in place: the reader itself
 * is the current tag. Comments, declarations and the end of the input come as tags without a name.
 */
export class TagReader {
  name = '';
  closing = false;
  selfClosing = false;
  /** The text before this tag runs from here to `start`. */
  textStart = 0;
  start = 0;
  nameEnd = 0;
  end = 0;
  /** The content of a raw text element runs from `end` to here. */
  contentEnd: number;
  /** The first `attributeCount` are this tag's. The objects are used again for the next tag. */
  readonly attributes: Attribute[] = [];
  attributeCount = 0;
  svgDepth = 0;

  private finished = false;
  /** Where the tag began that last had each attribute: of two equal attributes, the first counts. */
  private readonly lastSeenIn: Int32Array;

  constructor(
    private readonly view: Buffer,
    private readonly dialect: Dialect,
    private readonly xml = false,
  ) {
    this.contentEnd = 0;
    this.lastSeenIn = new Int32Array(dialect.attributes.names.length).fill(-1);
  }

  attribute(name: string): Attribute | undefined {
    for (let i = 0; i < this.attributeCount; i++) if (this.attributes[i]?.name === name) return this.attributes[i];
    return undefined;
  }

  /** An attribute that holds keywords, in lower case. */
  keyword(name: string): string | undefined {
    const found = this.attribute(name);
    return found && this.view.toString('latin1', found.valueStart, found.valueEnd).trim().toLowerCase();
  }

  next(): boolean {
    const { view } = this;
    const { length } = view;
    this.textStart = this.contentEnd;
    this.attributeCount = 0;
    for (let at = this.contentEnd; at < length - 1; at++) {
      if (view[at] !== OPEN) continue;
      const first = view[at + 1] as number;
      this.start = at;
      this.closing = first === SLASH;
      const name = this.closing ? at + 2 : at + 1;
      if ((name < length && isLetter(view[name] as number)) || (first === QUESTION && this.xml))
        return this.readTag(name);
      if (first === SLASH || first === BANG || first === QUESTION) return this.skipTo(this.endOfComment(at));
    }
    if (this.finished) return false;
    this.finished = true;
    this.start = length;
    return this.skipTo(length);
  }

  private skipTo(end: number): true {
    this.name = '';
    this.attributeCount = 0;
    this.nameEnd = this.start;
    this.end = this.contentEnd = end;
    return true;
  }

  private readTag(from: number): true {
    const { view } = this;
    const { length } = view;
    const { steps, names } = this.dialect.tags;
    let state = FIRST_STATE;
    let at = from;
    for (; at < length && !endsName(view[at] as number); at++) {
      state = steps[(state << 8) | (view[at] as number)] as number;
    }
    this.nameEnd = at;
    this.selfClosing = false;
    if (at < length && view[at] !== CLOSE) at = this.readAttributes(at);
    // Browsers drop a tag that the input cuts short.
    if (at >= length) return this.skipTo(length);

    this.name = names[state] as string;
    this.end = this.contentEnd = at + 1;
    if (this.closing) {
      if (this.svgDepth > 0 && this.name === 'svg') this.svgDepth--;
    } else if (this.dialect.isRawText[state]) {
      if (!(this.selfClosing && (this.xml || this.svgDepth > 0))) this.contentEnd = this.endOfRawText();
    } else if (this.name === 'svg' && !this.selfClosing) this.svgDepth++;
    return true;
  }

  /** Returns the position of the tag's `>`. */
  private readAttributes(from: number): number {
    const { view } = this;
    const { length } = view;
    const { steps, names } = this.dialect.attributes;
    let at = from;
    while (at < length) {
      let byte = view[at] as number;
      if (byte === CLOSE) break;
      if (endsName(byte)) {
        this.selfClosing = byte === SLASH && view[at + 1] === CLOSE;
        at++;
        continue;
      }
      const start = at;
      let state = FIRST_STATE;
      do {
        state = steps[(state << 8) | byte] as number;
        byte = ++at < length ? (view[at] as number) : CLOSE;
      } while (byte !== EQUALS && !endsName(byte));

      let valueStart = at;
      let valueEnd = at;
      let end = at;
      while (at < length && isSpace(view[at] as number)) at++;
      if (at < length && view[at] === EQUALS) {
        do at++;
        while (at < length && isSpace(view[at] as number));
        const quote = at < length ? view[at] : 0;
        if (quote === QUOTE || quote === APOSTROPHE) {
          valueStart = ++at;
          while (at < length && view[at] !== quote) at++;
          valueEnd = at++;
        } else {
          valueStart = at;
          while (at < length && view[at] !== CLOSE && !isSpace(view[at] as number)) at++;
          valueEnd = at;
        }
        end = at;
      }
      if (names[state] !== '') this.keep(state, start, end, valueStart, valueEnd);
    }
    return at;
  }

  private keep(state: number, start: number, end: number, valueStart: number, valueEnd: number): void {
    const name = this.dialect.attributes.names[state] as string;
    if (this.lastSeenIn[state] === this.start && !name.endsWith('*')) return;
    this.lastSeenIn[state] = this.start;
    if (this.attributeCount === this.attributes.length)
      this.attributes.push({ name, start, end, valueStart, valueEnd });
    const attribute = this.attributes[this.attributeCount++] as Attribute;
    attribute.name = name;
    attribute.start = start;
    attribute.end = end;
    attribute.valueStart = valueStart;
    attribute.valueEnd = valueEnd;
  }

  private endOfComment(start: number): number {
    const { view } = this;
    const isComment = this.holds(start, '<!--');
    const isCdata = !isComment && (this.xml || this.svgDepth > 0) && this.holds(start, '<![cdata[');
    for (let at = start + 2; at < view.length; at++) {
      if (view[at] !== CLOSE) continue;
      if (isComment) {
        if (view[at - 1] === DASH && view[at - 2] === DASH) return at + 1;
        if (at >= start + 7 && this.holds(at - 3, '--!')) return at + 1;
      } else if (!isCdata || this.holds(at - 2, ']]')) return at + 1;
    }
    return view.length;
  }

  private endOfRawText(): number {
    const { view, name } = this;
    if (name === 'plaintext') return view.length;
    // After `<!--` in a script, a `<script>` pairs with the next `</script>`: old pages write scripts that way.
    let commented = false;
    let nested = false;
    for (let at = this.end; at < view.length; at++) {
      const byte = view[at];
      if (byte === OPEN) {
        if (view[at + 1] === SLASH && this.holdsName(at + 2, name)) {
          if (!nested) return at;
          nested = false;
        } else if (commented) nested ||= this.holdsName(at + 1, name);
        else commented = name === 'script' && this.holds(at, '<!--');
      } else if (commented && byte === CLOSE && this.holds(at - 2, '--')) commented = nested = false;
    }
    return view.length;
  }

  private holdsName(at: number, name: string): boolean {
    return this.holds(at, name) && endsName(this.view[at + name.length] ?? 0);
  }

  private holds(at: number, lowerCase: string): boolean {
    for (let i = 0; i < lowerCase.length; i++) {
      const byte = this.view[at + i] ?? 0;
      if ((isLetter(byte) ? byte | 32 : byte) !== lowerCase.charCodeAt(i)) return false;
    }
    return true;
  }
}

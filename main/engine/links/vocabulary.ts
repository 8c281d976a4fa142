const UNKNOWN = 0;
export const FIRST_STATE = 1;

/** A property name is compared with a literal by identity, which is far quicker than by content. */
const interned = (word: string): string => Object.keys({ [word]: 0 })[0] as string;

/**
 * Recognises a fixed set of names a byte at a time, ignoring case, so that no string is made for a tag or an
 * attribute. A name that ends in `*` stands for every name with that prefix.
 */
export class Vocabulary {
  /** The state that follows `state` on `byte` is at `state << 8 | byte`. */
  readonly steps: Uint16Array;
  /** The name that ends in each state, or ''. */
  readonly names: string[] = ['', ''];

  constructor(words: Iterable<string>) {
    const all = [...new Set(words)];
    this.steps = new Uint16Array((all.join('').length + 2) << 8);
    for (const word of all) {
      let state = FIRST_STATE;
      for (const letter of word.replace('*', '')) state = this.#extend(state, letter);
      if (word.endsWith('*')) this.steps.fill(state, state << 8, (state + 1) << 8);
      this.names[state] = interned(word);
    }
  }

  #extend(state: number, letter: string): number {
    const lower = (state << 8) | letter.charCodeAt(0);
    if (this.steps[lower] === UNKNOWN) {
      const next = this.names.push('') - 1;
      this.steps[lower] = next;
      this.steps[(state << 8) | letter.toUpperCase().charCodeAt(0)] = next;
    }
    return this.steps[lower] as number;
  }
}

export const wordSet = (words: string): Set<string> => new Set(words.trim().split(/\s+/));

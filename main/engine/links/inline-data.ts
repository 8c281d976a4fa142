const OPENS_DATA = /["'(]\s{0,8}data:/gi;
const SHORTEST_CUT = 4096;
const ENDS: Record<string, RegExp> = { '"': /\\[\s\S]|["\n]/g, "'": /\\[\s\S]|['\n]/g, '(': /\\[\s\S]|[)"']/g };

export interface Abridged {
  css: string;
  /** Where a place in `css` lies in the whole text. Places must be asked for in order. */
  placeOf(at: number): number;
}

/** CSS without the bodies of its long `data:` addresses, for each byte of which a tokenizer would need dozens. */
export function withoutInlineData(whole: string): Abridged {
  const kept: string[] = [];
  const cuts: { at: number; length: number }[] = [];
  let [read, written] = [0, 0];
  OPENS_DATA.lastIndex = 0;
  for (let opening = OPENS_DATA.exec(whole); opening; opening = OPENS_DATA.exec(whole)) {
    const start = OPENS_DATA.lastIndex;
    const ends = ENDS[opening[0].charAt(0)] as RegExp;
    ends.lastIndex = start;
    let found = ends.exec(whole);
    while (found && found[0].length > 1) found = ends.exec(whole);
    const end = found?.index ?? whole.length;
    OPENS_DATA.lastIndex = end + 1;
    // It may stand in a comment, which must still end.
    if (end - start < SHORTEST_CUT || whole.slice(start, end).includes('*/')) continue;
    kept.push(whole.slice(read, start));
    written += start - read;
    cuts.push({ at: written, length: end - start });
    read = end;
  }
  let [passed, shift] = [0, 0];
  return {
    css: kept.join('') + whole.slice(read),
    placeOf(at) {
      for (let cut = cuts[passed]; cut && cut.at <= at; cut = cuts[++passed]) shift += cut.length;
      return at + shift;
    },
  };
}

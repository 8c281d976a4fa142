import { decodeHTML } from 'entities/decode';
import type { Source } from './source.ts';
import { Dialect, TagReader } from './tag-reader.ts';
import { wordSet } from './vocabulary.ts';

export const BLOCKS = wordSet(`
  address article aside blockquote body br button caption dd details dialog div dl dt fieldset figcaption figure footer
  form h1 h2 h3 h4 h5 h6 header hr label legend li main menu nav ol option p pre section select summary table td th tr ul`);
const UNSEEN = wordSet('noscript template noframes noembed datalist');

/** Text as a browser shows it: references resolved, and white space collapsed. */
export function tidyText(markup: string): string {
  return (markup.includes('&') ? decodeHTML(markup) : markup).replace(/\s{2,}|[^\S ]/g, ' ').trim();
}

/** Whether a `<script>` of this type is code, and not data or a template. */
export const isRunnable = (type: string | undefined): boolean => !type || /^module$|(java|ecma|j)script/.test(type);

export const visibleDialect = (tags: Iterable<string>, attributes: Iterable<string>): Dialect =>
  new Dialect([...BLOCKS, ...UNSEEN, ...tags], attributes);

/** A reader of the tags that a browser with scripts shows. `textStart` to `start` is the shown text before each. */
export function visibleTags(source: Source, dialect: Dialect): { tag: TagReader; next(): boolean } {
  const tag = new TagReader(source.view, dialect);
  const next = () => {
    if (!tag.closing && !tag.selfClosing && UNSEEN.has(tag.name)) {
      const { name } = tag;
      for (let depth = 1; depth > 0 && tag.next(); ) if (tag.name === name) depth += tag.closing ? -1 : 1;
    }
    return tag.next();
  };
  return { tag, next };
}

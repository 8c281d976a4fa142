import type { ClutterKind } from '../../../app/clutter.ts';
import type { Installation } from '../../../app/rules/learned.ts';

/** A page that may show which application made it. */
export interface Sample {
  url: URL;
  title: string;
  generator: string;
  headers: Readonly<Record<string, string | undefined>>;
  /** Its beginning and its end, where templates put what gives them away. */
  markup: string;
  /** Every `href` and `src` in `markup`. */
  addresses(): URL[];
}

/** A link into an installation. */
export interface Link {
  url: URL;
  /** The installation's folder, under this link's own scheme and host. */
  root: string;
  /** Below `root`, as the address spells it. */
  path: string;
  query: URLSearchParams;
  facts: Installation['facts'];
  /** The page that holds the link, where that is known. */
  from?: string;
  /** The site itself has sent us there. */
  isRedirect: boolean;
}

export type Ruling =
  /** `page` is the one that the link is a view of. Both may be relative to the link. */
  | { kind: ClutterKind; page?: string }
  /** No clutter, whatever later rules say. It is in scope wherever the page that it `continues` is. */
  | { kind: 'content'; continues?: string };

export type Rule = (link: Link) => Ruling | undefined | false;

export type Location = Pick<Installation, 'root'> & Partial<Pick<Installation, 'facts'>>;

/** What Sitefold knows of one server application. */
export interface Application {
  id: string;
  /** With its article, as in "This is a MediaWiki". */
  name: string;
  /** What the wizard promises. */
  promise: string;
  /** Any one of these gives a page away. */
  signs: { generator?: RegExp; markup?: RegExp; title?: RegExp; headers?: Record<string, RegExp> };
  /** Where it is installed. Undefined if the page is not its own after all. */
  locate(page: Sample): Location | undefined;
  /** For hyperlinks. The first rule with a ruling decides. */
  rules: Rule[];
  /** For what pages embed. */
  embedRules?: Rule[];
  /** The addresses of its own scripts, if what looks like a file's name there, or in its pages, never is one. */
  bundles?: RegExp;
  sessionKeys?: string[];
  /** Its own lists of its pages, relative to its root. */
  sitemaps?: string[];
  indexes?(facts: Installation['facts']): string[];
}

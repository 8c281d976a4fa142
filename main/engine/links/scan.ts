import { CSS, HTML, isPageType, JAVASCRIPT, MANIFEST, SVG, XHTML } from '../../../app/rules/type-names.ts';
import { charsetOf, type Format, readsAsAscii } from './charset.ts';
import { chunkParserReady, findChunks } from './chunks.ts';
import { findInCss } from './css.ts';
import { findInDashManifest } from './dash.ts';
import { findInDoxygenData } from './doxygen.ts';
import { Findings, NONE, type Reference } from './findings.ts';
import { MarkupFinder } from './html.ts';
import { findInManifest } from './json.ts';
import { findImports, guessAssets, guessPages, moduleLexerReady } from './script.ts';
import { isScriptShell } from './script-shell.ts';
import { type Scripting, Trait } from './scripting.ts';
import { isSignInForm } from './sign-in-form.ts';
import { openSource, type Source } from './source.ts';
import { DASH, findInPlaylist, HLS_TYPES } from './streams.ts';

export type { Reference };

interface PageFacts {
  /** The `<base>` address, as written. */
  base?: string;
  title?: string;
  /** What the page says made it, and the address that it calls its original, as written. */
  generator?: string;
  canonical?: string;
  /** The page's icon, as an index in `references`. */
  icon?: number;
  /** Where an immediate meta refresh leads, as an index in `references`. */
  refresh?: number;
  signInForm: boolean;
  scriptShell: boolean;
  scripting?: Scripting;
  /** The further files that a bundle may load. `chunkFolder` says where they are. */
  chunks?: string[];
}

/** What a document links to, and all that `splice` needs to rewrite it. Plain data, so it can cross threads. */
export interface Scan extends PageFacts {
  /** Each once. Links within the page and other schemes than http(s) are left out. */
  references: Reference[];
  encoding: string;
  spans: Int32Array;
  /** What the fixed edits write. */
  texts: string[];
}

const FORMATS = new Map<string, Format>([
  [HTML, 'html'],
  [XHTML, 'xml'],
  [SVG, 'xml'],
  [CSS, 'css'],
  [JAVASCRIPT, 'script'],
  [MANIFEST, 'manifest'],
  [DASH, 'dash'],
  ...HLS_TYPES.map((type) => [type, 'playlist'] as const),
]);
/** A page with more links than this is no empty shell, and needs no closer look. */
const MOST_LINKS_IN_SHELL = 12;
const NO_PAGE: PageFacts = { signInForm: false, scriptShell: false };

export const isScannable = (type: string): boolean => FORMATS.has(type);

/** Must have resolved once before a document of this type is scanned. */
export async function scannersReady(type: string): Promise<void> {
  if (type !== CSS) await moduleLexerReady();
  if (type === JAVASCRIPT) await chunkParserReady();
}

/** Finds a document's links. `charset` is what its Content-Type header said, `pageEncoding` that of the page that uses it. */
export function scanDocument(bytes: Buffer, type: string, charset?: string, pageEncoding?: string): Scan {
  const format = FORMATS.get(type);
  if (!format) throw new Error(`Documents of type ${type} have no links to find`);
  const { encoding, mend } = charsetOf(bytes, format, charset, pageEncoding);
  const source = openSource(bytes, encoding);
  const findings = new Findings(source, encoding);
  const facts = read(source, format, findings, isPageType(type));

  const { references, texts } = findings;
  // Even plain ASCII needs its declaration if a stylesheet, a script or a frame may inherit the encoding.
  if (mend && (!readsAsAscii(bytes, encoding) || (format !== 'script' && references.some(inheritsEncoding))))
    findings.edit(mend);
  return { ...facts, references, encoding, spans: findings.packSpans(), texts };
}

const inheritsEncoding = ({ use }: Reference): boolean => use === 'style' || use === 'script' || use === 'frame';

function read(source: Source, format: Format, findings: Findings, isPage: boolean): PageFacts {
  switch (format) {
    case 'css':
      findInCss(source, findings);
      return NO_PAGE;
    case 'script':
      findImports(source, findings);
      guessAssets(source, findings);
      guessPages(source, findings);
      findInDoxygenData(source, findings);
      return { ...NO_PAGE, chunks: findChunks(source) };
    case 'playlist':
      findInPlaylist(source, findings);
      return NO_PAGE;
    case 'dash':
      findInDashManifest(source, findings);
      return NO_PAGE;
    case 'manifest':
      findInManifest(source, findings);
      return NO_PAGE;
    case 'html':
    case 'xml': {
      const page = new MarkupFinder(source, findings, format === 'xml').read();
      return isPage ? factsOf(page, source, findings.references) : NO_PAGE;
    }
  }
}

function factsOf(page: MarkupFinder, source: Source, references: Reference[]): PageFacts {
  const scripting = page.scripting.result(references);
  const mayBeShell =
    (scripting.traits & Trait.hasScripts) !== 0 && page.refresh === NONE && page.anchors <= MOST_LINKS_IN_SHELL;
  return {
    base: page.base || undefined,
    title: page.title || undefined,
    generator: page.generator,
    canonical: page.canonical,
    icon: page.icon === NONE ? undefined : page.icon,
    refresh: page.refresh === NONE ? undefined : page.refresh,
    signInForm: page.hasPassword && isSignInForm(source, page.title),
    scriptShell: mayBeShell && isScriptShell(source),
    scripting,
  };
}

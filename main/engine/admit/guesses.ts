import { type Address, toAddress } from '../../../app/rules/url-key.ts';
import { chunkFolder, liesAmong } from '../links/chunks.ts';
import type { Scan } from '../links/scan.ts';
import { namesNoFiles } from '../sites/recognise.ts';
import type { Addresses } from '../store/addresses.ts';
import { type AddressRow, answeredAt, originOf } from '../store/rows.ts';
import type { Admission } from './admission.ts';
import type { Rules } from './rules.ts';

const MOST_GUESSES = 1000;
const SMALLEST_BUNDLE = 20_000;
const isModuleName = (value: string): boolean => /^[^/].*\.(m?js|json|css)$/.test(value);
/** A widget from another site may come in hundreds of languages. What it really loads is recorded in a browser. */
const MOST_FOREIGN_CHUNKS = 50;

/** Tries the files that a site's own scripts seem to name. */
export class Guesses {
  readonly #tried = new Set<Address>();

  constructor(
    private readonly addresses: Addresses,
    private readonly rules: Rules,
    private readonly admission: Admission,
  ) {}

  tryThose(row: AddressRow, scan: Scan, base: Address): void {
    const { references, chunks = [] } = scan;
    const { addresses, rules, admission } = this;
    if (chunks.length > 0) this.#tryChunks(row, chunks);
    // One that only a browser or a table led to holds the names of its own parts, which are no files.
    const isBundle = row.source === 'guess' && row.bytes > SMALLEST_BUNDLE;
    const isChunk = new Set(chunks);
    const guesses = references.filter(
      ({ kind, value }) => kind === 'guess' && !isChunk.has(value) && !(isBundle && isModuleName(value)),
    );
    if (guesses.length === 0 || this.#tried.size >= MOST_GUESSES || namesNoFiles(row.url, scan)) return;
    // A script's names mean something beside the script, or beside the page that runs it.
    const page = addresses.pageBehind(row);
    if (!page || originOf(answeredAt(page)) !== originOf(answeredAt(row))) return;
    if (page.use !== 'page' && !rules.scope.contains(page.url)) return;
    const scripts = references.flatMap(
      ({ value, use, kind }) => (page === row && use === 'script' && kind === 'link' && toAddress(value, base)) || [],
    );
    for (const { value, use } of guesses) {
      const bundle = (use === 'script' || use === 'style') && scripts.find((script) => liesAmong(value, script));
      const places = page === row ? [base] : [base, answeredAt(page)];
      for (const from of bundle ? [chunkFolder([value], bundle)] : places) {
        const url = toAddress(value.replace(/\?.*/s, ''), from);
        if (!url || originOf(url) !== originOf(from) || this.#tried.has(url) || this.#tried.size >= MOST_GUESSES)
          continue;
        // A menu names many pages that links lead to anyway, and those cost no request.
        if (!addresses.leader(rules.keys.keyOf(url))) this.#tried.add(url);
        admission.link(url, use, 'guess', row);
      }
    }
  }

  #tryChunks(script: AddressRow, names: string[]): void {
    const page = this.addresses.pageBehind(script);
    if (page && page.origin !== script.origin && names.length > MOST_FOREIGN_CHUNKS) return;
    const folder = chunkFolder(names, answeredAt(script));
    for (const name of names) {
      const url = toAddress(name, folder);
      if (url) this.admission.link(url, /\.css(\?|$)/.test(name) ? 'style' : 'script', 'guess', script);
    }
  }
}

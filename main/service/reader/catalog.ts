import { type Address, keyMaker, toAddress } from '../../../app/rules/url-key.ts';
import { caseless, guessPath } from '../../engine/mirror/names.ts';
import { readProject } from '../../engine/project.ts';
import { charsetOf } from '../../engine/store/originals.ts';
import type { AddressRow } from '../../engine/store/rows.ts';
import { Store } from '../../engine/store/store.ts';

/** The ledger's side of a copy: which address a file came from, and which file an address became. */
export class Catalog {
  readonly #dir: string;
  readonly #store: Store;
  #keys?: { applied: string | undefined; maker: ReturnType<typeof keyMaker> };

  constructor(dir: string) {
    readProject(dir);
    this.#dir = dir;
    this.#store = Store.read(dir);
  }

  close(): void {
    this.#store.close();
  }

  rowAt(path: string): AddressRow | undefined {
    return this.#store.files.at(caseless(path));
  }

  /** The row that answers for an address, through the rules and its redirects. */
  rowFor(address: Address): AddressRow | undefined {
    const learned = this.#store.meta.get('learned');
    const applied = this.#store.meta.get('applied') + JSON.stringify(learned ?? null);
    if (!this.#keys || this.#keys.applied !== applied) {
      this.#keys = { applied, maker: keyMaker(readProject(this.#dir).settings, learned) };
    }
    const row = this.#store.addresses.leader(this.#keys.maker.keyOf(address));
    return row && this.#store.addresses.destination(row);
  }

  /** During a run, a page links to the names that its unfetched targets are expected to get. */
  rowGuessedAt(path: string, page: AddressRow): AddressRow | undefined {
    for (const id of this.#store.documents.targetsOf(page.id)) {
      const target = this.#store.addresses.byId(id);
      if (target && guessPath(target.key, target.use) === path) return this.#store.addresses.destination(target);
    }
  }

  /** Any file in a host's folder tells which origin the folder stands for. */
  originOfFolder(folder: string): string | undefined {
    return this.#store.files.anyIn(caseless(folder))?.origin;
  }

  /** Whether the copy was made from several addresses, which its entry page lists. */
  get opensAtList(): boolean {
    return this.#store.meta.get('entry')?.isList ?? false;
  }

  /** The page that the copy opens at. Early in a run it may not be saved yet. */
  firstRow(): AddressRow | undefined {
    const store = this.#store;
    const entry = this.rowAt(store.meta.get('entry')?.path ?? '');
    if (entry) return entry;
    const [start] = store.addresses.starts();
    const first = start && store.addresses.destination(start);
    if (first?.path) return first;
    const [anyFile = first] = store.files.all();
    return anyFile;
  }

  async version(row: AddressRow, path: string, id: number): Promise<{ page: Buffer; charset: string } | undefined> {
    const { versionPage } = await import('./version-page.ts');
    return versionPage(this.#store, { row, path, id }, (url) => this.rowFor(url)?.path ?? null);
  }

  /** The charset that the site's header gave. A page saved after its scripts ran is always UTF-8. */
  charsetOf(row: AddressRow): string | undefined {
    return this.#store.captures.wasRendered(row.id) ? 'utf-8' : charsetOf(this.#store.captures.headers(row.id));
  }
}

/** The address with the other scheme too, since `//host/x` takes the reader's scheme and not the site's. */
export function withEitherScheme(url: string): Address[] {
  const other = url.startsWith('https') ? url.replace('https', 'http') : url.replace('http', 'https');
  return [url, other].flatMap((text) => toAddress(text) ?? []);
}

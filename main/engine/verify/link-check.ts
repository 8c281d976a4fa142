import { dirname, join } from 'node:path/posix';
import { ROUTE_KEY } from '../../../app/hash-routes.ts';
import type { Settings } from '../../../app/project.ts';
import { percentDecoded } from '../../../app/rules/spelling.ts';
import { keyMaker, toAddress } from '../../../app/rules/url-key.ts';
import { type Reference, scanDocument, scannersReady } from '../links/scan.ts';
import { caseless } from '../mirror/names.ts';
import { charsetOf } from '../store/originals.ts';
import type { SavedRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';

const HAS_HOST_OR_SCHEME = /^(?:[a-z][a-z\d+.-]*:|\/\/)/i;
const MOST_REMEMBERED = 100_000;

/** Follows the links in saved documents, as a browser without a network would. */
export class LinkCheck {
  readonly #store: Store;
  readonly #keys: ReturnType<typeof keyMaker>;
  /** A live link to a hash route that was not copied reads like one to the saved page that holds the route. */
  readonly #hasRoutes: boolean;
  readonly #sound = new Set<string>();

  constructor(store: Store, settings: Settings) {
    this.#store = store;
    this.#keys = keyMaker(settings, store.meta.get('learned'));
    this.#hasRoutes = store.keys.anyHolds(`${ROUTE_KEY}=`);
  }

  /** The links in a document that lead nowhere, or online without a cause that the ledger reports. */
  async faultsIn(row: SavedRow, bytes: Buffer): Promise<string[]> {
    const type = row.type as string;
    await scannersReady(type);
    const { references } = scanDocument(bytes, type, charsetOf(this.#store.captures.headers(row.id)));
    const folder = dirname(row.path);
    return references.filter((link) => link.kind === 'link' && !this.#isSound(link, folder)).map(({ value }) => value);
  }

  #isSound({ value, use }: Reference, folder: string): boolean {
    const isLocal = !HAS_HOST_OR_SCHEME.test(value);
    const name = `${isLocal ? folder : use}\n${value}`;
    if (this.#sound.has(name)) return true;
    if (!(isLocal ? this.#leadsToFile(value, folder) : this.#isRightlyLive(value, use === 'page'))) return false;
    if (this.#sound.size >= MOST_REMEMBERED) this.#sound.clear();
    this.#sound.add(name);
    return true;
  }

  /** Whether that file is really there is checked in its own turn. */
  #leadsToFile(href: string, folder: string): boolean {
    if (href.startsWith('/')) return false;
    const path = join(folder, percentDecoded(href.replace(/\?.*/s, '')));
    return this.#store.files.at(caseless(path))?.path === path || this.#store.scripts.hasReplayFile(path);
  }

  #isRightlyLive(href: string, isHyperlink: boolean): boolean {
    const address = toAddress(href);
    if (!address || (isHyperlink && this.#hasRoutes)) return true;
    const leader = this.#store.addresses.leader(this.#keys.keyOf(address));
    return leader ? this.#store.addresses.destination(leader).path === null : isHyperlink;
  }
}

import { type Address, toAddress } from '../../../app/rules/url-key.ts';
import { Recent } from './recent.ts';

interface Folder {
  /** Its own address, with the final slash. */
  url: string;
  known: Map<string, Address>;
}

const REMEMBERED_FOLDERS = 256;
const REMEMBERED_LINKS = 60_000;
/** Links that mean the same from every page in a folder. */
const FOLDER_RELATIVE = /^(?!https?:(?!\/\/))[^\0- ?#]/i;
/** `../path` means what `path` means one folder up. */
const CLIMBS = /^\.\.\/[\w.][\w./-]*$/;
const FROM_ROOT = /^(\/|https?:\/\/)/;

/** Resolves links. Pages share most of theirs with their neighbours, so each is parsed once. */
export class Resolver {
  readonly #folders = new Recent<string, Folder>(REMEMBERED_FOLDERS);
  #remembered = 0;

  at(base: Address): (value: string) => Address | undefined {
    if (this.#remembered > REMEMBERED_LINKS) {
      this.#folders.clear();
      this.#remembered = 0;
    }
    const query = base.indexOf('?');
    const chain = [this.#folder(base.slice(0, base.lastIndexOf('/', query < 0 ? undefined : query) + 1))];
    const root = base.indexOf('/', 8);
    for (let url = (chain[0] as Folder).url; url.length > root + 1 && chain.length < 16; ) {
      url = url.slice(0, url.lastIndexOf('/', url.length - 2) + 1);
      chain.push(this.#folder(url));
    }
    const { known } = chain[0] as Folder;
    return (value) =>
      known.get(value) ?? (FOLDER_RELATIVE.test(value) ? this.#learn(chain, value) : toAddress(value, base));
  }

  /** Asks the highest folder that the link means the same from, which more pages have in common. */
  #learn(chain: Folder[], value: string): Address | undefined {
    let [level, rest] = [FROM_ROOT.test(value) ? chain.length - 1 : 0, value];
    for (; level < chain.length - 1 && CLIMBS.test(rest); level++) rest = rest.slice(3);
    const [own, shared] = [chain[0] as Folder, chain[level] as Folder];
    const url = (level > 0 && shared.known.get(rest)) || toAddress(rest, shared.url);
    if (!url) return undefined;
    own.known.set(value, url);
    if (level > 0) shared.known.set(rest, url);
    this.#remembered++;
    return url;
  }

  #folder(url: string): Folder {
    const folder = this.#folders.get(url) ?? { url, known: new Map() };
    this.#folders.set(url, folder);
    return folder;
  }
}

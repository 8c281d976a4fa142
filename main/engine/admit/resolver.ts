import { type Address, toAddress } from '../../../app/rules/url-key.ts';
import { originOf } from '../store/rows.ts';

interface Folder {
  /** Its own address, with the final slash. */
  url: string;
  parent: Folder | undefined;
  known: Map<string, Address>;
}

/** Of folders and links together. */
const MOST_REMEMBERED = 100_000;
const MOST_PARENTS = 16;
/** Links that mean the same from every page in a folder. */
const FOLDER_RELATIVE = /^(?!https?:(?!\/\/))[^\0- ?#]/i;
/** `../path` means what `path` means one folder up. */
const CLIMBS = /^(?:\.\.\/)+\w[\w./-]*$/;
/** A path that a parser would leave as it is. */
const PLAIN = /^\/?[\w-]+(?:[./][\w-]+)*\/?$/;
const FROM_ROOT = /^(\/|https?:\/\/)/;

const joined = (folder: string, path: string): Address =>
  ((path.startsWith('/') ? originOf(folder) : folder) + path) as Address;

/** Resolves links. Pages share most of theirs with their neighbours, so each is parsed once. */
export class Resolver {
  readonly #folders = new Map<string, Folder>();
  #remembered = 0;

  at(base: Address): (value: string) => Address | undefined {
    if (this.#remembered > MOST_REMEMBERED) {
      this.#folders.clear();
      this.#remembered = 0;
    }
    const query = base.indexOf('?');
    const folder = this.#folder(base.slice(0, base.lastIndexOf('/', query < 0 ? undefined : query) + 1), MOST_PARENTS);
    return (value) =>
      folder.known.get(value) ?? (FOLDER_RELATIVE.test(value) ? this.#learn(folder, value) : toAddress(value, base));
  }

  /** Asks the highest folder that the link means the same from, which more pages have in common. */
  #learn(own: Folder, value: string): Address | undefined {
    let [shared, climbed] = [own, 0];
    if (CLIMBS.test(value)) {
      for (; shared.parent && value.startsWith('../', climbed); climbed += 3) shared = shared.parent;
    } else if (FROM_ROOT.test(value)) while (shared.parent) shared = shared.parent;
    const rest = value.slice(climbed);
    const known = shared === own ? undefined : shared.known.get(rest);
    const url = known ?? (PLAIN.test(rest) ? joined(shared.url, rest) : toAddress(rest, shared.url));
    if (!url) return undefined;
    own.known.set(value, url);
    if (!known && shared !== own) shared.known.set(rest, url);
    this.#remembered++;
    return url;
  }

  #folder(url: string, parents: number): Folder {
    let folder = this.#folders.get(url);
    if (!folder) {
      const hasParent = parents > 0 && url.indexOf('/', 8) < url.length - 1;
      const parent = hasParent
        ? this.#folder(url.slice(0, url.lastIndexOf('/', url.length - 2) + 1), parents - 1)
        : undefined;
      folder = { url, parent, known: new Map() };
      this.#folders.set(url, folder);
      this.#remembered += 2;
    }
    return folder;
  }
}

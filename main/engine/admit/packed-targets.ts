import type { Address } from '../../../app/rules/url-key.ts';
import type { Target } from '../mirror/documents.ts';

/** With the fewest links from a start address, and the ways by which it has been offered, as four bits. */
export type KnownTarget = Target & { depth: number; ways: number };

/** What most files' paths add to their address's own. */
const ENDINGS = ['', 'index.html', '/index.html', '.html'];
const MOST_HOSTS = 1000;
const DEEPEST = 2 ** 15 - 1;
const FULLEST = 0.7;
/** An entry is two hashes of the address, the id, the hash of the path, and the rest as bits. Id 0 is a free one. */
const WIDTH = 5;
const FORGOTTEN = -1;

const pathIn = (url: Address): string => url.slice(url.indexOf('/', 8));

/**
 * What links need to know of a large site's addresses, in 20 bytes each. Without it, every link on a site that has
 * outgrown the recent targets reads a row from the store. It holds only paths that can be told from the address.
 */
export class PackedTargets {
  #table = new Int32Array(0);
  #count = 0;
  /** The first stands for a link that stays live. */
  readonly #hostFolders = [''];
  #first = 0;
  #second = 0;

  clear(): void {
    this.#table = new Int32Array(0);
    this.#count = 0;
  }

  get(url: Address): KnownTarget | undefined {
    if (this.#count === 0) return undefined;
    const [table, at] = [this.#table, this.#placeOf(url)];
    const [id, hash, bits] = [table[at + 2], table[at + 3], table[at + 4]] as [number, number, number];
    if (id === 0 || bits === FORGOTTEN) return undefined;
    const host = this.#hostFolders[(bits >> 6) & 1023];
    const path = host ? host + pathIn(url) + ENDINGS[(bits >> 4) & 3] : null;
    return { id, url, path, hash, depth: bits >> 16, ways: bits & 15 };
  }

  set(target: KnownTarget): void {
    if (this.#count >= (FULLEST * this.#table.length) / WIDTH) this.#grow();
    const at = this.#placeOf(target.url);
    const bits = this.#bitsOf(target);
    const isFree = this.#table[at + 2] === 0;
    if (isFree && bits === FORGOTTEN) return;
    if (isFree) this.#count++;
    this.#table.set([this.#first, this.#second, target.id, target.hash, bits], at);
  }

  /** `hashes` has, by id, the hash of the path that is due. */
  forgetAllBut(hashes: Int32Array): void {
    const table = this.#table;
    for (let at = 0; at < table.length; at += WIDTH) {
      if (table[at + 3] !== hashes[table[at + 2] as number]) table[at + 4] = FORGOTTEN;
    }
  }

  #bitsOf({ url, path, depth, ways }: KnownTarget): number {
    if (depth > DEEPEST) return FORGOTTEN;
    if (path === null) return (depth << 16) | ways;
    const host = path.slice(0, path.indexOf('/'));
    const stem = host + pathIn(url);
    const ending = path.startsWith(stem) ? ENDINGS.indexOf(path.slice(stem.length)) : -1;
    if (ending >= 0 && !this.#hostFolders.includes(host) && this.#hostFolders.length < MOST_HOSTS)
      this.#hostFolders.push(host);
    const folder = ending < 0 ? -1 : this.#hostFolders.indexOf(host);
    return folder > 0 ? (depth << 16) | (folder << 6) | (ending << 4) | ways : FORGOTTEN;
  }

  #placeOf(url: Address): number {
    let [first, second] = [0x811c9dc5, url.length];
    for (let at = 0; at < url.length; at++) {
      const code = url.charCodeAt(at);
      first = Math.imul(first ^ code, 0x01000193);
      second = Math.imul((second << 13) ^ (second >>> 19) ^ code, 0x2c1b3c6d);
    }
    this.#first = first | 0;
    this.#second = second;
    return this.#probe(this.#first, second);
  }

  #probe(first: number, second: number): number {
    const table = this.#table;
    const last = table.length / WIDTH - 1;
    for (let slot = (first ^ (second >>> 9)) & last; ; slot = (slot + 1) & last) {
      const at = slot * WIDTH;
      if (table[at + 2] === 0 || (table[at] === first && table[at + 1] === second)) return at;
    }
  }

  #grow(): void {
    const old = this.#table;
    this.#table = new Int32Array(Math.max(WIDTH * 2 ** 10, 2 * old.length));
    for (let at = 0; at < old.length; at += WIDTH) {
      if (old[at + 2] !== 0)
        this.#table.set(old.subarray(at, at + WIDTH), this.#probe(old[at] as number, old[at + 1] as number));
    }
  }
}

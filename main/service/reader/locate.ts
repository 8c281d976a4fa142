import { posix } from 'node:path';
import { originalAtPath } from '../../../app/reader-paths.ts';
import { type Address, toAddress } from '../../../app/rules/url-key.ts';
import type { AddressRow } from '../../engine/store/rows.ts';
import { answeredAt } from '../../engine/store/rows.ts';
import { type Catalog, withEitherScheme } from './catalog.ts';
import { decodePath, encodePath, publicFile } from './files.ts';

export interface Question {
  address: URL;
  /** The path, in this copy, of the page or script that asks. */
  from?: string;
  /** A frame or tab is going there, rather than a page loading something. */
  navigating: boolean;
}

export type Location =
  | { kind: 'file'; path: string; row?: AddressRow }
  | { kind: 'moved'; to: string }
  | { kind: 'missing'; url?: Address; row?: AddressRow };

/** The original addresses that a path without a file may stand for, the likeliest first. */
function originalsOf({ pathname, search }: URL, catalog: Catalog, asker?: AddressRow): Address[] {
  const named = originalAtPath(pathname + search);
  if (named) return withEitherScheme(named);

  const [, folder = '', rest = '/'] = /^\/([^/]*)(\/.*)?$/.exec(pathname) ?? [];
  const origin = catalog.originOfFolder(decodePath(`/${folder}`) ?? '');
  const texts: string[] = [];
  if (!origin) {
    // A script asked for /x, and meant the root of its own site.
    const site = asker?.origin ?? catalog.firstRow()?.origin;
    if (site) texts.push(site + pathname);
  } else {
    // A script asked for x, and meant the folder that its page had on the site: /a is saved as /a/index.html.
    if (asker?.path && asker.origin === origin) {
      const step = posix.relative(posix.dirname(encodePath(asker.path)), pathname);
      texts.push(new URL(`./${step}${pathname.endsWith('/') && step ? '/' : ''}`, answeredAt(asker)).href);
    }
    texts.push(origin + rest);
  }
  return texts.flatMap((text) => toAddress(text + search) ?? []);
}

/** Finds what answers a request: a file by its name, or else whatever an original address was saved as. */
export async function locate(root: string, catalog: Catalog, question: Question): Promise<Location> {
  const { address, from, navigating } = question;
  const path = decodePath(address.pathname);
  if (path === undefined) return { kind: 'missing' };

  async function savedAs(row: AddressRow | undefined): Promise<Location | undefined> {
    const saved = row?.path && (await publicFile(root, row.path));
    return saved ? { kind: 'moved', to: encodePath(saved) } : undefined;
  }

  // Once a copied page is open, / is its site's home page and not the copy's entry page.
  const asker = from === undefined ? undefined : catalog.rowAt(from);
  const isFolder = path.endsWith('/') || (path === '' && !asker);
  const file = await publicFile(root, isFolder ? `${path}index.html` : path);
  if (file) {
    const row = catalog.rowAt(file);
    // data.json?page=2 may have a file of its own. If not, the query is for the page's scripts.
    const variant = row && address.search ? toAddress(address.search, answeredAt(row)) : undefined;
    const other = variant && catalog.rowFor(variant);
    return (other?.id !== row?.id && (await savedAs(other))) || { kind: 'file', path: file, row };
  }

  const guessed = asker && navigating ? catalog.rowGuessedAt(path, asker) : undefined;
  const urls = originalsOf(address, catalog, asker);
  const rows = [guessed ?? catalog.rowAt(path), ...urls.map((url) => catalog.rowFor(url))];
  for (const row of rows) {
    const moved = await savedAs(row);
    if (moved) return moved;
  }
  const index = path && (await publicFile(root, `${path}/index.html`));
  if (index) return { kind: 'moved', to: encodePath(index) + address.search };
  const row = rows.find(Boolean);
  return { kind: 'missing', url: row?.url ?? urls[0], row };
}

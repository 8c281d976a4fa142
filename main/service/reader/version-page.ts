import { type Address, toAddress } from '../../../app/rules/url-key.ts';
import { pageDiff } from '../../engine/ledger/diff.ts';
import { scanDocument, scannersReady } from '../../engine/links/scan.ts';
import { baseOf, withLinks } from '../../engine/mirror/documents.ts';
import { type AddressRow, answeredAt } from '../../engine/store/rows.ts';
import type { Store } from '../../engine/store/store.ts';
import markChanges from './in-page/changes.ts?classic-script';

/** One version of a page as it would lie at `path`, with what changed since the version before marked in place. */
export async function versionPage(
  store: Store,
  { row, path, id }: { row: AddressRow; path: string; id: number },
  pathOf: (url: Address) => string | null,
): Promise<{ page: Buffer; charset: string } | undefined> {
  const versions = store.captures.versionsOf(row.id);
  const at = versions.findIndex((version) => version.id === id);
  const source = versions[at]?.type === row.type && store.captures.sourceOf(versions[at]);
  if (!source || !row.type) return undefined;
  await scannersReady(row.type);
  const scan = scanDocument(source.bytes, row.type, source.charset);
  const base = baseOf(answeredAt(row), scan);
  const targets = scan.references.map(({ value, kind }) => {
    const url = kind === 'guess' || kind === 'live' ? undefined : toAddress(value, base);
    return url && { url, path: pathOf(url) };
  });
  const page = withLinks(source.bytes, scan, { base, targets }, path);
  // Nothing may follow an XHTML page's end, and ASCII is no script in UTF-16.
  const canMark = row.type === 'text/html' && !scan.encoding.startsWith('utf-16');
  const parts = encodeURIComponent(JSON.stringify(pageDiff(store, row.id, [versions[at - 1], versions[at]])));
  const script = canMark ? `<script data-parts="${parts}">${markChanges}</script>` : '';
  return { page: Buffer.concat([page, Buffer.from(script)]), charset: scan.encoding };
}

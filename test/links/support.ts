import { scanDocument, scannersReady } from '../../main/engine/links/scan.ts';
import { splice } from '../../main/engine/links/splice.ts';

await scannersReady('text/html');

export const scan = (source, type = 'text/html', charset = undefined) =>
  scanDocument(Buffer.from(source), type, charset);

/** Each reference as "use value", with its kind in front unless it is an ordinary link. */
export const found = (source, type = 'text/html', charset = undefined) =>
  scan(source, type, charset).references.map(({ value, use, kind }) =>
    kind === 'link' ? `${use} ${value}` : `${kind} ${use} ${value}`,
  );

export function spliced(source, replace = () => undefined, type = 'text/html', charset = undefined) {
  const result = scan(source, type, charset);
  return splice(
    Buffer.from(source),
    result,
    result.references.map(({ value }) => replace(value)),
  );
}

export const rewritten = (...args) => spliced(...args).toString();

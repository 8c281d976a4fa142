import { typeOfExtension } from '../../../app/rules/file-types.ts';
import { hasSignature } from '../../../app/rules/type-names.ts';
import type { Address } from '../../../app/rules/url-key.ts';

/** Formats without a signature that are downloads all the same. Source files are not: code hosts show those as pages. */
const OTHER_DOWNLOADS = /^(?:svg|txt|csv|tsv|rtf|ps|eps|iso|dmg|tgz|mobi|azw3|gpx|kml|stl|vtt|srt)$/;
const EXTENSION = /^[^/]+\/\/[^/]+\/[^?]*\.(\w{1,5})(?:\?|$)/;
/** Blogger keeps a picture's full size where the thumbnail is, under a name without an extension. */
const PICTURE_HOST = /^https?:\/\/(?:blogger\.googleusercontent\.com\/img\/|\d\.bp\.blogspot\.com\/)/;

function isDownloadExtension(extension = ''): boolean {
  const type = extension === 'com' ? undefined : typeOfExtension(extension);
  return OTHER_DOWNLOADS.test(extension) || (type !== undefined && hasSignature(type));
}

/** Whether an address names a document, a picture, a recording or an archive, in its path or as `?file=`. */
export function namesAFile(url: Address): boolean {
  if (url.endsWith('.html') || url.endsWith('/')) return false;
  const [, inPath] = EXTENSION.exec(url) ?? [];
  const inQuery = /[?&](?:file(?:name)?|path|media|doc|f)=[^&]*\.(\w{1,5})(?:&|$)/i.exec(url)?.[1];
  return [inPath, inQuery].some((extension) => isDownloadExtension(extension?.toLowerCase())) || PICTURE_HOST.test(url);
}

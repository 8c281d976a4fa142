export const HTML = 'text/html';
export const XHTML = 'application/xhtml+xml';
export const CSS = 'text/css';
export const JAVASCRIPT = 'text/javascript';
export const JSON_TYPE = 'application/json';
export const MANIFEST = 'application/manifest+json';
export const XML = 'application/xml';
export const SVG = 'image/svg+xml';
export const PLAIN_TEXT = 'text/plain';
export const PDF = 'application/pdf';
export const ZIP = 'application/zip';
export const UNKNOWN_BINARY = 'application/octet-stream';

/** Other names that servers, tables and people use for a type. */
const SYNONYMS: Record<string, string> = {
  [JAVASCRIPT]: 'application/javascript application/x-javascript application/ecmascript text/ecmascript text/x-js',
  [JSON_TYPE]: 'text/json application/x-json',
  [XML]: 'text/xml',
  [SVG]: 'image/svg',
  [PDF]: 'application/x-pdf application/acrobat',
  [ZIP]: 'application/x-zip application/x-zip-compressed',
  [UNKNOWN_BINARY]: `binary/octet-stream application/octetstream application/x-octet-stream application/binary
    application/download application/x-download application/force-download application/unknown unknown/unknown`,
  'application/gzip': 'application/x-gzip application/x-gunzip',
  'application/rtf': 'text/rtf',
  'application/vnd.rar': 'application/x-rar application/x-rar-compressed',
  'application/x-debian-package': 'application/x-deb application/vnd.debian.binary-package',
  'application/x-msdownload': 'application/x-msdos-program application/vnd.microsoft.portable-executable',
  'audio/flac': 'audio/x-flac',
  'audio/mp4': 'audio/x-m4a audio/m4a',
  'audio/mpeg': 'audio/mp3 audio/x-mp3 audio/x-mpeg',
  'audio/wav': 'audio/x-wav audio/wave audio/vnd.wave',
  'font/otf': 'application/x-font-otf application/x-font-opentype font/opentype',
  'font/ttf': 'application/x-font-ttf application/x-font-truetype application/font-sfnt font/sfnt font/truetype',
  'font/woff': 'application/font-woff application/x-font-woff',
  'font/woff2': 'application/font-woff2 application/x-font-woff2',
  'image/bmp': 'image/x-bmp image/x-ms-bmp',
  'image/jpeg': 'image/jpg image/pjpeg',
  'image/png': 'image/x-png image/apng',
  'image/x-icon': 'image/vnd.microsoft.icon image/ico image/icon',
  'video/x-matroska': 'video/matroska',
  'video/x-msvideo': 'video/vnd.avi video/avi',
};

const CANONICAL = new Map(
  Object.entries(SYNONYMS).flatMap(([type, names]) => names.split(/\s+/).map((name) => [name, type] as const)),
);

/** The one name that Sitefold uses for a type. */
export function canonicalType(type: string): string {
  const name = type.trim().toLowerCase();
  return CANONICAL.get(name) ?? name;
}

export const isPageType = (type: string | null | undefined): boolean => type === HTML || type === XHTML;

export const isCode = (type: string | undefined): type is typeof CSS | typeof JAVASCRIPT =>
  type === CSS || type === JAVASCRIPT;

export const isJsonType = (type: string | undefined): type is `${string}json` =>
  type === JSON_TYPE || !!type?.endsWith('+json');

const TEXT = /^text\/|\+(?:xml|json)$|^application\/(?:json5?|x-ndjson|xml|xml-dtd|yaml|toml|sql|x-sh|x-tex|x-subrip)$/;
const TEXT_MEDIA = /mpegurl$|scpls$|x-pn-realaudio$|^image\/(?:x-portable-|x-xbitmap|x-xpixmap|vnd\.dxf)/;

/** Whether files of this type are text. */
export const isTextType = (type: string): boolean => TEXT.test(type) || TEXT_MEDIA.test(type);

/** Formats that are ZIP archives inside. */
export const isZipBased = (type: string): boolean =>
  /openxmlformats|opendocument|macroenabled|\+zip$|java-archive|android\.package|xpinstall|\.kmz$/.test(type);

/** Formats that share Microsoft's older container. */
export const isCompoundFile = (type: string): boolean =>
  /^application\/(?:msword|vnd\.ms-(?:excel|powerpoint|outlook|project)|vnd\.visio|x-msi)$/.test(type);

export const isProgram = (type: string): boolean => /^application\/x-(?:msdownload|elf|mach-binary)$/.test(type);

const DOCUMENT_OR_MEDIA = /^application\/(?:pdf|wasm|ogg|mp4|vnd\.ms-fontobject|x-shockwave-flash)$/;
/** Servers give these to playlists, and to sources whose extension a rare format shares, such as `.ts` and `.dts`. */
const DOUBTFUL_MEDIA = /^(?:image|audio|video)\/(?:mp2t|x-ms-(?:asf|wax|w[mv]x)|prs\..*|vnd\.(?!adobe|djvu).*)$/;
const ARCHIVE = /^application\/(?:g?zip|zstd|vnd\.rar|x-(?:tar|bzip2?|xz|7z-compressed|debian-package|rpm))$/;

/** Whether every file of this type opens with telltale bytes, so that text cannot be one. */
export function hasSignature(type: string): boolean {
  if (isTextType(type) || DOUBTFUL_MEDIA.test(type)) return false;
  if (/^(?:image|audio|video|font)\//.test(type)) return true;
  if (DOCUMENT_OR_MEDIA.test(type) || ARCHIVE.test(type)) return true;
  return isZipBased(type) || isCompoundFile(type) || isProgram(type);
}

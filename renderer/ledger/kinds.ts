import {
  type Icon,
  IconBraces,
  IconCode,
  IconFile,
  IconFileText,
  IconFileTypePdf,
  IconFileZip,
  IconMovie,
  IconMusic,
  IconPalette,
  IconPhoto,
  IconTypography,
  IconWorld,
} from '@tabler/icons-react';

const KINDS: [RegExp, string, Icon][] = [
  [/html/, 'Page', IconWorld],
  [/^image\//, 'Picture', IconPhoto],
  [/^text\/css/, 'Style', IconPalette],
  [/javascript/, 'Script', IconCode],
  [/^font\//, 'Font', IconTypography],
  [/^video\//, 'Video', IconMovie],
  [/^audio\//, 'Audio', IconMusic],
  [/pdf$/, 'PDF', IconFileTypePdf],
  [/document|msword|ms-excel|ms-powerpoint|epub/, 'Document', IconFileText],
  [/zip|tar$|compressed|x-xz/, 'Archive', IconFileZip],
  [/json|xml|csv/, 'Data', IconBraces],
  [/^text\//, 'Text', IconFileText],
];

/** A file type in everyday words. */
export function kindOf(type: string): { name: string; icon: Icon } {
  const [, name = 'File', icon = IconFile] = KINDS.find(([pattern]) => pattern.test(type)) ?? [];
  return { name, icon };
}

import type { LinkUse } from '../../../app/link-use.ts';

const EXTENSIONS: Partial<Record<LinkUse, string>> = {
  image: 'png apng jpg jpeg gif webp avif svg ico bmp cur',
  style: 'css',
  script: 'js mjs',
  font: 'woff woff2 ttf otf eot',
  media: 'mp3 mp4 m4a m4v webm ogg oga ogv opus wav flac mov m3u8 mpd',
  asset: 'json wasm vtt pdf swf glb gltf',
};

const USES = new Map(
  Object.entries(EXTENSIONS).flatMap(([use, list]) => list.split(' ').map((name) => [name, use as LinkUse] as const)),
);

/** A pattern for the extensions that mark an asset. */
export const ASSET_EXTENSION = `(?:${[...USES.keys()].join('|')})`;

/** What kind of asset an address names, going by its extension. */
export function useOfName(address: string): LinkUse | undefined {
  const extension = /^[^?#]*[^?#/]\.(\w{2,5})(?:[?#]|$)/.exec(address)?.[1];
  return extension === undefined ? undefined : USES.get(extension.toLowerCase());
}

/** The use of a value that may be anything, if it plainly is an asset's address: no prose, selector or pattern. */
export function useOfPlainAddress(value: string): LinkUse | undefined {
  const isPath = /^(https?:)?\.{0,2}\//i.test(value);
  return (isPath ? /[\n<>{}*|"]|[,;] |\.\w{3,4}[ ,]/ : /^[#.]|[\s<>{}*|",:=[\]]/).test(value.split('?', 1)[0] as string)
    ? undefined
    : useOfName(value);
}

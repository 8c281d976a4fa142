/** HLS and DASH. One rendition is kept, and the others are taken out so that no player asks for them. */
import { type Findings, roleOf } from './findings.ts';
import type { Source } from './source.ts';
import { Syntax } from './syntax.ts';

export const DASH = 'application/dash+xml';
export const HLS_TYPES = ['application/vnd.apple.mpegurl', 'application/x-mpegurl', 'audio/mpegurl', 'audio/x-mpegurl'];
export const isStreamType = (type: string | null): boolean => type === DASH || HLS_TYPES.includes(type ?? '');

const TALLEST_PICTURE = 1080;

export interface Rendition {
  bandwidth: number;
  /** 0 where it is not given. */
  height: number;
}

/** The best up to full HD, or else the smallest. */
export function goodRendition<Kind extends Rendition>(all: Kind[]): Kind | undefined {
  const ranked = all.toSorted((a, b) => a.bandwidth - b.bandwidth);
  return ranked.findLast(({ height }) => height <= TALLEST_PICTURE) ?? ranked[0];
}

interface Line {
  text: string;
  start: number;
  end: number;
}

const attributeOf = ({ text }: Line, name: string): string | undefined =>
  new RegExp(`[:,]\\s*${name}=(?:"([^"]*)"|([^,]*))`)
    .exec(text)
    ?.slice(1)
    .find((value) => value !== undefined);

/** The lines of a master playlist that belong to other renditions, and to other languages than the default one. */
function unwantedLines(lines: Line[]): Set<Line> {
  const variants = lines.flatMap((line, at) => {
    if (!line.text.startsWith('#EXT-X-STREAM-INF')) return [];
    const height = Number(attributeOf(line, 'RESOLUTION')?.split('x')[1] ?? 0);
    return { line, address: lines[at + 1], bandwidth: Number(attributeOf(line, 'BANDWIDTH') ?? 0), height };
  });
  const chosen = goodRendition(variants);
  const unwanted = new Set(variants.flatMap((each) => (each === chosen ? [] : [each.line, each.address ?? each.line])));
  for (const kind of ['AUDIO', 'VIDEO', 'SUBTITLES']) {
    const all = lines.filter((line) => line.text.startsWith('#EXT-X-MEDIA:') && attributeOf(line, 'TYPE') === kind);
    const group = all.filter((line) => chosen && attributeOf(line, 'GROUP-ID') === attributeOf(chosen.line, kind));
    const main = group.find((line) => attributeOf(line, 'DEFAULT') === 'YES') ?? group[0];
    const kept = new Set(kind === 'SUBTITLES' ? group : [main]);
    for (const line of all) if (!kept.has(line)) unwanted.add(line);
  }
  for (const line of lines)
    if (/^#EXT-X-(I-FRAME|IMAGE)-STREAM-INF|^#EXT-X-(PART|PRELOAD-HINT|RENDITION-REPORT):/.test(line.text))
      unwanted.add(line);
  return unwanted;
}

export function findInPlaylist(source: Source, findings: Findings): void {
  const playlist = source.view.toString('latin1');
  // Without these tags it is a list of songs or of radio stations.
  if (!playlist.includes('#EXT-X-')) return;
  const lines = Array.from(playlist.matchAll(/[!-~][^\r\n]*/g), ({ 0: text, index }) => ({
    text,
    start: index,
    end: index + text.length,
  }));
  const unwanted = unwantedLines(lines);
  for (const line of lines) {
    const { text, start, end } = line;
    const [from, to] = /[:,]\s*URI="([^"]*)"/d.exec(text)?.indices?.[1] ?? [];
    if (unwanted.has(line)) findings.remove(source, start, end);
    else if (!text.startsWith('#')) findings.add(source, start, end, roleOf('media'), Syntax.plain);
    else if (from !== undefined && to !== undefined) {
      findings.add(source, start + from, start + to, roleOf(text.includes('KEY:') ? 'asset' : 'media'), Syntax.plain);
    }
  }
}

import type { Findings } from './findings.ts';
import { type Source, unescapedPartOf, wholeText } from './source.ts';
import { goodRendition } from './streams.ts';
import { joinAddress } from './syntax.ts';
import { Dialect, TagReader } from './tag-reader.ts';
import { wordSet } from './vocabulary.ts';

const MANIFEST = new Dialect(
  wordSet(
    'mpd period adaptationset representation baseurl segmenttemplate segmenttimeline s segmentlist segmenturl initialization',
  ),
  wordSet(
    'id bandwidth height media initialization sourceurl startnumber timescale duration start mediapresentationduration t d r',
  ),
);
/** A day of video in one-second segments, with its sound. */
const MOST_SEGMENTS = 200_000;

interface Element {
  name: string;
  attributes: Record<string, string | undefined>;
  children: Element[];
  text: string;
  start: number;
  end: number;
}

function treeOf(source: Source): Element {
  const root: Element = { name: '', attributes: {}, children: [], text: '', start: 0, end: 0 };
  const open = [root];
  for (const tag = new TagReader(source.view, MANIFEST, true); tag.next(); ) {
    const parent = open.at(-1) as Element;
    if (tag.name === '') continue;
    if (tag.closing) {
      if (parent.name !== tag.name) continue;
      Object.assign(open.pop() as Element, {
        end: tag.end,
        text: wholeText(unescapedPartOf(source, tag.textStart, tag.start)).trim(),
      });
      continue;
    }
    const pairs = tag.attributes
      .slice(0, tag.attributeCount)
      .map(({ name, valueStart, valueEnd }) => [name, wholeText(unescapedPartOf(source, valueStart, valueEnd))]);
    const element = {
      name: tag.name,
      attributes: Object.fromEntries(pairs),
      children: [],
      text: '',
      start: tag.start,
      end: tag.end,
    };
    parent.children.push(element);
    if (!tag.selfClosing) open.push(element);
  }
  return root;
}

const within = (parent: Element | undefined, name: string): Element[] =>
  parent?.children.filter((child) => child.name === name) ?? [];

/** An ISO 8601 duration, such as `PT1H2M3.5S`. */
function secondsIn(duration: string | undefined): number | undefined {
  const parts = /^P(?:\d+Y)?(?:\d+M)?(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?$/.exec(duration ?? '');
  return parts
    ? [86_400, 3600, 60, 1].reduce((sum, unit, at) => sum + unit * Number(parts[at + 1] ?? 0), 0)
    : undefined;
}

/** When each segment starts, in the template's own units. */
function* startsOf(
  { timescale = '1', duration }: Element['attributes'],
  timeline: Element | undefined,
  seconds: number,
): Generator<number> {
  const end = seconds * Number(timescale);
  const steps = timeline ? within(timeline, 's').map(({ attributes }) => attributes) : [{ d: duration, r: '-1' }];
  let time = 0;
  for (const [at, { t, d, r = '0' }] of (steps as Element['attributes'][]).entries()) {
    time = Number(t ?? time);
    const until = Number((steps[at + 1] as Element['attributes'] | undefined)?.t ?? end);
    const count = Number(r) < 0 ? Math.ceil((until - time) / Number(d)) : Number(r) + 1;
    for (let made = 0; made < count; made++, time += Number(d)) yield time;
  }
}

/** The files of one representation. `levels` are the manifest, the period, the adaptation set and the representation. */
function* filesOf(levels: Element[], seconds: number): Generator<string> {
  const base = levels.reduce(
    (outer, level) =>
      within(level, 'baseurl')
        .slice(0, 1)
        .reduce((from, { text }) => joinAddress(from, text), outer),
    '',
  );
  const templates = levels.flatMap((level) => within(level, 'segmenttemplate'));
  const list = levels.flatMap((level) => within(level, 'segmentlist')).at(-1);
  if (templates.length === 0) {
    const names = [...within(list, 'initialization'), ...within(list, 'segmenturl')].map(
      ({ attributes }) => attributes.sourceurl ?? attributes.media,
    );
    for (const name of list ? names : [undefined]) yield name ? joinAddress(base, name) : base;
    return;
  }
  const template: Element['attributes'] = Object.assign({}, ...templates.map(({ attributes }) => attributes));
  const { id, bandwidth } = (levels.at(-1) as Element).attributes;
  const fill = (pattern: string, values: Record<string, unknown>): string =>
    pattern.replace(/\$(\w*)(?:%0(\d{1,2})d)?\$/g, (_, name, width) =>
      name ? String(values[name]).padStart(Number(width ?? 0), '0') : '$',
    );
  const fixed = { RepresentationID: id, Bandwidth: bandwidth };
  if (template.initialization) yield joinAddress(base, fill(template.initialization, fixed));
  let number = Number(template.startnumber ?? 1);
  for (const Time of startsOf(template, templates.flatMap((each) => within(each, 'segmenttimeline')).at(-1), seconds)) {
    yield joinAddress(base, fill(template.media ?? '', { ...fixed, Time, Number: number++ }));
  }
}

/** A manifest's addresses are patterns, so they stay as they are. Replay answers the player that fills them in. */
export function findInDashManifest(source: Source, findings: Findings): void {
  const [manifest] = within(treeOf(source), 'mpd');
  const periods = within(manifest, 'period');
  let room = MOST_SEGMENTS;
  for (const [at, period] of periods.entries()) {
    const end = secondsIn(periods[at + 1]?.attributes.start ?? manifest?.attributes.mediapresentationduration) ?? 0;
    const seconds = secondsIn(period.attributes.duration) ?? end - (secondsIn(period.attributes.start) ?? 0);
    for (const set of within(period, 'adaptationset')) {
      const all = within(set, 'representation').map((element) => ({
        element,
        bandwidth: Number(element.attributes.bandwidth ?? 0),
        height: Number(element.attributes.height ?? 0),
      }));
      const chosen = goodRendition(all)?.element;
      for (const { element } of all) if (element !== chosen) findings.remove(source, element.start, element.end);
      for (const address of chosen ? filesOf([manifest as Element, period, set, chosen], seconds) : []) {
        if (room-- <= 0) return;
        if (address) findings.require(address, 'media');
      }
    }
  }
}

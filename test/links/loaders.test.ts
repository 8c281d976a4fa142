// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are scripts
import { expect, test } from 'vitest';
import { chunkFolder } from '../../main/engine/links/chunks.ts';
import { scannersReady } from '../../main/engine/links/scan.ts';
import { Trait } from '../../main/engine/links/scripting.ts';
import { found, rewritten, scan } from './support.ts';

await scannersReady('text/javascript');
const HLS = 'application/vnd.apple.mpegurl';
const DASH = 'application/dash+xml';

test.each([
  ['r.u=e=>"js/"+(({7:"shop"})[e]||e)+"."+{7:"aa",8:"bb"}[e]+".js"', ['js/shop.aa.js', 'js/8.bb.js']],
  ['r.u=function(e){return 5===e?"js/five.js":r.p+"js/"+e+"-"+{6:"cc"}[e]+".js"}', ['js/five.js', 'js/6-cc.js']],
  ['r.k=e=>`css/${e}.${{1:"dd"}[e]}.css`', ['css/1.dd.css']],
  ['const files=["assets/Box-Dk3_aQ1z.css","lib/plain-name.js"]', ['assets/Box-Dk3_aQ1z.css']],
])('the chunks of %s', (code, names) => {
  expect(scan(code, 'text/javascript').chunks).toEqual(names);
});

test('chunks lie where their folders meet the script’s own', () => {
  expect(chunkFolder(['static/css/1.css'], 'http://a.test/app/static/js/main.js')).toBe('http://a.test/app/');
  expect(chunkFolder(['1.js'], 'http://a.test/app/main.js')).toBe('http://a.test/app/');
});

test('an HLS list keeps its best rendition up to full HD, with that one’s sound', () => {
  const master = [
    '#EXTM3U',
    '#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="hi",NAME="de",URI="de.m3u8"',
    '#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="hi",NAME="en",DEFAULT=YES,URI="en.m3u8"',
    '#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="lo",URI="lo.m3u8"',
    ...[360, 2160, 1080].flatMap((n) => [`#EXT-X-STREAM-INF:BANDWIDTH=${n},RESOLUTION=1x${n},AUDIO="hi"`, `${n}.m3u8`]),
  ].join('\r\n');
  expect(found(master, HLS)).toEqual(['media en.m3u8', 'media 1080.m3u8']);
  expect(rewritten(master, undefined, HLS)).not.toMatch(/360|2160|de\.m3u8/);
  const media = '#EXTM3U\n#EXT-X-KEY:METHOD=AES-128,URI="/key"\n#EXT-X-MAP:URI="init.mp4"\n#EXTINF:4,\n 1.m4s \n';
  expect(found(media, HLS)).toEqual(['asset /key', 'media init.mp4', 'media 1.m4s']);
  expect(found('#EXTM3U\nhttp://radio.test/live', HLS)).toEqual([]);
});

test('a DASH manifest gives the segments of one representation of each set', () => {
  const manifest = `<MPD mediaPresentationDuration="PT5S"><BaseURL>/v/</BaseURL><Period>
    <AdaptationSet><SegmentTemplate duration="2" initialization="$RepresentationID$.mp4" media="$RepresentationID$-$Number%02d$.m4s"/>
      <Representation id="low" bandwidth="1"/><Representation id="high" bandwidth="2"/></AdaptationSet>
    <AdaptationSet><Representation><SegmentTemplate media="a$Time$.m4s?x=1&amp;y=2">
      <SegmentTimeline><S t="10" d="5" r="1"/><S d="3"/></SegmentTimeline></SegmentTemplate></Representation></AdaptationSet>
    <AdaptationSet><Representation><BaseURL>words.vtt</BaseURL></Representation></AdaptationSet></Period></MPD>`;
  const names = [
    'high.mp4',
    'high-01.m4s',
    'high-02.m4s',
    'high-03.m4s',
    ...[10, 15, 20].map((time) => `a${time}.m4s?x=1&y=2`),
    'words.vtt',
  ];
  expect(found(manifest, DASH)).toEqual(names.map((name) => `media /v/${name}`));
  expect(rewritten(manifest, undefined, DASH)).not.toContain('"low"');
  expect(found(manifest.replace('duration="2"', 'duration="0"').replace('$Number%02d$', ''), DASH).length).toBeLessThan(
    9,
  );
});

test('a width slot is filled with one large size, and only a row’s address is taken for a link', () => {
  expect(found('<img data-src="a_{width}x.jpg" data-widths="[180, 1080, 4000]">')).toEqual([
    'tentative image a_1080x.jpg',
  ]);
  expect(found(`<tr data-href="/a"><tr onclick="location='/b'"><button data-url="/c">`)).toEqual([
    'tentative page /a',
    'tentative page /b',
  ]);
});

test('pages of one template are of one kind, whatever their data and their depth', () => {
  const kindOf = (html) => scan(html).scripting.kind;
  expect(kindOf('<script src="../a.js"></script><script>show("One", 1)</script>')).toBe(
    kindOf('<script src="a.js"></script><script>show("Two", 22)</script>'),
  );
  expect(kindOf('<script>LOAD=["ui.map","site"]</script>')).not.toBe(
    kindOf('<script>LOAD=["ui.table","site"]</script>'),
  );
  expect(scan('<form action="/find"><input name="q"></form>').scripting.traits).toBe(Trait.hasSearchForm);
  expect(scan('<form action="search.html"><input name="q"></form>').scripting.traits).toBe(0);
});

test('scripts that a loader holds back under a made-up type run by themselves', () => {
  const page =
    '<script type="4f1c9a7e-text/javascript">a()</script><script type="4f1c9a7e-module">import "./b.js"</script>';
  expect(rewritten(page)).toBe(page.replaceAll('4f1c9a7e-', ''));
  expect(found(page)).toEqual(['script ./b.js']);
});

test('a data file that a page fetches by name is more than a guess', () => {
  expect(found('<script>fetch("/d/1.json"); fetch("/d/2.json", { method: "PUT" })</script>')).toEqual([
    'tentative asset /d/1.json',
    'guess asset /d/2.json',
  ]);
});

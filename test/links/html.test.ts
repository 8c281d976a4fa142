import { describe, expect, test } from 'vitest';
import { splice } from '../../main/engine/links/splice.ts';
import { found, rewritten, scan } from './support.ts';

describe('finding', () => {
  test.each([
    ['<IMG alt="1 > 0" SRC=/a.png src=/second.png><a href = \' /b\n\tc \'>', ['image /a.png', 'page /bc']],
    ['<a href="&#47;caf&eacute;?a=1&amp;b=2&copy=3">', ['page /café?a=1&b=2&copy=3']],
    ['<a href="x#1"></a><a href="x#2"></a><a href=" x"></a><img src=x>', ['page x', 'image x']],
    ['<img srcset="w_1,h_2/a.png 1x,b.png, c.png (a,b) 3x">', ['image w_1,h_2/a.png', 'image b.png', 'image c.png']],
    ['<video poster=p><source src=v><track src=t></video>', ['image p', 'media v', 'asset t']],
    ['<object data=a.svg></object><embed src=b.pdf><object data=/c>', ['image a.svg', 'asset b.pdf', 'frame /c']],
    ['<frameset><frame src=a><noframes><a href=b></noframes>', ['frame a', 'page b']],
    ['<noscript><img src=a></noscript><template><img src=b><img src="{{c}}"></template>', ['image a', 'image b']],
    ['<body background=a><td background=b><input type=image src=c>', ['image a', 'image b', 'image c']],
    ['<link rel="Alternate StyleSheet" href=a><link href=b rel="shortcut icon">', ['style a', 'image b']],
    ['<link rel=preload as=font href=a><link rel=modulepreload href=b>', ['font a', 'script b']],
    [
      '<link rel=next href=a><link rel=canonical href=b><link rel=manifest href=c>',
      ['page a', 'live page b', 'manifest c'],
    ],
    [
      '<svg><title/><image xlink:href=a /><use href="b#i"/><rect fill="url(c#p)" mask="url(#m)"/>',
      ['image a', 'image b', 'image c'],
    ],
    ['<p style="background:url(&quot;a&quot;)"><style>@import "b";</style>', ['image a', 'style b']],
    [
      '<form action=/go><button formaction=/other></form><form action=search.html>',
      ['live page /go', 'live page /other', 'page search.html'],
    ],
    ['<img data-src=/avatar/1 data-srcset="a.png 1x, b.png 2x">', ['image /avatar/1', 'image a.png', 'image b.png']],
    ['<div data-big=/l.jpg data-id=a.b data-note="see a.png" data-on=".x.png">', ['tentative image /l.jpg']],
    ['<div data-slides=\'[{"at":"\\/s\\/1.jpg","text":"Hi"}]\'>', ['tentative image /s/1.jpg']],
    ['<img onmouseover="this.src=\'on.gif\'">', ['guess image on.gif']],
    [
      '<iframe srcdoc="<base href=/v2/><img src=a><img src=/b>"></iframe><img src=c>',
      ['image /v2/a', 'image /b', 'image c'],
    ],
    ['<!--><a href=a><!-- --!><a href=b><?php ?><a href=c>', ['page a', 'page b', 'page c']],
  ])('%s', (markup, references) => expect(found(markup)).toEqual(references));

  test.each([
    '<!-- <a href=a> -->',
    '<textarea><a href=a></textarea><title><a href=b></title><xmp><a href=c></xmp>',
    '<script>document.write("<a href=a>")</script>',
    '<script><!-- document.write("<script></script><a href=a>") --></script>',
    '<script type=text/template><img src="a.png"></script>',
    '<a href="#top"><a href=""><a href="mailto:a@b.test"><a href=" java\nscript:void(0)"><img src="data:,">',
    '<a href="cut',
  ])('nothing in %s', (markup) => expect(found(markup)).toEqual([]));

  test('the title, the icon and an immediate refresh', () => {
    const page = scan(`<svg><title>Logo</title></svg><title> A &amp;\n B </title><link rel=icon href=i.png>
      <noscript><meta http-equiv=refresh content="0;url=plain"></noscript>
      <meta content="0; URL='next'" http-equiv=Refresh>`);
    expect(page.title).toBe('A & B');
    expect(page.references[page.icon].value).toBe('i.png');
    expect(page.references[page.refresh].value).toBe('next');
    expect(scan('<meta http-equiv=refresh content="30; url=later">').refresh).toBeUndefined();
  });

  test('an SVG file', () => {
    const svg = `<?xml version="1.0"?><?xml-stylesheet href="a.css"?><svg><script href="b.js"/>
      <style><![CDATA[ a { fill: url(c?x&y) } ]]></style><style>a { fill: url(d?x&amp;y) }</style></svg>`;
    expect(found(svg, 'image/svg+xml')).toEqual(['style a.css', 'script b.js', 'image c?x&y', 'image d?x&y']);
  });
});

describe('rewriting', () => {
  test('changes the address alone, and keeps the fragment', () => {
    expect(rewritten('<A HREF=/a#x>é</A><a href=\' /a \' title="/a">', () => 'b.html')).toBe(
      '<A HREF=b.html#x>é</A><a href=\' b.html \' title="/a">',
    );
  });

  test('gives back the same buffer when nothing changes', () => {
    const bytes = Buffer.from('<a href="a.html"><a href="b.html">');
    expect(splice(bytes, scan(bytes), ['a.html', undefined])).toBe(bytes);
  });

  test.each([
    '<a href=x>',
    "<a href='x'>",
    '<img srcset="x 2x">',
    '<p style="background:url(x)">',
    "<style>a { background: url('x') }</style>",
    '<script type=module>import "/x"</script>',
    `<iframe srcdoc="<p style='background:url(&quot;x&quot;)'>"></iframe>`,
    '<iframe srcdoc="<iframe srcdoc=&quot;<img src=&amp;quot;x&amp;quot;>&quot;></iframe>"></iframe>',
  ])('an awkward address survives in %s', (markup) => {
    const address = "http://h.test/it's(1)?a=1&copy;=`\\";
    expect(scan(rewritten(markup, () => address)).references.map(({ value }) => value)).toEqual([address]);
  });

  test('takes out what would block the page or call home', () => {
    const markup = `<meta http-equiv=Content-Security-Policy content="default-src 'none'"><link rel=preconnect href=//cdn.test>
      <script src=a integrity="sha256-x" crossorigin></script><a ping=/count>`;
    expect(rewritten(markup).replace(/\s+/g, ' ')).toBe('<link rel=preconnect > <script src=a ></script><a >');
  });

  test('a base goes, its target stays, and fragment links lead where they did', () => {
    const markup = '<a href="#top"></a><base href="/v2/" target=main><svg><use href="#i"/></svg>';
    expect(scan(markup).base).toBe('/v2/');
    expect(rewritten(markup, (value) => `v2/${value}index.html`)).toBe(
      '<a href="v2/index.html#top"></a><base  target=main><svg><use href="#i"/></svg>',
    );
  });
});

import { describe, expect, test } from 'vitest';
import { settingsSchema } from '../../app/project.ts';
import { NOTHING_LEARNED } from '../../app/rules/learned.ts';
import { Rules } from '../../main/engine/admit/rules.ts';
import { scanDocument, scannersReady } from '../../main/engine/links/scan.ts';
import { intentOf } from '../../main/engine/signs/intent.ts';
import { recognise } from '../../main/engine/sites/recognise.ts';

const at = (path) => new URL(path, 'https://example.com/').href;
const generator = (name) => `<meta name="generator" content="${name}">`;
const anchors = (...hrefs) => hrefs.map((href) => `<a href="${href.replaceAll('&', '&amp;')}">x</a>`).join('');

async function installationOf(path, markup, headers = {}) {
  await scannersReady('text/html');
  const bytes = Buffer.from(markup);
  return recognise({ url: at(path), headers, bytes, scan: scanDocument(bytes, 'text/html') });
}

/** Each line of `links` is an address, what it is, and for a view its page. */
const SAMPLES = [
  {
    what: 'wordpress in a folder, without a generator tag',
    page: ['/blog/2024/hello/', '<link rel="stylesheet" href="/blog/wp-includes/css/a.css">'],
    links: `
      /blog/2024/hello/?replytocom=5 reply /blog/2024/hello/
      /blog/2024/hello/feed/ feed /blog/2024/hello/
      /blog/?feed=rss2&p=7 feed /blog/?p=7
      /blog/2024/hello/?share=email&nb=1 share /blog/2024/hello/
      /blog/shop/?orderby=price&filter_color=red sort /blog/shop/
      /blog/wp-login.php?redirect_to=x account
      /blog/feed/ content
      /blog/?feed=rss2 content
      /blog/tag/feed/ content
      /blog/2024/hello/comment-page-2/ content
      /blog/page/2/ content
      /other/page?print=1 content`,
  },
  {
    what: 'mediawiki in German, with short addresses',
    page: [
      '/wiki/Amsel',
      `${generator('MediaWiki 1.43')}<link rel="EditURI" href="/w/api.php?action=rsd">
      ${anchors('/w/index.php?title=Spezial:Anmelden&returnto=Amsel', '/wiki/Spezial:Zuf%C3%A4llige_Seite')}`,
    ],
    links: `
      /w/index.php?title=Amsel&action=edit&section=1 edit /wiki/Amsel
      /w/index.php?title=Kategorie:V%C3%B6gel&oldid=3 history /wiki/Kategorie:V%C3%B6gel
      /w/index.php?title=Neu&action=edit&redlink=1 edit
      /wiki/Amsel?printable=yes print /wiki/Amsel
      /w/index.php?title=AC/DC duplicate /wiki/AC/DC
      /w/index.php/Amsel duplicate /wiki/Amsel
      /wiki/Spezial:Linkliste/Amsel tools
      /w/index.php?title=Spezial:Letzte_%C3%84nderungen&from=20270101120000 tools
      /w/index.php?title=Spezial:Alle_Seiten&from=Meise content
      /w/index.php?title=Spezial:Alle_Seiten&from=1984 content
      /w/index.php?title=Kategorie:V%C3%B6gel&pagefrom=Meise content
      /w/index.php?curid=7 content
      /wiki/Diskussion:Amsel content
      /wiki/Spezialeinheit content`,
  },
  {
    what: 'mediawiki with titles in the query',
    page: ['/index.php?title=Start', `${generator('MediaWiki 1.31')}<script src="/load.php?modules=startup"></script>`],
    links: `
      /index.php?title=A_b&action=history history /index.php?title=A_b
      /index.php?title=Special:Log tools
      /index.php?title=A_b content`,
  },
  {
    what: 'dokuwiki with rewritten addresses',
    page: ['/w/start', `${generator('DokuWiki')}<link rel="stylesheet" href="/w/lib/exe/css.php?t=a">`],
    links: `
      /w/ns/page?do=edit&rev=5 edit /w/ns/page
      /w/ns/page?rev=1600000000 history /w/ns/page
      /w/ns/page?idx=ns%3Asub duplicate /w/doku.php?idx=ns%3Asub
      /w/_detail/a.jpg?id=ns%3Apage duplicate /w/_detail/a.jpg
      /w/_export/raw/ns/page print
      /w/_export/code/ns/page?codeblock=0 content
      /w/tag/x?do=showtag&tag=x content
      /w/_media/manual.pdf content`,
  },
  {
    what: 'cgit behind its script',
    page: ['/cgit.cgi/tools/log/', `${generator('cgit v1.2')}<td class='main'><a href='/cgit.cgi/'>index</a>`],
    links: `
      /cgit.cgi/net/tool.git/commit/a.c?h=dev&id=ab12 duplicate /cgit.cgi/net/tool.git/commit/?id=ab12
      /cgit.cgi/tool/diff/a.c?id=ab12 history /cgit.cgi/tool/commit/?id=ab12
      /cgit.cgi/tool/log/a.c?h=dev history /cgit.cgi/tool/tree/a.c?h=dev
      /cgit.cgi/tool/tree/a.c?id=ab12 history
      /cgit.cgi/?url=tool/blame/a.c history /cgit.cgi/?url=tool/tree/a.c
      /cgit.cgi/?s=idle sort /cgit.cgi/
      /cgit.cgi/tool/tree/log/diff/a.c content
      /cgit.cgi/diff/ content
      /cgit.cgi/tool/log/?ofs=50 content
      /cgit.cgi/tool/snapshot/tool-1.0.tar.gz content`,
  },
  {
    what: 'gitweb',
    page: ['/git/', generator('gitweb/2.39.5 git/2.39.5')],
    links: `
      /git/?p=a.git;a=commit;h=ab12 duplicate /git/?p=a.git;a=commitdiff;h=ab12
      /git/?p=a.git;a=blob;f=a.c;h=cd34;hb=HEAD duplicate /git/?p=a.git;a=blob;f=a.c;hb=HEAD
      /git/?p=a.git;a=blob;f=a.c;h=cd34;hb=ab12 history
      /git/?p=a.git;a=shortlog;pg=2 content
      /git/?p=a.git;a=summary content`,
  },
  {
    what: 'phpbb',
    page: ['/forum/index.php', `<body id="phpbb" class="nojs">${anchors('./viewforum.php?f=2')}`],
    links: `
      /forum/posting.php?mode=quote&p=5 reply
      /forum/viewtopic.php?f=2&t=7&start=10 duplicate /forum/viewtopic.php?t=7&start=10
      /forum/viewtopic.php?t=7&view=print print /forum/viewtopic.php?t=7
      /forum/viewforum.php?f=2&sk=a&sd=d sort /forum/viewforum.php?f=2
      /forum/viewtopic.php?t=7&start=10 content
      /forum/viewtopic.php?t=7&st=0&sk=t&sd=a&start=10 sort /forum/viewtopic.php?t=7&start=10
      /forum/ucp.php?mode=login account
      /forum/ucp.php?mode=terms content
      /forum/download/file.php?id=3 content`,
  },
  {
    what: 'discourse',
    page: ['/', generator('Discourse 3.4')],
    links: `
      /t/kilns/12/5 duplicate /t/kilns/12
      /t/kilns/12.rss feed /t/kilns/12
      /latest?order=views sort /latest
      /latest?order=default&page=1 sort /latest?page=1
      /c/clay/5/l/top sort /c/clay/5
      /c/clay/5/l/latest content
      /c/clay/5/l/latest?page=1 content
      /c/clay/5/l/top?page=1 content
      /t/kilns/12?page=2 content`,
  },
  {
    what: 'discourse in a folder',
    page: ['/talk/', `${generator('Discourse 3.4')}<meta name="discourse-base-uri" content="/talk">`],
    links: `
      /talk/t/kilns/12/5 duplicate /talk/t/kilns/12
      /my/story?u=ann content`,
  },
  {
    what: 'drupal in a folder, with its files on another host',
    page: ['/town/', '<script data-drupal-selector="drupal-settings-json">{"path":{"baseUrl":"\\/town\\/"}}</script>'],
    links: `
      /town/user/login account
      /admin/history content`,
  },
  {
    what: 'drupal 7 in a folder',
    page: [
      '/is/',
      `${generator('Drupal 7')}<script>jQuery.extend(Drupal.settings, {"basePath":"\\u002Fis\\u002F"})</script>`,
    ],
    links: '/is/user/login account',
  },
  {
    what: 'joomla in a folder, without a generator tag',
    page: ['/club/', '<script class="joomla-script-options new">{"system.paths":{"root":"\\/club"}}</script>'],
    links: `
      /club/news?filter_order=title&start=20 sort /club/news?start=20
      /other?print=1 content`,
  },
  {
    what: 'drupal by its header',
    page: ['/', '<p>', { 'x-generator': 'Drupal 11 (https://www.drupal.org)' }],
    links: `
      /de/comment/reply/node/4/comment reply
      /?q=node/4/revisions history
      /people?order=name&sort=desc&page=1 sort /people?page=1
      /administration-of-parks content
      /people?page=1 content`,
  },
  {
    what: 'joomla',
    page: ['/', generator('Joomla! - Open Source Content Management')],
    links: `
      /news/7-fair?tmpl=component&print=1&layout=default print /news/7-fair
      /news?format=feed&type=atom feed /news
      /component/mailto/?link=ab share
      /index.php?option=com_content&view=article&id=7 content`,
  },
  {
    what: 'moodle',
    page: ['/lms/', '<script>\n//<![CDATA[\nvar M = {};\nM.cfg = {"wwwroot":"https:\\/\\/example.com\\/lms"}</script>'],
    links: `
      /lms/calendar/view.php?view=month&time=1700000000 tools
      /lms/mod/forum/discuss.php?d=4&mode=1 duplicate /lms/mod/forum/discuss.php?d=4
      /lms/mod/forum/discuss.php?d=4&parent=9 content
      /lms/mod/book/view.php?id=3&chapterid=2 content`,
  },
  {
    what: 'blogger',
    page: ['/', "<meta content='blogger' name='generator'/>"],
    links: `
      /2020/05/kiln.html?showComment=15&m=1 duplicate /2020/05/kiln.html
      /2020/05/kiln.html?m=1 duplicate /2020/05/kiln.html
      /archive.php?m=202005 content
      /feeds/123/comments/default feed
      /search?updated-max=2020-05-01&max-results=7 content`,
  },
  {
    what: 'shopify',
    page: ['/', '<script>var Shopify = Shopify || {};\nShopify.shop = "a.myshopify.com";</script>'],
    links: `
      /fr/collections/mugs/products/blue?variant=4 duplicate /fr/products/blue
      /collections/mugs?filter.v.price.gte=5&sort_by=title sort /collections/mugs
      /collections/mugs?page=2&sort_by=manual sort /collections/mugs?page=2
      /cart account
      /collections/mugs?page=2 content
      /pages/cartography content`,
  },
  {
    what: 'listing of Apache',
    page: ['/pub/old%20stuff/', '<title>Index of /pub/old stuff</title>'],
    links: `
      /pub/?C=M;O=A sort /pub/
      /pub/a.html?C=M;O=A content`,
  },
];

describe.each(SAMPLES)('$what', ({ what, page, links }) => {
  const lines = links
    .trim()
    .split('\n')
    .map((line) => line.trim().split(' '));
  const judged = async (settings) => {
    const installation = await installationOf(...page);
    expect(installation?.application).toBe(what.split(' ')[0]);
    const learned = { ...NOTHING_LEARNED, installations: [installation] };
    const rules = await new Rules().use(
      settingsSchema.parse({ startUrls: [at('/')], ...settings }),
      [at('/')],
      learned,
    );
    return lines.map(([path]) => {
      const { rule, view } = rules.whyNot({ url: at(path), use: 'page', source: 'link', depth: 1, hops: 0 }) ?? {};
      return [path, rule?.split(':')[1] ?? 'content', ...(view ? [view.page.slice(at('/').length - 1)] : [])];
    });
  };

  test('has its clutter told from its content', async () => expect(await judged()).toEqual(lines));

  test('is copied whole with everything wanted', async () => {
    expect(await judged({ everything: true })).toEqual(lines.map(([path]) => [path, 'content']));
  });
});

test.each([
  '<title>WordPress</title><pre>&lt;link href="/wp-includes/a.css"&gt;</pre><img src="/wp-content/uploads/a.png">',
  '<title>Index of /etc/</title><p>What is in this folder of a Unix system',
  '<script></script><pre>Shopify.shop = "a.myshopify.com";</pre>',
  '<script></script><code>M.cfg = {"wwwroot":"https://example.com"}</code>',
  generator('Sphinx, a bit like MediaWiki'),
])('a page that only speaks of an application is none: %#', async (markup) => {
  expect(await installationOf('/docs/', markup)).toBeUndefined();
});

test.each([
  '/viewtopic.php?t=7&bookmark=1&hash=5f3a9c21',
  '/index.php?hash=12345678&mark=forums&mark_time=1799999999',
  '/mod/forum/markposts.php?f=2&mark=read&sesskey=Kqzfwbrajp',
  '/course/switchrole.php?id=2&switchrole=5&sesskey=abcdefGHIJ',
  '/flag/flag/bookmark/7?destination=node/7&token=Zk3v_Qp8-LmN2xYt7RbW1cHs9dJf4GaE6uKo0iTqVwA',
  '/index.php?option=com_content&task=article.checkin&5401241939fb354d1106eb27339ae6ce=1',
  '/events/join?5401241939fb354d1106eb27339ae6ce=1',
  '/cart/change?line=1&quantity=0',
  '/fr/cart/clear',
  '/cart/4071:2',
])('%s is not asked for while signed in', (path) => expect(intentOf(at(path))).toMatch(/^acts/));

test.each([
  '/download/file.php?id=3&sid=5401241939fb354d1106eb27339ae6ce',
  '/pluginfile.php/31/mod_resource/content/1/notes.pdf?forcedownload=1',
  '/sites/default/files/styles/large/public/a.jpg?itok=Zk3v_Qp8',
  '/index.php?option=com_files&task=file.download&id=3&5401241939fb354d1106eb27339ae6ce=1',
  '/docs/api/cart/change',
])('%s is read while signed in', (path) => expect(intentOf(at(path))).toBe('reads'));

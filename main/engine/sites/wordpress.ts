import type { Application } from './application.ts';
import { at, folderBefore, leaveOut, viewByKey, viewByPath, WHOLE_HOST, without } from './rule-makers.ts';

/** A tag or a category may be called "feed". */
const FEED =
  /(?<=.\/)(?<!(?:^|\/)(?:tag|category)\/)(?<!^(?:index\.php\/)?comments\/|^index\.php\/)feed(?:\/(?:rss2?|atom|rdf))?\/?$/;

export const wordpress: Application = {
  id: 'wordpress',
  name: 'a WordPress site',
  promise: 'Reply forms, share links and the feeds of single posts will be left out.',
  signs: {
    generator: /^WordPress\b/,
    markup: /<(?:link|script)\s[^<>]*\/wp-(?:includes|content\/themes)\//,
    headers: { link: /rel="https:\/\/api\.w\.org\/"/ },
  },
  locate(page) {
    // The program's files may lie in a folder of their own, while its API is always at the site's address.
    const found = folderBefore(page, /\/(?:index\.php\/)?wp-json\/|\/(?:index\.php)?\?rest_route=/);
    const location = found ?? folderBefore(page, /\/wp-(?:includes|content)\//);
    return location && page.url.pathname.startsWith(location.root) ? location : WHOLE_HOST;
  },
  rules: [
    leaveOut(
      'account',
      /(?:^|\/)wp-(?:admin(?:\/|$)|(?:login|signup|activate)\.php)|[?&]add(?:-to-cart|_to_wishlist)=/,
    ),
    leaveOut('tools', /(?:^|\/)(?:wp-json\/|(?:xmlrpc|wp-trackback|wp-cron)\.php)|[?&]rest_route=/),
    viewByKey('reply', 'replytocom'),
    viewByKey('share', 'share like_comment', 'nb _wpnonce'),
    viewByKey('print', 'print'),
    viewByKey('sort', 'orderby filter_* min_price max_price rating_filter', 'order query_type_*'),
    viewByKey('duplicate', 'amp noamp unapproved moderation-hash'),
    at(/^(?:index\.php)?$/, (link) => {
      const isOfOnePage = link.query.has('feed') && link.query.size > 1;
      return isOfOnePage && { kind: 'feed', page: without(link, 'feed withoutcomments withcomments') };
    }),
    leaveOut('feed', /^feed\/\?attachment_id=/),
    viewByPath('feed', FEED),
  ],
  sitemaps: ['?sitemap=index'],
};

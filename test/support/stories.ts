import { copy } from './copy.ts';
import { file, links, serve } from './site.ts';

const WORDS = 'harbour lantern meadow copper violin thunder orchard glacier saddle compass willow ember'.split(' ');

/** Sentences that share no run of three words with another topic's. */
export const prose = (topic, paragraphs = 4) =>
  Array.from(
    { length: paragraphs },
    (_, at) => `<p>${WORDS.map((word) => `${word} ${topic}${at}`).join(' ')}.</p>`,
  ).join('');

/** A page within the site's menu and footer. */
export const laidOut = (title, body, sidebar = '') =>
  file(
    'text/html; charset=utf-8',
    `<!doctype html><html><title>${title}</title><nav><p>Home, stories and the archive</p>${sidebar}</nav><main>${body}</main><footer><p>Published by the parish of Thornby</p></footer></html>`,
  );

export const article = (topic, title = `On ${topic}`, more = '') =>
  laidOut(title, `<h1>${title}</h1>${prose(topic)}${more}`);

/** A copied site of `count` articles at /0, /1 and so on, and whatever else `routes` adds and the start page links. */
export async function copiedStories(count, routes = {}, settings = {}) {
  const numbers = Array.from({ length: count }, (_, at) => at);
  const each = (reply) => Object.fromEntries(numbers.map((at) => [`/${at}`, reply(at)]));
  const home = article('start', 'Start', links(...numbers.map((at) => `/${at}`), ...Object.keys(routes)));
  const site = await serve({ '/': home, ...each((at) => article(`story${at}x`)), ...routes });
  const made = await copy(site, { retries: 0, render: 'never', ...settings });
  return {
    site,
    made,
    before: made.files(),
    change: (reply) => site.add(each(reply)),
    update: (job = {}, ...more) => made.run({ kind: 'update', ...job }, ...more),
    text: (path) => made.text(site.url(path)),
    /** The last update's list, as `path: reason or kind`. */
    listed: () =>
      Object.fromEntries(
        made
          .query((store) => [...store.ledger.batches('changes')].flat())
          .map(({ url, kind, reason }) => [new URL(url).pathname, reason ?? kind]),
      ),
  };
}

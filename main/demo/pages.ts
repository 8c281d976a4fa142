import { CONSTELLATIONS, type Constellation } from './constellations.ts';

const SITE = 'Night Sky Notes';

const page = (title: string, content: string): string => `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<link rel="icon" href="/pictures/moon.svg">
<link rel="stylesheet" href="/style.css">
</head>
<body>
<header>
<a class="brand" href="/"><img src="/pictures/moon.svg" alt="" width="28" height="28">${SITE}</a>
<nav><a href="/?from=menu">Constellations</a> <a href="/first-night.html?from=menu">Your first night</a> <a href="/about.html">About this site</a></nav>
</header>
<main>
${content}
</main>
<footer>A small site that comes with Sitefold. <a href="/about.html?utm_source=footer">See what it puts to the test.</a></footer>
</body>
</html>
`;

const article = (eyebrow: string, title: string, lead: string, content: string): string =>
  page(
    `${title} · ${SITE}`,
    `<p class="eyebrow">${eyebrow}</p>\n<h1>${title}</h1>\n<p class="lead">${lead}</p>\n${content}`,
  );

export const pathOf = ({ slug }: Constellation): string => `/constellations/${slug}.html`;
export const chartPathOf = ({ slug }: Constellation): string => `/pictures/${slug}.svg`;

const card = (item: Constellation, from: string): string =>
  `<a class="card" href="${pathOf(item)}?from=${from}"><img src="${chartPathOf(item)}" alt="" width="600" height="420"><h2>${item.name}</h2><p>${item.summary}</p></a>`;

export const home = (): string =>
  page(
    SITE,
    `<p class="eyebrow">A field guide for bare eyes</p>
<h1>Six shapes, and the sky is yours</h1>
<p class="lead">Learn these constellations and you can find your way round the northern sky on any clear night of the year.</p>
<div class="cards">${CONSTELLATIONS.map((item) => card(item, 'home')).join('\n')}</div>
<p>Going somewhere dark? Take the <a href="/downloads/star-chart.pdf">printable star chart (PDF)</a>.</p>`,
  );

export function constellationPage(item: Constellation): string {
  const index = CONSTELLATIONS.indexOf(item);
  const next = [...CONSTELLATIONS, ...CONSTELLATIONS].slice(index + 1, index + 4);
  return article(
    `${item.figure} · best in ${item.season}`,
    item.name,
    item.summary,
    `<div class="columns">
<img class="chart" src="${chartPathOf(item)}" alt="A chart of ${item.name}" width="600" height="420">
<div><h2>How to find it</h2><p>${item.finding}</p><h2>${item.sight.name}</h2><p>${item.sight.text}</p></div>
</div>
<h2>Later in the year</h2>
<div class="cards">${next.map((other) => card(other, item.slug)).join('\n')}</div>`,
  );
}

export const firstNight = (): string =>
  article(
    'Getting started',
    'Your first night',
    'You need no telescope: only a coat, a dark place and half an hour.',
    `<div class="prose">
<h2>Let your eyes adjust</h2>
<p>They take some twenty minutes to reach their best, and one look at a phone undoes it. Red light does far less harm.</p>
<h2>Measure with your hand</h2>
<p>At arm’s length, a fist covers about ten degrees of sky and a little finger about one.</p>
<h2>Start from a signpost</h2>
<p>Find the Plough in <a href="/constellations/ursa-major.html">Ursa Major</a>, or the belt of <a href="/constellations/orion.html">Orion</a>, and hop from star to star.</p>
</div>`,
  );

export const meteors = (): string =>
  article(
    'Listed only in the sitemap',
    'Meteor showers',
    'No page links here. Sitefold found this one in the sitemap.',
    `<div class="prose">
<h2>Perseids</h2><p>Around 12 August, from a point just below <a href="/constellations/cassiopeia.html">Cassiopeia</a>.</p>
<h2>Geminids</h2><p>Around 14 December, and often the richest of the year.</p>
</div>`,
  );

export const about = (): string =>
  article(
    'Behind the scenes',
    'About this site',
    'It runs on your own computer, and has three faults that real sites have.',
    `<div class="prose">
<h2>Many addresses, one page</h2>
<p>Its links carry a <code>from</code> key that changes nothing. A rule strips that key, so each page is saved once. See Duplicates.</p>
<h2>A download that is none</h2>
<p>The star chart claims to be a PDF, but the server sends an error page. Sitefold reads the bytes and turns it down. See Type mismatches.</p>
<h2>A sitemap that oversteps</h2>
<p>It lists pages of other sites, which are never requested. See Sitemap.</p>
</div>`,
  );

export const notFound = (): string =>
  article(
    'Clouded over',
    'Nothing to see here',
    'This page or file is not available.',
    '<p><a href="/">Back to the stars</a></p>',
  );

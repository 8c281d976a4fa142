import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { SettingsInput } from '../../app/project.ts';
import { CSS, HTML, PDF, PLAIN_TEXT, SVG, XML } from '../../app/rules/type-names.ts';
import { CONSTELLATIONS } from './constellations.ts';
import { about, chartPathOf, constellationPage, firstNight, home, meteors, notFound, pathOf } from './pages.ts';
import { chart, moon, sky } from './pictures.ts';
import { STYLE } from './style.ts';

export interface Demo {
  url: string;
  /** With these, a copy of the site shows all three rules at work. */
  settings: Partial<SettingsInput>;
  close(): Promise<void>;
}

type File = [type: string, body: string];

const OTHER_SITES = [
  'https://telescopes.example/sale',
  'https://telescopes.example/mounts',
  'https://horoscopes.example/',
];

function filesAt(origin: string): Map<string, File> {
  const pages = new Map([
    ['/', home()],
    ['/first-night.html', firstNight()],
    ['/meteors.html', meteors()],
    ['/about.html', about()],
    ...CONSTELLATIONS.map((item) => [pathOf(item), constellationPage(item)] as const),
  ]);
  const listed = [...[...pages.keys()].map((path) => origin + path), ...OTHER_SITES];
  const entries = listed.map((address) => `<url><loc>${address}</loc></url>\n`).join('');
  return new Map<string, File>([
    ...[...pages].map(([path, body]): [string, File] => [path, [HTML, body]]),
    ...CONSTELLATIONS.map((item): [string, File] => [chartPathOf(item), [SVG, chart(item)]]),
    ['/pictures/sky.svg', [SVG, sky()]],
    ['/pictures/moon.svg', [SVG, moon()]],
    ['/style.css', [CSS, STYLE]],
    // The deliberate mismatch: an error page, sent as a good PDF.
    ['/downloads/star-chart.pdf', [PDF, notFound()]],
    ['/robots.txt', [PLAIN_TEXT, `User-agent: *\nAllow: /\nSitemap: ${origin}/sitemap.xml\n`]],
    ['/sitemap.xml', [XML, `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n${entries}</urlset>\n`]],
  ]);
}

/** Serves the demo site on loopback, on any free port unless one is given. */
export async function startDemo(port = 0): Promise<Demo> {
  const server = createServer();
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const files = filesAt(origin);
  server.on('request', (request, response) => {
    const file = files.get(request.url?.split('?', 1)[0] ?? '');
    const [type, body] = file ?? [HTML, notFound()];
    response.writeHead(file ? 200 : 404, { 'content-type': type, 'content-length': Buffer.byteLength(body) }).end(body);
  });
  return {
    url: `${origin}/`,
    settings: { startUrls: [`${origin}/`], stripQuery: ['from'] },
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}

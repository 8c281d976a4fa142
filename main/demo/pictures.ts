import type { Constellation } from './constellations.ts';

const [WIDTH, HEIGHT, MARGIN] = [600, 420, 70];

const svg = (width: number, height: number, content: string): string =>
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" height="${height}">${content}</svg>`;

/** Faint stars, scattered the same way at every start. */
function dust(count: number, width: number, height: number): string {
  const scatter = (n: number) => Math.abs((Math.sin(n) * 10_000) % 1);
  return Array.from({ length: count }, (_, i) => {
    const [x, y, size] = [scatter(3 * i + 1) * width, scatter(3 * i + 2) * height, scatter(3 * i + 3)];
    return `<circle cx="${x | 0}" cy="${y | 0}" r="${(0.4 + size).toFixed(1)}" fill="#cdd8ff" opacity="${(0.15 + size / 2).toFixed(2)}"/>`;
  }).join('');
}

/** Where each star goes on the chart. East is on the left, as it is overhead. */
function positions({ stars }: Constellation): [number, number][] {
  const squeeze = Math.cos(((stars[0]?.at[1] ?? 0) * Math.PI) / 180);
  const xs = stars.map(({ at }) => -at[0] * 15 * squeeze);
  const ys = stars.map(({ at }) => -at[1]);
  const span = (values: number[]) => Math.max(...values) - Math.min(...values);
  const scale = Math.min((WIDTH - 3.6 * MARGIN) / span(xs), (HEIGHT - 2 * MARGIN) / span(ys));
  const place = (value: number, all: number[], size: number) =>
    Math.round(size / 2 + (value - Math.min(...all) - span(all) / 2) * scale);
  return xs.map((x, i) => [place(x, xs, WIDTH), place(ys[i] as number, ys, HEIGHT)]);
}

export function chart(constellation: Constellation): string {
  const points = positions(constellation);
  const strokes = constellation.strokes.map(
    (run) =>
      `<polyline points="${run.map((i) => points[i]).join(' ')}" fill="none" stroke="#7f95e6" stroke-width="1.5" opacity=".7"/>`,
  );
  const stars = constellation.stars.map(({ name, magnitude }, i) => {
    const [x, y] = points[i] as [number, number];
    const side = x < WIDTH / 2 ? -1 : 1;
    const radius = 7 - magnitude;
    const label = name
      ? `<text x="${x + side * 18}" y="${y + 6}" text-anchor="${side < 0 ? 'end' : 'start'}" fill="#f4cf87" font-family="Georgia, serif" font-size="18">${name}</text>`
      : '';
    return `<circle cx="${x}" cy="${y}" r="${(radius * 2.4).toFixed(1)}" fill="#b9c8ff" opacity=".13"/><circle cx="${x}" cy="${y}" r="${radius.toFixed(1)}" fill="#fff"/>${label}`;
  });
  return svg(
    WIDTH,
    HEIGHT,
    `<rect width="100%" height="100%" fill="#111a3d"/>${dust(110, WIDTH, HEIGHT)}${strokes.join('')}${stars.join('')}`,
  );
}

export const sky = (): string => svg(900, 600, dust(170, 900, 600));

export const moon = (): string => svg(32, 32, '<path d="M19 3a13 13 0 1 0 10 18A11 11 0 0 1 19 3z" fill="#f4cf87"/>');

export interface Star {
  /** Shown on the chart if it has one. */
  name?: string;
  /** Right ascension in hours, declination in degrees. */
  at: [number, number];
  magnitude: number;
}

export interface Constellation {
  slug: string;
  name: string;
  figure: string;
  season: string;
  summary: string;
  finding: string;
  sight: { name: string; text: string };
  stars: Star[];
  /** The figure's strokes, each a run of indexes in `stars`. */
  strokes: number[][];
}

const star = (hours: number, degrees: number, magnitude: number, name?: string): Star => ({
  name,
  at: [hours, degrees],
  magnitude,
});

export const CONSTELLATIONS: Constellation[] = [
  {
    slug: 'orion',
    name: 'Orion',
    figure: 'The Hunter',
    season: 'January',
    summary: 'Three stars in a row, between a red shoulder and a blue-white foot.',
    finding: 'Look for the belt first. Followed one way it points to Sirius, and the other way to orange Aldebaran.',
    sight: {
      name: 'The Orion Nebula',
      text: 'The smudge in the sword below the belt is a cloud where stars are being born, some 1,300 light years away.',
    },
    stars: [
      star(5.92, 7.4, 0.5, 'Betelgeuse'),
      star(5.42, 6.3, 1.6, 'Bellatrix'),
      star(5.53, -0.3, 2.2),
      star(5.6, -1.2, 1.7),
      star(5.68, -1.9, 1.8),
      star(5.8, -9.7, 2.1),
      star(5.24, -8.2, 0.1, 'Rigel'),
      star(5.59, 9.9, 3.4),
    ],
    strokes: [
      [0, 7, 1, 2, 6, 5, 4, 0],
      [2, 3, 4],
    ],
  },
  {
    slug: 'leo',
    name: 'Leo',
    figure: 'The Lion',
    season: 'April',
    summary: 'A backwards question mark for a mane, and a triangle for a tail.',
    finding: 'Follow the two pointer stars of the Plough away from the pole, and you land on the lion’s back.',
    sight: {
      name: 'The Leonids',
      text: 'Every November, dust from a comet makes meteors that seem to fly out of the mane.',
    },
    stars: [
      star(10.14, 12, 1.4, 'Regulus'),
      star(10.12, 16.8, 3.5),
      star(10.33, 19.8, 2.1),
      star(10.28, 23.4, 3.4),
      star(9.88, 26, 3.9),
      star(9.76, 23.8, 3),
      star(11.24, 20.5, 2.6),
      star(11.82, 14.6, 2.1, 'Denebola'),
      star(11.24, 15.4, 3.3),
    ],
    strokes: [
      [0, 1, 2, 3, 4, 5],
      [2, 6, 7, 8, 0],
    ],
  },
  {
    slug: 'ursa-major',
    name: 'Ursa Major',
    figure: 'The Great Bear',
    season: 'April',
    summary: 'Its seven brightest stars are the Plough, the signpost of the northern sky.',
    finding: 'Draw a line from Merak through Dubhe and go on five times as far. The star you reach is Polaris.',
    sight: {
      name: 'Mizar and Alcor',
      text: 'The star at the bend of the handle has a faint companion. Seeing both is an old test of eyesight.',
    },
    stars: [
      star(11.06, 61.8, 1.8, 'Dubhe'),
      star(11.03, 56.4, 2.4, 'Merak'),
      star(11.9, 53.7, 2.4),
      star(12.26, 57, 3.3),
      star(12.9, 56, 1.8),
      star(13.4, 54.9, 2.2, 'Mizar'),
      star(13.79, 49.3, 1.9),
    ],
    strokes: [[3, 0, 1, 2, 3, 4, 5, 6]],
  },
  {
    slug: 'lyra',
    name: 'Lyra',
    figure: 'The Lyre',
    season: 'August',
    summary: 'A small, neat harp that hangs from one of the brightest stars of all.',
    finding: 'Vega is the brightest corner of the Summer Triangle, and one of the first stars to appear at dusk.',
    sight: {
      name: 'The Ring Nebula',
      text: 'Between the two lowest stars, a telescope shows a tiny smoke ring: the outer layers of a dying star.',
    },
    stars: [
      star(18.62, 38.8, 0, 'Vega'),
      star(18.74, 39.7, 4.7),
      star(18.75, 37.6, 4.3),
      star(18.91, 36.9, 4.3),
      star(18.98, 32.7, 3.2),
      star(18.83, 33.4, 3.5),
    ],
    strokes: [[2, 0, 1, 2, 3, 4, 5, 2]],
  },
  {
    slug: 'cygnus',
    name: 'Cygnus',
    figure: 'The Swan',
    season: 'September',
    summary: 'A great cross that flies down the Milky Way with its neck stretched out.',
    finding: 'Start at Deneb, the tail, and follow the long arm of the cross into the middle of the Summer Triangle.',
    sight: {
      name: 'Albireo',
      text: 'The star at the beak parts into two in the smallest telescope, one gold and one blue.',
    },
    stars: [
      star(20.69, 45.3, 1.3, 'Deneb'),
      star(20.37, 40.3, 2.2),
      star(19.94, 35.1, 3.9),
      star(19.51, 28, 3.1, 'Albireo'),
      star(19.75, 45.1, 2.9),
      star(20.77, 34, 2.5),
      star(21.22, 30.2, 3.2),
      star(19.5, 51.7, 3.8),
    ],
    strokes: [
      [0, 1, 2, 3],
      [7, 4, 1, 5, 6],
    ],
  },
  {
    slug: 'cassiopeia',
    name: 'Cassiopeia',
    figure: 'The Queen',
    season: 'November',
    summary: 'Five stars in a W, which never set for much of the north.',
    finding: 'It lies across Polaris from the Plough. When one of them is low, the other is high.',
    sight: {
      name: 'The Andromeda Galaxy',
      text: 'The deeper half of the W points to a faint oval. Its light has been on the way for two and a half million years.',
    },
    stars: [
      star(0.15, 59.1, 2.3, 'Caph'),
      star(0.68, 56.5, 2.2, 'Schedar'),
      star(0.95, 60.7, 2.5),
      star(1.43, 60.2, 2.7),
      star(1.91, 63.7, 3.4),
    ],
    strokes: [[0, 1, 2, 3, 4]],
  },
];

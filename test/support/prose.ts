import { createHash } from 'node:crypto';

export const token = (seed) => createHash('md5').update(String(seed)).digest('hex');

/** A paragraph of made-up words, which differs for each seed. */
export const prose = (seed) =>
  `<p>${token(seed)
    .replace(/\d/g, (digit) => 'ghiklmnopr'[digit])
    .match(/.{4}/g)
    .join(' ')}.</p>`;

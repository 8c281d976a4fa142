import { describe, expect, test } from 'vitest';
import { Pacer } from '../../main/engine/download/pacer.ts';

/**
 * Copies `count` files from a simulated server, on a simulated clock. The server works on `workers` requests at a
 * time, for `serviceMs` each. Handling an answer keeps the copier's thread busy for `ownMs`.
 */
function simulate({
  count = 2000,
  rttMs = 40,
  serviceMs = (_index, _random) => 1,
  workers = 1000,
  ownMs = 0,
  outcome = (_index, _underWay) => 'answered',
  settings = {},
  multiplexed = false,
  seed = 1,
}) {
  let [now, busy, begun, state] = [0, 0, 0, seed];
  const random = () => {
    state = (state * 48271 + 11) % 2147483647;
    return (state % 10007) / 10007;
  };
  const pacer = new Pacer({ connections: null, gentle: false, ...settings }, { now: () => now, busy: () => busy });
  pacer.multiplexed = multiplexed;
  const freeAt = Array(workers).fill(0);
  const underWay = [];
  const limits = [];
  while (limits.length < count) {
    while (begun < count && underWay.length < pacer.limit) {
      const how = outcome(begun, underWay.length + 1);
      const worker = freeAt.indexOf(Math.min(...freeAt));
      const done = how === 'answered' ? Math.max(now, freeAt[worker]) + serviceMs(begun, random) : now;
      if (how === 'answered') freeAt[worker] = done;
      underWay.push({ ticket: pacer.begin(), due: done + rttMs, how });
      begun++;
    }
    const { ticket, due, how } = underWay.sort((a, b) => b.due - a.due).pop();
    now = Math.max(now, due);
    pacer[how](ticket);
    now += ownMs;
    busy += ownMs;
    limits.push(pacer.limit);
  }
  const settled = limits.slice(count / 2);
  return { ms: now, limits, most: Math.max(...limits), mean: settled.reduce((a, b) => a + b) / settled.length };
}

const SEEDS = [1, 2, 3, 4, 5, 6, 7, 8];

describe('on a server that keeps up', () => {
  test('it starts at 4 and reaches 16 within three round trips', () => {
    const { limits, ms, most } = simulate({ count: 560 });
    expect([limits[0], most]).toEqual([4, 16]);
    expect(ms).toBeLessThanOrEqual((35 + 2) * 41);
  });

  test('it reaches 100 streams over HTTP/2', () => {
    const { ms, most } = simulate({ count: 600, multiplexed: true });
    expect(most).toBe(100);
    expect(ms).toBeLessThanOrEqual((6 + 3) * 41);
  });

  test.each([
    [{ connections: 1 }, 1, 1],
    [{ connections: 8 }, 8, 8],
    [{ connections: 30 }, 8, 30],
    [{ gentle: true }, 2, 2],
  ])('%j starts at %i and stops at %i', (settings, first, last) => {
    const { limits, most } = simulate({ settings, multiplexed: true });
    expect([limits[0], most]).toEqual([first, last]);
  });

  test.each([
    ['static files among slow pages', (_, random) => (random() < 0.4 ? 1 : 200 + 200 * random())],
    ['a rare static file among slow pages', (_, random) => (random() < 0.08 ? 1 : 300)],
    ['runs of static files and of slow pages', (index) => (index % 200 < 80 ? 1 : 300)],
    ['a cached start and slow pages', (index) => (index < 20 ? 1 : 300)],
    ['widely scattered times', (_, random) => -100 * Math.log(1 - random())],
  ])('it does not collapse with %s', (_, serviceMs) => {
    for (const seed of SEEDS) expect(simulate({ serviceMs, seed }).mean).toBeGreaterThan(12);
  });

  test('its own busy thread is not taken for a slow server', () => {
    expect(simulate({ rttMs: 0.1, ownMs: 5 }).mean).toBe(16);
    expect(simulate({ ownMs: 3, multiplexed: true }).mean).toBe(100);
  });
});

describe('on a server that cannot', () => {
  test.each([
    [0.2, 20, false],
    [0.2, 100, false],
    [0.2, 50, true],
    [20, 200, false],
  ])('it settles near the 2 that it handles (round trip %d ms, work %d ms)', (rttMs, work, multiplexed) => {
    for (const seed of SEEDS) {
      const serviceMs = (_, random) => work * (0.9 + 0.2 * random());
      const { mean, limits } = simulate({ count: 400, workers: 2, rttMs, serviceMs, multiplexed, seed });
      expect(mean).toBeLessThan(3);
      expect(Math.max(...limits.slice(60))).toBeLessThanOrEqual(5);
    }
  });

  test('it also settles when that server is uneven', () => {
    const serviceMs = (_, random) => 20 + 100 * random();
    for (const seed of SEEDS) expect(simulate({ workers: 2, rttMs: 1, serviceMs, seed }).mean).toBeLessThan(4.5);
  });

  test('it uses most of a larger capacity', () => {
    const { mean } = simulate({ workers: 8, rttMs: 1, serviceMs: () => 50 });
    expect(mean).toBeGreaterThan(7);
    expect(mean).toBeLessThan(12);
  });

  test('it seldom provokes a server that turns away more than 2', () => {
    let refused = 0;
    const outcome = (_, underWay) => (underWay > 2 && ++refused ? 'strained' : 'answered');
    expect(simulate({ outcome }).mean).toBeLessThan(2.2);
    expect(refused).toBeLessThan(60);
  });

  test('a burst of strain halves it once, and it recovers', () => {
    const { limits, mean } = simulate({ outcome: (index) => (index >= 200 && index < 208 ? 'strained' : 'answered') });
    expect([Math.min(...limits.slice(100)), mean]).toEqual([8, 16]);
  });

  test('errors never speed it up', () => {
    expect(simulate({ outcome: () => 'ignore' }).most).toBe(4);
    expect(simulate({ outcome: () => 'strained' }).mean).toBe(1);
  });
});

test('a new cap holds at once', () => {
  const pacer = new Pacer({ connections: null, gentle: false });
  pacer.configure({ connections: null, gentle: true });
  expect(pacer.limit).toBe(2);
});

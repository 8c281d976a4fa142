import { findNow, original } from './addresses.ts';
import { load } from './pieces.ts';
import type { Player } from './player.ts';

const loaded = new Promise((resolve) => addEventListener('load', resolve));
const wanted = new WeakSet<EventTarget>();
let player: Promise<Player | undefined> | undefined;

async function takeOver(media: HTMLMediaElement, source: string): Promise<void> {
  // The site's own player has until then to do so.
  await loaded;
  player ??= load<Player>('player.js');
  const play = await player;
  if (!play || media.src.startsWith('blob:')) return;
  play(media, original(source)?.href ?? source);
  if (wanted.has(media)) media.play().catch(() => {});
}

/** A stream is played through replay's answers: by the site's own player, or else by one of Sitefold's. */
export function playStreams(): void {
  const { canPlayType } = HTMLMediaElement.prototype;
  HTMLMediaElement.prototype.canPlayType = function (type) {
    return /mpegurl/i.test(type) ? '' : canPlayType.call(this, type);
  };
  addEventListener('play', ({ target }) => target && wanted.add(target), true);
  function onError(event: Event): void {
    const { target } = event;
    if (!(target instanceof HTMLMediaElement || target instanceof HTMLSourceElement)) return;
    const media = target.closest<HTMLMediaElement>('video, audio');
    if (!media || !/\.m3u8?($|[?#])/.test(target.src) || findNow(target.src) === null) return;
    event.stopImmediatePropagation();
    void takeOver(media, target.src);
  }
  addEventListener('error', onError, true);
}

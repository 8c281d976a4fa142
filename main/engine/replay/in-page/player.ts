/** Plays an HLS stream for a page that leaves that to the browser, which cannot do it from a file. */
import Hls from 'hls.js';
import { RUNTIME } from '../format.ts';

export type Player = (media: HTMLMediaElement, url: string) => void;

const play: Player = (media, url) => {
  const hls = new Hls({ enableWorker: false });
  hls.loadSource(url);
  hls.attachMedia(media);
};

Reflect.get(window, RUNTIME).deliver(play);

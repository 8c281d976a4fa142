/**
 * The first script of a page that needs it, the same from a folder, a server and the reader. It makes the page's own
 * scripts believe that they are at their original address, and answers them from the copy. It guards nothing: the
 * page's content policy does.
 */
import { type Index, type Piece, RUNTIME } from '../format.ts';
import { missed, original, useIndex } from './addresses.ts';
import { answer } from './answers.ts';
import { steerElements } from './elements.ts';
import { steerMarkup, write } from './markup.ts';
import { steerNavigation } from './navigation.ts';
import { receive } from './pieces.ts';
import { disguiseLinks, seen, slot, view } from './place.ts';
import { answerRequests } from './requests.ts';
import { importer, meta, runModulesWhenParsed, runPiece } from './scripts.ts';
import { standInForSearch } from './search-stand-in.ts';
import { prepareStorage } from './storage.ts';
import { playStreams } from './streams.ts';
import { replayWorkers } from './workers.ts';

/** The file goes on with the page as its scripts left it, which is read as hidden text and thrown away. */
function revive(markup: string): void {
  const { documentElement, currentScript } = document;
  currentScript?.remove();
  for (const name of documentElement.getAttributeNames()) documentElement.removeAttribute(name);
  document.addEventListener('readystatechange', () => document.querySelector('plaintext')?.remove(), {
    once: true,
    capture: true,
  });
  write.call(document, `${markup}<plaintext style="display:none">`);
}

function start(index: Index): void {
  useIndex(index);
  // Scripts that compare the page with what they would have built must find only their own elements.
  document.currentScript?.previousElementSibling?.remove();
  document.currentScript?.remove();
  prepareStorage();
  answerRequests(answer, (url) => original(url)?.href ?? url);
  replayWorkers();
  steerElements();
  steerMarkup();
  disguiseLinks();
  playStreams();
  if (index.hasSearch) standInForSearch();
  steerNavigation();
  runModulesWhenParsed();
}

const deliver = (data: unknown): void => void (receive(data) || runPiece(data as Piece));

Object.defineProperty(window, RUNTIME, { value: { start, deliver, revive, seen, view, slot, importer, meta, missed } });

import { type Piece, piecePath } from '../format.ts';

const { setAttribute } = Element.prototype;
const receivers = new WeakMap<Element, (data: unknown) => void>();
const ownScript = document.currentScript as HTMLScriptElement;

/** The address of the folder that holds replay's files. */
export const FOLDER = new URL('.', new URL(ownScript.attributes.getNamedItem('src')?.value ?? '', location.href)).href;
/** The top of the copy. */
export const ROOT = new URL('../..', FOLDER).href;

export const encodePath = (path: string): string => path.split('/').map(encodeURIComponent).join('/');

export const pieceAddress = (path: string): string => FOLDER + encodePath(piecePath(path));

/** Runs one of replay's files, and gives what it delivers. Undefined if there is no such file. */
export function load<Data>(path: string): Promise<Data | undefined> {
  return new Promise((resolve) => {
    const script = document.createElement('script');
    receivers.set(script, resolve as (data: unknown) => void);
    script.onload = script.onerror = () => resolve(undefined);
    setAttribute.call(script, 'src', FOLDER + encodePath(path));
    // It loads all the same, and the page's scripts find only their own elements.
    document.documentElement.appendChild(script).remove();
  });
}

/** Hands data to whoever asked for the running file. False if one of the page's own elements loaded it. */
export function receive(data: unknown): boolean {
  const receiver = receivers.get(document.currentScript as Element);
  receiver?.(data);
  return receiver !== undefined;
}

export function bytesOf({ text, base64 = '' }: Piece): Uint8Array<ArrayBuffer> {
  if (text !== undefined) return new TextEncoder().encode(text);
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

export const blobAddressOf = (piece: Piece): string =>
  URL.createObjectURL(new Blob([bytesOf(piece)], { type: piece.headers['content-type'] }));

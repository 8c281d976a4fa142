/** undici's connection class alone: the package's entry point also loads fetch, WebSocket, caches and mocks. */
declare module 'undici/lib/dispatcher/client.js' {
  export { Client as default } from 'undici';
}

declare module 'proxy-from-env' {
  export function getProxyForUrl(url: string): string;
}

/** undici's connection class alone: the package's entry point also loads fetch, WebSocket, caches and mocks. */
declare module 'undici/lib/dispatcher/client.js' {
  export { Client as default } from 'undici';
}

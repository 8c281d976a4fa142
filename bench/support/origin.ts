import type { AddressInfo, Server } from 'node:net';

/** Of a server that listens on loopback. */
export const originOf = (server: Server): string => `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

import { request } from 'node:http';
import { buffer } from 'node:stream/consumers';

/** Asks a loopback server for `path` exactly as it is spelled, with any Host header, which `fetch` does not allow. */
export async function rawRequest(url, path, headers = {}, method = 'GET') {
  const { host, port } = new URL(url);
  const response = await new Promise((resolve, reject) => {
    request({ host: '127.0.0.1', port, path, method, agent: false, headers: { host, ...headers } }, resolve)
      .on('error', reject)
      .end();
  });
  const bytes = await buffer(response);
  return { status: response.statusCode, headers: response.headers, bytes, text: String(bytes) };
}

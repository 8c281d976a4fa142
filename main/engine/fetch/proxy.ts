import { FetchError } from './faults.ts';
import { bypassesProxy, proxyVariable } from './proxy-variables.ts';
import { basicAuthorization, loginOf, parseProxy } from './secrets.ts';

export type SystemProxy = (url: string) => Promise<string | undefined>;

export interface ProxyChoices {
  proxy: string | null;
  proxyCredentials?: string;
  systemProxy?: SystemProxy;
}

const isLoopback = ({ hostname }: URL): boolean => /^(?:(?:.+\.)?localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostname);

/** The proxy for an origin: the project's, else the one in the proxy variables, else the system's. */
export async function chooseProxy(target: URL, choices: ProxyChoices): Promise<URL | undefined> {
  if (!choices.proxy && bypassesProxy(target)) return undefined;
  const text = choices.proxy || proxyVariable(target) || (await choices.systemProxy?.(target.href));
  if (!text) return undefined;
  const proxy = parseProxy(text);
  if (!proxy) throw new FetchError({ reason: 'proxy', detail: 'its address is not an http, https or socks address' });
  // A proxy on another machine has a loopback of its own.
  if (!choices.proxy && isLoopback(target) && !isLoopback(proxy)) return undefined;
  const withLogin = parseProxy(choices.proxyCredentials ?? '');
  return withLogin?.host === proxy.host && withLogin.protocol === proxy.protocol ? withLogin : proxy;
}

export const isSocks = (proxy: URL): boolean => proxy.protocol.startsWith('socks');

export function proxyHeaders(proxy: URL): Record<string, string> {
  const login = loginOf(proxy);
  return login ? { 'proxy-authorization': basicAuthorization(login) } : {};
}

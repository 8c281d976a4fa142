import ipaddr from 'ipaddr.js';

const variable = (name: string): string => process.env[name] || process.env[name.toUpperCase()] || '';

/** The proxy that the environment names for an address's scheme, or for all. */
export const proxyVariable = ({ protocol }: URL): string =>
  variable(`${protocol.slice(0, -1)}_proxy`) || variable('all_proxy');

function isInRange(address: string, range: string): boolean {
  if (!ipaddr.isValid(address)) return false;
  const ip = ipaddr.parse(address);
  const cidr = range.includes('/') ? range : `${range}/${ip.kind() === 'ipv4' ? 32 : 128}`;
  return ipaddr.isValidCIDR(cidr) && ipaddr.parseCIDR(cidr)[0].kind() === ip.kind() && ip.match(ipaddr.parseCIDR(cidr));
}

/** Whether `no_proxy` names an address: as its host or a domain above it, as a range, and perhaps with a port. */
export function bypassesProxy(target: URL): boolean {
  const host = target.hostname.replace(/^\[|\]$|\.$/g, '');
  const port = target.port || (target.protocol === 'https:' ? '443' : '80');
  return (
    variable('no_proxy')
      .toLowerCase()
      .match(/[^\s,]+/g) ?? []
  ).some((entry) => {
    const [, named = entry, onlyPort = port] = /^([^:]+|\[.+\]):(\d+)$/.exec(entry) ?? [];
    if (onlyPort !== port) return false;
    if (named === '*') return true;
    const name = named.replace(/^\*?\.?|[[\]]|\.$/g, '');
    return ipaddr.isValid(host) ? isInRange(host, name) : `.${host}`.endsWith(`.${name}`);
  });
}

import { matchesWildcard } from './glob.ts';

export const SCHEME = /^(?:https?|\*):\/\//i;

export const withoutPort = (host: string): string => host.replace(/:\d+$/, '');

export const withoutWww = (host: string): string => host.replace(/^(?:www\.(?=[^.:]))+/, '');

/** The same host with `www.` if it has none, and without if it has. */
export const wwwTwin = (host: string): string => (host.startsWith('www.') ? host.slice(4) : `www.${host}`);

/** A typed `host[:port]` as addresses spell it. A scheme and a final slash are accepted. */
export function parseHost(text: string): string | undefined {
  const bare = text.trim().replace(SCHEME, '').replace(/\/$/, '');
  if (/[\s/\\?#@,=]/.test(bare)) return undefined;
  return URL.parse(`http://${bare}`)?.host.replace(/:443$/, '').replaceAll('%2A', '*');
}

interface Alias {
  /** The alias, split at its stars. */
  from: string[];
  to: string;
}

/** The aliases of one `ALIAS[,ALIAS]=HOST`, or what is wrong with it. */
function parseAliases(text: string): Alias[] | string {
  const [left, right, ...more] = text.split('=');
  if (!left?.trim() || !right?.trim() || more.length > 0) {
    return 'a host alias reads ALIAS=HOST, such as m.example.com=example.com';
  }
  const to = parseHost(right);
  if (!to || to.includes('*')) return `"${right.trim()}" is not a host name`;
  const aliases: Alias[] = [];
  for (const name of left.split(',')) {
    const from = parseHost(name);
    if (!from) return `"${name.trim()}" is not a host name`;
    aliases.push({ from: from.split('*'), to });
  }
  return aliases;
}

export function hostAliasProblem(text: string): string | undefined {
  const parsed = parseAliases(text);
  return typeof parsed === 'string' ? parsed : undefined;
}

const CACHED_HOSTS = 10_000;

/** Makes the function from a host to the one that stands for it, through aliases and, if `fold`, `www.`. */
export function hostFolder(hostAliases: readonly string[], fold: boolean): (host: string) => string {
  const aliases = hostAliases.map(parseAliases).flatMap((parsed) => (typeof parsed === 'string' ? [] : parsed));
  const folded = (host: string): string => (fold ? withoutWww(host).replace(/:80$/, '') : host);

  function step(host: string): string {
    const name = withoutPort(host);
    const names = fold ? [host, name, `www.${host}`, `www.${name}`] : [host, name];
    const alias = aliases.findLast(({ from }) => names.some((each) => matchesWildcard(from, each)));
    if (!alias) return host;
    // An alias that names no port leaves the address its own.
    const keepsPort = [alias.to, alias.from.join('*')].every((side) => side === withoutPort(side));
    return folded(keepsPort ? alias.to + host.slice(name.length) : alias.to);
  }

  function resolve(host: string): string {
    const trail: string[] = [];
    let current = folded(host);
    for (; !trail.includes(current); current = step(current)) trail.push(current);
    // Aliases that form a ring get the same answer wherever the ring is entered.
    return trail.slice(trail.indexOf(current)).sort()[0] ?? current;
  }

  const cache = new Map<string, string>();
  return (host) => {
    let result = cache.get(host);
    if (result === undefined) {
      if (cache.size >= CACHED_HOSTS) cache.clear();
      result = resolve(host);
      cache.set(host, result);
    }
    return result;
  };
}

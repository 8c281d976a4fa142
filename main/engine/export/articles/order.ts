import { parentOf } from '../../mirror/names.ts';

export interface Linking {
  path: string;
  /** The pages that it links to, in its own order. */
  links: number[];
  /** By `rel`. */
  next?: number;
  previous?: number;
}

/**
 * The order in which a site is read. Where pages name their next, that holds. Otherwise each page is followed by what
 * it leads to in its own folder and below, in the order of its links. The other `pages` come last.
 */
export function readingOrder(pages: Iterable<number>, linking: (id: number) => Linking | undefined): number[] {
  const order = new Set<number>();
  /** The length of the folder whose page will be followed by this one. A deeper folder takes it over. */
  const claimed = new Map<number, number>();

  function chainFrom(id: number): number[] {
    const follow = (way: 'next' | 'previous', chain: Set<number>): number[] => {
      const found: number[] = [];
      for (
        let at = linking(id)?.[way];
        at && !order.has(at) && !chain.has(at) && linking(at);
        at = linking(at)?.[way]
      ) {
        chain.add(at);
        found.push(at);
      }
      return found;
    };
    const chain = new Set([id]);
    const after = follow('next', chain);
    // The first page stays first.
    return [...(order.size > 0 ? follow('previous', chain).reverse() : []), id, ...after];
  }

  function readFrom(first: number): void {
    const stack = [first];
    for (let id = stack.pop(); id !== undefined; id = stack.pop()) {
      if (order.has(id) || !linking(id)) continue;
      const below: number[] = [];
      for (const member of chainFrom(id)) {
        order.add(member);
        const { path, links } = linking(member) as Linking;
        const folder = `${parentOf(path)}/`;
        for (const link of links) {
          if (order.has(link) || (claimed.get(link) ?? 0) >= folder.length || !linking(link)?.path.startsWith(folder))
            continue;
          claimed.set(link, folder.length);
          below.push(link);
        }
      }
      for (const link of below.reverse()) stack.push(link);
    }
  }

  const unread = order.values();
  let visited = 0;
  for (const id of pages) {
    readFrom(id);
    for (; visited < order.size; visited++)
      for (const link of linking(unread.next().value as number)?.links ?? []) readFrom(link);
  }
  return [...order];
}

import type { ClutterKind } from '../../../app/clutter.ts';
import type { LinkUse } from '../../../app/link-use.ts';
import { type Installation, siteOf } from '../../../app/rules/learned.ts';
import { partsOf } from '../../../app/rules/spelling.ts';
import { type Address, toAddress } from '../../../app/rules/url-key.ts';
import { originOf } from '../store/rows.ts';
import type { Link } from './application.ts';
import { APPLICATIONS } from './recognise.ts';

export interface Clutter {
  /** The id of the decision that leaves it out. */
  decision: string;
  kind: ClutterKind;
  /** The page that it is a view of. */
  page?: Address;
}

/** The applications that a copy has met, ready to judge the links into them. */
export class Installations {
  /** The deepest folder first. */
  readonly #bySite: Map<string, Installation[]>;

  constructor(installations: readonly Installation[]) {
    const deepestFirst = installations.toSorted((a, b) => b.root.length - a.root.length);
    this.#bySite = Map.groupBy(deepestFirst, ({ site }) => site);
  }

  /** What the application makes of a link: clutter, more of a page that it `continues`, or nothing special. */
  judge(
    url: Address,
    use: LinkUse,
    way: Pick<Link, 'from' | 'isRedirect'>,
  ): Clutter | { continues: Address } | undefined {
    if (this.#bySite.size === 0) return undefined;
    const { host, path } = partsOf(url);
    for (const { application, root, facts } of this.#bySite.get(siteOf(host)) ?? []) {
      const rules = APPLICATIONS.get(application)?.[use === 'page' ? 'rules' : 'embedRules'];
      if (!rules || !path.startsWith(root)) continue;
      const parsed = new URL(url);
      const place = { root: originOf(url) + root, path: path.slice(root.length) };
      const link: Link = { url: parsed, query: parsed.searchParams, facts, ...way, ...place };
      for (const rule of rules) {
        const ruling = rule(link);
        if (!ruling) continue;
        const other = ruling.kind === 'content' ? ruling.continues : ruling.page;
        const page = other === undefined ? undefined : toAddress(other, url);
        if (ruling.kind === 'content') return page && { continues: page };
        return { decision: `${application}:${ruling.kind}`, kind: ruling.kind, page };
      }
    }
    return undefined;
  }
}

import { JAVASCRIPT } from '../../../app/rules/type-names.ts';
import { needsReplay, Trait } from '../links/scripting.ts';
import type { Mirror } from '../mirror/staging.ts';
import { type StoredCopy, storedAnswer } from '../render/stored-answers.ts';
import type { Scanner } from '../scanner/scanner.ts';
import { charsetOf } from '../store/originals.ts';
import type { AddressRow } from '../store/rows.ts';
import type { PageRow } from '../store/scripts.ts';
import type { Treatment } from './rewrite-page.ts';

export interface Plan {
  /** By the page's id. A page that is not here stays as it is. */
  treatments: Map<number, Treatment>;
  hasSearch: boolean;
}

/** Reads the pages whose scripts have not been looked at, which is how an older copy gains replay. */
export async function notePages({ store, scanner }: Mirror & { scanner: Scanner }): Promise<void> {
  for (const id of store.scripts.unnotedPages()) {
    const { headers = {}, body } = store.captures.original(id) ?? {};
    const { type, capture } = store.addresses.byId(id) as AddressRow;
    const scanned = body && (await scanner.scan({ bytes: body, type: type as string, charset: charsetOf(headers) }));
    store.scripts.notePage(id, capture, scanned?.scan.scripting ?? { traits: 0, kind: 0 });
  }
}

/** Tells, once for each kind of page, which scripts it loads and whether any of them plainly needs replay. */
function scriptsByKind(copy: StoredCopy): (page: PageRow) => { names: string; needsReplay: boolean } {
  const { addresses, documents } = copy.store;
  const kinds = new Map<number, { names: string; needsReplay: boolean }>();
  const verdicts = new Map<number, boolean | undefined>();
  function judge(id: number): boolean | undefined {
    if (!verdicts.has(id)) {
      const row = addresses.byId(id);
      const file = row?.use === 'script' ? addresses.destination(row) : undefined;
      const code = file?.type === JAVASCRIPT ? storedAnswer(copy, file)?.body.toString('latin1') : undefined;
      verdicts.set(id, code === undefined ? undefined : needsReplay(code));
    }
    return verdicts.get(id);
  }
  return ({ id, kind }) => {
    if (!kinds.has(kind)) {
      const scripts = documents.targetsOf(id).filter((target) => judge(target) !== undefined);
      kinds.set(kind, { names: scripts.sort().join(), needsReplay: scripts.some(judge) });
    }
    return kinds.get(kind) as { names: string; needsReplay: boolean };
  };
}

/** Decides what each page gets, from its markup, from its scripts and from what a browser has shown. */
export function planReplay(copy: StoredCopy): Plan {
  const { store } = copy;
  const pages = store.scripts.pages();
  const scriptsOf = scriptsByKind(copy);
  const shown = pages.filter(({ verdict }) => verdict === 'replay');
  const [shownKinds, shownScripts] = [
    new Set(shown.map(({ kind }) => kind)),
    new Set(shown.map((page) => scriptsOf(page).names)),
  ];
  const openedKinds = new Set(pages.flatMap(({ recording, kind }) => (recording ? [kind] : [])));

  function isReplayed(page: PageRow): boolean {
    if (page.traits & Trait.needsReplay || page.verdict !== null) return true;
    if (!(page.traits & Trait.hasScripts)) return false;
    const { names, needsReplay } = scriptsOf(page);
    // A kind that was never opened goes by one that loads the same scripts.
    return (
      needsReplay ||
      shownKinds.has(page.kind) ||
      (!openedKinds.has(page.kind) && names !== '' && shownScripts.has(names))
    );
  }

  const treatments = new Map<number, Treatment>();
  for (const page of pages) {
    const isRendered = store.captures.wasRendered(page.id);
    if (isRendered && page.verdict !== 'frozen' && page.traits & Trait.hasScripts) treatments.set(page.id, 'revive');
    else if (!isRendered && isReplayed(page)) treatments.set(page.id, 'replay');
    else if (page.traits & Trait.hasSearchForm) treatments.set(page.id, 'search');
  }
  // A box that scripts make shows in no markup, so a site that mostly runs on replay is taken to have one.
  const hasSearch =
    pages.some(({ traits }) => traits & Trait.hasSearchForm) || treatments.size > store.ledger.counts().pages / 2;
  return { treatments, hasSearch: hasSearch && treatments.size > 0 };
}

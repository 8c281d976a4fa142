/** The kinds of page that a known application has beside its content. */
export const CLUTTER_KINDS = {
  edit: 'Editing pages',
  history: 'History and older versions',
  reply: 'Reply forms',
  print: 'Print and export views',
  share: 'Share links',
  sort: 'Sorted and filtered lists',
  feed: 'Feeds of single pages',
  account: 'Sign-in, account and admin pages',
  tools: 'Search and other tools',
  duplicate: 'Other addresses of the same pages',
} as const;

export type ClutterKind = keyof typeof CLUTTER_KINDS;

/** Something that Sitefold decided by itself. `id` is what `--include` takes. */
export type Decision = { id: string; count: number; examples: string[] } & (
  | { kind: ClutterKind; application: string }
  | { kind: 'endless'; family: string }
  | { kind: 'session'; site: string; key: string }
  | { kind: 'canonical' | 'large-files' }
  /** It adds pages, so there is nothing to include. */
  | { kind: 'unfolded'; site: string }
);

const sessionPlace = (key: string): string => (key.startsWith('/') ? 'in the path' : `"${key.replace(/^;/, '')}"`);

export function decisionText(decision: Decision): { title: string; why: string } {
  switch (decision.kind) {
    case 'endless':
      return { title: 'A calendar or list without end', why: `${decision.family} kept giving nothing new.` };
    case 'session':
      return {
        title: 'The same pages under other session ids',
        why: `${decision.site} makes up a new id ${sessionPlace(decision.key)} for each visit.`,
      };
    case 'canonical':
      return { title: 'Copies of other pages', why: 'Each names another page as its original, and reads the same.' };
    case 'large-files':
      return { title: 'More files from other sites', why: 'With them, other sites would take more than 1 GB.' };
    case 'unfolded':
      return { title: 'Similar addresses, saved apart', why: `On ${decision.site} they are different pages.` };
    default:
      return { title: CLUTTER_KINDS[decision.kind], why: `This is ${decision.application}.` };
  }
}

/** The jobs that ask the site for something. The others work with no network and no secrets. */
export const usesNetwork = ({ kind }: { kind: string }): boolean =>
  ['copy', 'update', 'repair', 'errand'].includes(kind);

import type { DocumentSource } from '../store/originals.ts';
import type { Store } from '../store/store.ts';
import { blocksOf, Template } from './own-text.ts';

export const SAMPLED_PAGES = 120;

/** Each site's template, learned from a sample of its saved pages when it is first asked for. */
export function templatesOf(
  store: Store,
  sourceOf = (id: number): DocumentSource | undefined => store.captures.source(id),
): (origin: string) => Template {
  const templates = new Map<string, Template>();
  return (origin) => {
    let template = templates.get(origin);
    if (!template) {
      template = new Template();
      for (const id of store.files.samplePages(origin, SAMPLED_PAGES)) {
        const source = sourceOf(id);
        if (source) template.learn(blocksOf(source));
      }
      templates.set(origin, template);
    }
    return template;
  };
}

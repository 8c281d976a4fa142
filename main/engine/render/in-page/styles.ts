import type { Records } from './records.ts';

/** Reads style sheets as they now apply, in the page's own words wherever those still hold. */
export interface StyleReader {
  ofStyle(element: HTMLStyleElement): string;
  ofAdopted(sheet: CSSStyleSheet): string;
  /** The rules that scripts added to a linked sheet. */
  addedTo(sheet: CSSStyleSheet): string;
}

export function styleReader(records: Records): StyleReader {
  const textOf = (rules: CSSRule[]): string =>
    rules
      .map((rule) => {
        const given = records.cssSources.get(rule);
        return given?.readBack === rule.cssText ? given.source : rule.cssText;
      })
      .join('\n');

  return {
    ofStyle({ sheet, textContent }) {
      const written = textContent ?? '';
      if (!sheet) return written;
      const rules = [...sheet.cssRules];
      const untouched = new CSSStyleSheet();
      untouched.replaceSync(written);
      const own = rules.filter((rule) => !rule.cssText.startsWith('@import') || records.cssSources.has(rule));
      return own.map((rule) => rule.cssText).join('\n') === records.readBack(untouched) ? written : textOf(rules);
    },
    ofAdopted(sheet) {
      const given = records.cssSources.get(sheet);
      return given?.readBack === records.readBack(sheet) ? given.source : textOf([...sheet.cssRules]);
    },
    addedTo(sheet) {
      try {
        return textOf([...sheet.cssRules].filter((rule) => records.cssSources.has(rule)));
      } catch {
        // Another site's sheet: scripts can neither read nor change it.
        return '';
      }
    },
  };
}

const COMMON_LANGUAGES = 'en de fr es it pt nl pl cs sv da nb fi hu ro tr ru uk el id';
const STYLES = ['long', 'short'] as const;

let names: Set<string> | undefined;

function namesIn(language: string): string[] {
  const formats = STYLES.flatMap(
    (style) => [{ month: style }, { month: style, day: 'numeric' }, { weekday: style }] as const,
  );
  // Twelve days that fall in every month and on every day of the week.
  const days = Array.from({ length: 12 }, (_, month) => Date.UTC(2020, 0, 1 + 31 * month));
  return formats.flatMap((format) => {
    const { format: write } = new Intl.DateTimeFormat(language, { ...format, timeZone: 'UTC' });
    return days.flatMap(
      (day) =>
        write(day)
          .toLowerCase()
          .match(/\p{L}{2,}/gu) ?? [],
    );
  });
}

/** Whether a word in lower case names a month or a day of the week, in one of the commoner languages. */
export function isDateWord(word: string): boolean {
  names ??= new Set(['sep', 'sept', ...COMMON_LANGUAGES.split(' ').flatMap(namesIn)]);
  return names.has(word);
}

import { Fragment, type ReactNode } from 'react';
import { REASONS, type Reason } from '../../app/reasons.ts';
import { shortUrl } from '../shared/format.ts';

interface Lines {
  children: ReactNode;
  note?: ReactNode;
  /** The lines shown on hover, since a long one is cut. */
  whole: (string | null | undefined)[];
}

export const TwoLines = ({ children, note, whole }: Lines) => (
  <div title={whole.filter(Boolean).join('\n')}>
    <div className="clip">{children}</div>
    {note && <div className="clip note">{note}</div>}
  </div>
);

/** An address on the copy's own host, `home`, is just its path. */
export function placeOf(url: string, home: string): string {
  const short = shortUrl(url);
  if (short === home) return '/';
  return short.startsWith(`${home}/`) ? short.slice(home.length) : short;
}

export function pageName(url: string, home: string): string {
  const place = placeOf(url, home);
  return place === '/' ? 'the home page' : place;
}

export const linkedFrom = (referrer: string | null, home: string): string | null =>
  referrer && `Linked from ${pageName(referrer, home)}`;

export const where = ({ url, referrer }: { url: string; referrer: string | null }, home: string) => (
  <TwoLines note={linkedFrom(referrer, home)} whole={[url, referrer && `Linked from ${referrer}`]}>
    {placeOf(url, home)}
  </TwoLines>
);

export function why(reason: Reason, note?: string | null) {
  const { says, next } = REASONS[reason];
  return (
    <TwoLines note={note || next} whole={[says, note, next]}>
      {says}
    </TwoLines>
  );
}

/** Text that may end in a query, with the fields that do not count marked. */
export function MarkedQuery({ text, ignoredKeys }: { text: string; ignoredKeys: string[] }) {
  const start = text.indexOf('?') + 1;
  if (start === 0) return text;
  const fields = text.slice(start).split('&');
  const isIgnored = (field: string) => [...new URLSearchParams(field).keys()].some((key) => ignoredKeys.includes(key));
  return (
    <>
      {text.slice(0, start)}
      {fields.map((field, place) => (
        <Fragment key={place}>
          {place > 0 && '&'}
          {isIgnored(field) ? <mark>{field}</mark> : field}
        </Fragment>
      ))}
    </>
  );
}

/** The first bytes of a file, as text where they are printable. */
export function firstBytes(hex: string) {
  const pairs = hex.match(/[\da-f]{2}/gi) ?? [];
  const text = String.fromCharCode(...pairs.map((pair) => Number.parseInt(pair, 16))).replace(/[^ -~]/g, '·');
  return (
    <code>
      <TwoLines note={pairs.join(' ')} whole={[text, pairs.join(' ')]}>
        {text || '(empty)'}
      </TwoLines>
    </code>
  );
}

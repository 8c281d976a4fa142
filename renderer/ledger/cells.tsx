import { Fragment, type ReactNode } from 'react';
import { REASONS, type Reason } from '../../app/reasons.ts';
import { shortUrl } from '../shared/format.ts';

interface Lines {
  children: ReactNode;
  note?: ReactNode;
  /** Shown on hover, since a long line is cut. */
  whole?: string;
}

export const TwoLines = ({ children, note, whole }: Lines) => (
  <div title={whole}>
    <div className="clip">{children}</div>
    {note && <div className="clip note">{note}</div>}
  </div>
);

export const linkedFrom = (referrer: string | null): string | null => referrer && `Linked from ${shortUrl(referrer)}`;

export function Where({ url, referrer }: { url: string; referrer: string | null }) {
  const note = linkedFrom(referrer);
  return (
    <TwoLines note={note} whole={[url, note].filter(Boolean).join('\n')}>
      {shortUrl(url)}
    </TwoLines>
  );
}

export function Why({ reason, note }: { reason: Reason; note?: string | null }) {
  const { says, next } = REASONS[reason];
  return (
    <TwoLines note={note || next} whole={[says, note, next].filter(Boolean).join('\n')}>
      {says}
    </TwoLines>
  );
}

/** An address with the query fields that do not count marked. */
export function MarkedUrl({ url, ignoredKeys }: { url: string; ignoredKeys: string[] }) {
  const start = url.indexOf('?');
  if (start < 0) return url;
  const fields = url.slice(start + 1).split('&');
  const isIgnored = (field: string) => [...new URLSearchParams(field).keys()].some((key) => ignoredKeys.includes(key));
  return (
    <>
      {shortUrl(url.slice(0, start + 1))}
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
export function FirstBytes({ hex }: { hex: string }) {
  const pairs = hex.match(/[\da-f]{2}/gi) ?? [];
  const text = String.fromCharCode(...pairs.map((pair) => Number.parseInt(pair, 16))).replace(/[^ -~]/g, '·');
  return (
    <code>
      <TwoLines note={pairs.join(' ')} whole={`${text}\n${pairs.join(' ')}`}>
        {text || '(empty)'}
      </TwoLines>
    </code>
  );
}

import { Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { REASONS } from '../../app/reasons.ts';
import { formatCount } from '../../app/wording.ts';
import { api } from '../connection/index.ts';
import { attempt } from '../shared/attempt.ts';
import { shortUrl } from '../shared/format.ts';
import { editRules } from '../state/settings.ts';
import { LIVE_INTERVAL_MS } from './useRows.ts';

const MOST_SHOWN = 100;

const More = ({ total }: { total: number }) =>
  total > MOST_SHOWN && <li className="note">and {formatCount(total - MOST_SHOWN)} more</li>;

export function SitemapSummary({ id, live }: { id: string; live: boolean }) {
  const { data } = useQuery({
    queryKey: [id, 'sitemaps'],
    queryFn: () => api.sitemaps(id),
    refetchInterval: live && 2 * LIVE_INTERVAL_MS,
  });
  // Its room is kept, so that the rows below do not jump when it arrives.
  if (!data) return <div className="sitemap-summary" aria-busy />;
  const faultyFirst = data.sitemaps.toSorted((a, b) => Number(b.reason !== null) - Number(a.reason !== null));
  const allow = (entry: string) => editRules(id, { kind: 'add', list: 'allowedHosts', entry });
  const hosts = data.droppedByHost.filter(({ host }) => host);
  return (
    <div className="sitemap-summary">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard scrolls the list once it has the focus */}
      <section aria-label="Sitemaps read" tabIndex={0}>
        <Text className="eyebrow">Sitemaps read</Text>
        <ul>
          {faultyFirst.slice(0, MOST_SHOWN).map(({ url, kept, dropped, reason, detail }) => (
            <li key={url}>
              <div className="fill" title={url}>
                <div className="clip">{shortUrl(url)}</div>
                {reason && <div className="fault">{[REASONS[reason].says, detail].filter(Boolean).join(': ')}</div>}
              </div>
              <span className="note figures">
                {formatCount(kept)} kept, {formatCount(dropped)} dropped
              </span>
            </li>
          ))}
          <More total={faultyFirst.length} />
          {faultyFirst.length === 0 && <li className="note">None found. Pages are found by following links.</li>}
        </ul>
      </section>
      <section aria-label="Dropped, by host">
        <Text className="eyebrow">Dropped, by host</Text>
        <ul>
          {hosts.slice(0, MOST_SHOWN).map(({ host, count }) => (
            <li key={host}>
              <span className="clip">{host}</span>
              <span className="tally">{formatCount(count)}</span>
              <span className="row-actions fill">
                <button type="button" onClick={() => attempt(() => allow(host))}>
                  Allow this host
                </button>
              </span>
            </li>
          ))}
          <More total={hosts.length} />
          {hosts.length === 0 && <li className="note">No entry pointed at another host.</li>}
        </ul>
      </section>
    </div>
  );
}

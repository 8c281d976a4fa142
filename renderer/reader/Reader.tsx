import { TextInput, VisuallyHidden } from '@mantine/core';
import { useDebouncedValue, useThrottledValue, useWindowEvent } from '@mantine/hooks';
import { IconSearch } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { type KeyboardEvent, useEffect, useEffectEvent, useRef, useState } from 'react';
import type { Copy } from '../../app/api.ts';
import { routeAddress } from '../../app/hash-routes.ts';
import type { SearchHit } from '../../app/ledger.ts';
import type { FrameMessage } from '../../app/reader.ts';
import { pathForOriginal, shortcutOf } from '../../app/reader-paths.ts';
import { api } from '../connection/index.ts';
import { openExport } from '../copy/CopyMenu.tsx';
import { isAtRest } from '../copy/health.ts';
import { attempt } from '../shared/attempt.ts';
import { ErrorNotice } from '../shared/Notice.tsx';
import { Loading } from '../shared/Placeholder.tsx';
import { queries } from '../state/queries.ts';
import { keepReaderPlace, readerFound, readerPlace } from '../state/routes.ts';
import { Absent } from './Absent.tsx';
import { Frame } from './Frame.tsx';
import { Results, searchQuery } from './Results.tsx';
import { Toolbar } from './Toolbar.tsx';
import { useTrail } from './use-trail.ts';
import { VersionBar } from './VersionBar.tsx';
import './reader.css';

interface Props {
  copy: Copy;
  /** The saved file to open. Without it, the copy's first page. */
  path?: string;
  onClose(): void;
}

const TYPING_PAUSE_MS = 200;
const LOOK_AGAIN_MS = 700;

function Browser({ copy, start, onClose }: Omit<Props, 'path'> & { start: string }) {
  const { origin } = new URL(start);
  const { frame, trail, stop, controls } = useTrail(origin);
  const place = stop?.place;
  const hrefOf = (url: string): string => origin + pathForOriginal(routeAddress(url) ?? url);

  const [reloadedAt] = useState(readerPlace);
  useEffect(() => void (place && keepReaderPlace(place.url ?? undefined)), [place]);

  const [found] = useState(readerFound);
  const [typed, setTyped] = useState(found?.words ?? '');
  const [words] = useDebouncedValue(typed.trim(), TYPING_PAUSE_MS);
  const searchField = useRef<HTMLInputElement>(null);
  const results = useRef<HTMLElement>(null);

  // A missing page is asked for again when the copy has more to say of it. One that was just got is loaded once more
  // when that run ends, since it was saved ahead of its pictures and styles.
  const [getting, setGetting] = useState<{ at: number; href?: string; after?: string }>();
  const { status, counts, outcome } = copy;
  const hasTried = getting?.at === trail.at && status !== 'running' && outcome?.endedAt !== getting.after;
  const news = useThrottledValue(
    `${status} ${outcome?.endedAt} ${counts.saved} ${counts.failed} ${counts.broken} ${counts.rejected} ${counts.skipped}`,
    LOOK_AGAIN_MS,
  );
  const lookAgain = useEffectEvent((_news: string) => {
    if (hasTried && place?.kind !== 'missing') setGetting(undefined);
    if (hasTried || (place?.kind === 'missing' && (!trail.expected || status !== 'running'))) controls.reload();
  });
  useEffect(() => lookAgain(news), [news]);

  async function getPage(url: string): Promise<void> {
    setGetting({ at: trail.at, href: stop?.href, after: outcome?.endedAt });
    await api.act(copy.id, { kind: 'fetch', url: routeAddress(url) ?? url });
  }

  function runShortcut(shortcut: 'back' | 'forward' | 'search'): void {
    if (shortcut === 'search') searchField.current?.select();
    else controls.step(shortcut === 'back' ? -1 : 1);
  }
  useWindowEvent('keydown', (event) => {
    const shortcut = shortcutOf(event, (event.target as Element).matches(':read-write'));
    if (!shortcut) return;
    event.preventDefault();
    runShortcut(shortcut);
  });

  function hear(message: FrameMessage): void {
    if (message.say === 'arrived') controls.arrive(message);
    else if (message.say === 'loaded') controls.loaded();
    else if (message.say === 'scrolled') controls.scrolled(message.top);
    else runShortcut(message.shortcut);
  }

  async function openHit({ path, snippet, page }: SearchHit): Promise<void> {
    // The longest, since a short word such as a number is found all over a page.
    const [match] = snippet.filter((part) => part.match).sort((a, b) => b.text.length - a.text.length);
    const href = await api.readerUrl(copy.id, path);
    if (page) controls.visit(`${href}#page=${page}&search=${encodeURIComponent(match?.text ?? '')}`);
    else controls.visit(href, match && { words: match.text });
  }

  /** The list on screen may still be that of the words before. */
  async function openBestHit(): Promise<void> {
    const [best] = typed.trim() ? await queries.fetchQuery(searchQuery(copy.id, typed.trim())) : [];
    if (best) await openHit(best);
  }

  function onSearchKey(event: KeyboardEvent): void {
    if (event.key === 'Escape') setTyped('');
    else if (event.key === 'Enter') void attempt(openBestHit);
    else if (event.key === 'ArrowDown') results.current?.querySelector<HTMLElement>('li button')?.focus();
  }

  return (
    <section className="reader" aria-label="Reader">
      <VisuallyHidden component="h1">{copy.name}</VisuallyHidden>
      <Toolbar
        url={place?.url ?? ''}
        canGoBack={trail.at > 0}
        canGoForward={trail.at < trail.stops.length - 1}
        onStep={controls.step}
        onHome={() => controls.visit(`${origin}/`)}
        onAddress={(url) => controls.visit(hrefOf(url))}
        onSend={
          isAtRest(copy) && place?.kind === 'page'
            ? () => attempt(() => openExport(copy, place.url ?? undefined))
            : undefined
        }
        onClose={onClose}
      >
        <TextInput
          ref={searchField}
          type="search"
          aria-label="Search this copy"
          placeholder="Search this copy"
          size="xs"
          w={230}
          classNames={{ input: 'reader-field' }}
          leftSection={<IconSearch size={15} aria-hidden />}
          value={typed}
          onChange={(event) => setTyped(event.currentTarget.value)}
          onKeyDown={onSearchKey}
        />
      </Toolbar>
      {place?.kind === 'page' && place.url && stop && (
        <VersionBar copy={copy} url={place.url} href={stop.href} onVisit={controls.visit} />
      )}
      <div className="reader-body">
        {typed.trim() && words && (
          <Results
            ref={results}
            id={copy.id}
            words={words}
            openUrl={place?.url}
            onOpen={(hit) => attempt(() => openHit(hit))}
            onClose={() => {
              setTyped('');
              searchField.current?.focus();
            }}
          />
        )}
        <div className="reader-page">
          <Frame
            ref={frame}
            origin={origin}
            covered={!!place && place.kind !== 'page'}
            onReady={() =>
              found && !reloadedAt
                ? attempt(() => openHit(found.hit))
                : controls.visit(reloadedAt ? hrefOf(reloadedAt) : start)
            }
            onMessage={hear}
            onBlocked={(url) => (/^https?:/.test(url) ? controls.visit(hrefOf(url)) : controls.reload())}
          />
          <div className="reader-cover" role="status">
            {place && place.kind !== 'page' && (
              <Absent
                copy={copy}
                place={place}
                href={stop.href}
                hasTried={hasTried && getting.href === stop.href}
                onGet={getPage}
              />
            )}
          </div>
        </div>
      </div>
    </section>
  );
}

/** A copy in a sandbox, with the controls of a browser and a search of its text. It fills its parent. */
export function Reader({ copy, path, onClose }: Props) {
  const { data: start, error } = useQuery({
    queryKey: [copy.id, 'reader', path],
    queryFn: () => api.readerUrl(copy.id, path),
  });
  if (start) return <Browser key={start} copy={copy} start={start} onClose={onClose} />;
  return error ? <ErrorNotice error={error} /> : <Loading />;
}

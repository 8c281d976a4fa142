import { useDebouncedValue } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { useMemo, useState } from 'react';
import { type AddressList, readAddressList } from '../../app/address-list.ts';
import { startCandidates } from '../../app/addresses.ts';
import { settingsSchema } from '../../app/project.ts';
import { api } from '../connection/index.ts';
import { draftOf } from '../settings/draft.ts';
import { secretsInput, type TypedSecrets } from '../settings/SecretInputs.tsx';
import { useKept } from '../settings/useDraft.ts';
import { ANSWERS_KEY, type Answers, hostsOf, NO_ANSWERS, retyped } from './answers.ts';
import { sectionTicks } from './section-ticks.ts';

const DEFAULTS = settingsSchema.parse({ startUrls: ['unset'] });
/** Long enough that a half-typed name is seldom looked up. */
const TYPING_PAUSE_MS = 600;

function problemWith({ addresses, unread }: AddressList): string | undefined {
  return addresses.length > 0 ? undefined : (unread[0]?.problem ?? 'Type or paste the address of a website.');
}

/** What the wizard has been told, and what it has found out about the site. */
export function usePlan() {
  const [answers, setAnswers, forget] = useKept(ANSWERS_KEY, NO_ANSWERS);
  const [secrets, setSecrets] = useState<TypedSecrets>({});
  const answer = (change: Partial<Answers>) => setAnswers((old) => ({ ...old, ...change }));

  const { addresses, unread, hosts, problem } = useMemo(() => {
    const list = readAddressList(answers.typed);
    return { ...list, hosts: hostsOf(list.addresses), problem: problemWith(list) };
  }, [answers.typed]);
  function retype(typed: string): void {
    setAnswers((old) => retyped(old, typed));
    if (hostsOf(readAddressList(typed).addresses).join() !== hosts.join()) setSecrets({});
  }
  const isList = addresses.length > 1;
  const draft = draftOf(
    { ...DEFAULTS, startUrls: addresses, ...(isList && { scope: 'page' }) },
    answers.edits,
    (update) => setAnswers((old) => ({ ...old, edits: update(old.edits) })),
  );

  const first = addresses[0] ?? '';
  const { scope, proxy, userAgent, trustedHosts, obeyRobots, sitemapUrls, readSitemaps } = draft.values;
  const asked = JSON.stringify([
    { startUrls: [first], proxy, userAgent, trustedHosts, obeyRobots, sitemapUrls, readSitemaps },
    secretsInput(secrets),
  ]);
  const [settled, , { flush: checkNow }] = useDebouncedValue(asked, TYPING_PAUSE_MS);
  const question = JSON.parse(asked) as Parameters<typeof api.checkAddress>;
  // A password or a header must not go to a name that is only half typed.
  const holdsBack = answers.step === 0 && (/^(\w+:\/\/)?[^/]*@/.test(first) || Boolean(secrets.headers?.trim()));
  const mayCheck = !problem && !holdsBack;
  const probe = { enabled: mayCheck && settled === asked, staleTime: 60_000 };
  const check = useQuery({ ...probe, queryKey: ['check', asked], queryFn: () => api.checkAddress(...question) });
  // The outline is of the first address, so it has to cover the others.
  const hasOutline = scope !== 'page' && (!isList || (hosts.length === 1 && scope !== 'section'));
  const outline = useQuery({
    ...probe,
    enabled: probe.enabled && answers.step > 0 && hasOutline && check.data?.failure === null,
    queryKey: ['outline', asked, scope],
    queryFn: () => api.outlineSite({ ...question[0], scope }, question[1]),
  });

  /** Where the first address leads. */
  const url = check.data?.url || startCandidates(first)[0];
  const host = url ? new URL(url).hostname.replace(/^www\./, '') : '';
  // A changed setting has the address checked again, and the name must not flicker meanwhile.
  const [known, setKnown] = useState({ first, title: '' });
  const title = check.data?.title || (known.first === first ? known.title : '');
  if (known.first !== first || known.title !== title) setKnown({ first, title });
  const name = answers.name ?? (title.slice(0, 80) || host);
  const sections = (hasOutline && outline.data?.sections) || [];
  return {
    answers,
    answer,
    retype,
    forget,
    secrets,
    setSecrets,
    addresses,
    unread,
    hosts,
    problem,
    draft,
    mayCheck,
    check,
    checkNow,
    outline,
    sections,
    ticks: sectionTicks(sections, draft.lines('sections')),
    url,
    name,
  };
}

export type Plan = ReturnType<typeof usePlan>;

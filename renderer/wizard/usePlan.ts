import { useDebouncedValue } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { useMemo, useState } from 'react';
import { type AddressList, readAddressList } from '../../app/address-list.ts';
import { startCandidates } from '../../app/addresses.ts';
import { settingsSchema } from '../../app/project.ts';
import { api } from '../connection/index.ts';
import { draftOf, type Edits } from '../settings/draft.ts';
import { secretsInput, type TypedSecrets } from '../settings/SecretInputs.tsx';
import { useKept } from '../settings/useDraft.ts';
import { sectionChoices } from './choices.ts';

interface Answers {
  step: number;
  typed: string;
  edits: Edits;
  name?: string;
  folder?: string;
}

const BLANK: Answers = { step: 0, typed: '', edits: {} };
const DEFAULTS = settingsSchema.parse({ startUrls: ['unset'] });
/** Long enough that a half-typed name is seldom looked up. */
const TYPING_PAUSE_MS = 600;

function problemWith({ addresses, unread }: AddressList): string | undefined {
  return unread[0]?.problem ?? (addresses.length === 0 ? 'Type or paste the address of a website.' : undefined);
}

/** What the wizard has been told, and what it has found out about the site. */
export function usePlan() {
  const [answers, setAnswers, forget] = useKept('wizard', BLANK);
  const [secrets, setSecrets] = useState<TypedSecrets>({});
  const answer = (change: Partial<Answers>) => setAnswers((old) => ({ ...old, ...change }));

  const { addresses, problem } = useMemo(() => {
    const list = readAddressList(answers.typed);
    return { ...list, problem: problemWith(list) };
  }, [answers.typed]);
  const draft = draftOf({ ...DEFAULTS, startUrls: addresses }, answers.edits, (update) =>
    setAnswers((old) => ({ ...old, edits: update(old.edits) })),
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
  const outline = useQuery({
    ...probe,
    enabled: probe.enabled && answers.step > 0 && scope !== 'page' && check.data?.failure === null,
    queryKey: ['outline', asked, scope],
    queryFn: () => api.outlineSite({ ...question[0], scope }, question[1]),
  });

  /** Where the first address leads. */
  const url = check.data?.url || startCandidates(first)[0];
  const host = url ? new URL(url).hostname.replace(/^www\./, '') : '';
  const name = answers.name ?? (check.data?.title?.slice(0, 80) || host);
  const sections = outline.data && scope !== 'page' ? sectionChoices(outline.data, draft.lines('filters')) : [];
  return {
    answers,
    answer,
    forget,
    secrets,
    setSecrets,
    addresses,
    problem,
    draft,
    mayCheck,
    check,
    checkNow,
    outline,
    sections,
    url,
    name,
  };
}

export type Plan = ReturnType<typeof usePlan>;

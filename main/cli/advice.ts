import { isAbsolute, relative } from 'node:path';
import { commandLine } from '../../app/options.ts';
import type { Card, Halt } from '../../app/progress.ts';
import type { Settings } from '../../app/project.ts';
import type { Reason } from '../../app/reasons.ts';
import { deadRules, ruleAdding, ruleKeepingApart } from '../../app/rules/strip-query.ts';
import { cardText } from '../../app/wording.ts';
import { firstAddress } from '../service/setup.ts';
import { type Line, styled } from './terminal.ts';

export interface Subject {
  dir: string;
  settings: Settings;
}

/** As short as it can be typed from here. */
export function shortPath(path: string): string {
  const near = relative('', path) || '.';
  return near.startsWith('..') || isAbsolute(near) ? path : near.replace(/^-/, './-');
}

/** A list option replaces the saved list, so `change` holds each list whole. */
export const commandOn = (dir: string, verb: string, more: string[] = [], change?: Partial<Settings>): string =>
  commandLine([verb, shortPath(dir), ...more], change);

export const toRun = (label: string, command: string): Line => [`${label}: `, styled('cyan', command)];

export const indented = (lines: Line[]): Line[] => lines.map((line) => ['  ', line].flat());

const signInCommand = (dir: string, url: string): string => commandLine(['login', url, '--out', shortPath(dir)]);

function answerTo(card: Card, { dir, settings }: Subject): Line | undefined {
  const resumeWith = (change: Partial<Settings>): string => commandOn(dir, 'resume', [], change);
  switch (card.kind) {
    case 'suggested-rule':
      return toRun('To ignore it', resumeWith({ stripQuery: ruleAdding(settings.stripQuery, card.address, card.key) }));
    case 'rule-merges-pages':
      return toRun(
        'To keep them apart',
        resumeWith({ stripQuery: [...settings.stripQuery, ruleKeepingApart(card.examples[0])] }),
      );
    case 'runaway':
      return toRun('To skip it', resumeWith({ filters: [...settings.filters, card.filter] }));
    case 'signed-out':
      return toRun('To sign in', signInCommand(dir, card.url));
    case 'disk-low':
    case 'needs-browser':
      return undefined;
  }
}

export function cardLines(card: Card, subject: Subject): Line[] {
  const { title, body } = cardText(card);
  const answer = answerTo(card, subject);
  return [styled('yellow', title), ...indented(answer ? [body, answer] : [body])];
}

export function deadRuleLines({ stripQuery }: Settings): Line[] {
  return deadRules(stripQuery).map((at) => [
    styled('yellow', 'warning: '),
    `--strip-query "${stripQuery[at]}" can never win, because a later rule matches the same addresses. To strip several keys, list them in one rule: a,b`,
  ]);
}

export function continueAfter(halt: Halt | undefined, { dir, settings }: Subject): Line[] {
  if (halt === 'same-page') return [toRun('If the site really has changed so', commandOn(dir, 'update', ['--force']))];
  if (halt !== 'signed-out') return [toRun('To continue', commandOn(dir, 'resume'))];
  return [
    toRun('To continue', signInCommand(dir, firstAddress(settings))),
    toRun('Or, with fresh cookies', commandOn(dir, 'resume', ['--cookies', 'cookies.txt'])),
  ];
}

/** The command that carries out a reason's next step, for an address that it applies to. */
export function remedyFor(reason: Reason, url: string, { dir, settings }: Subject): string | undefined {
  const resumeWith = (change: Partial<Settings>): string => commandOn(dir, 'resume', [], change);
  const retryWith = (change?: Partial<Settings>): string => commandOn(dir, 'resume', ['--retry'], change);
  if (!URL.canParse(url)) return undefined;
  const { host, hostname } = new URL(url);
  switch (reason) {
    case 'page-limit':
      return resumeWith({ maxPages: null });
    case 'size-limit':
      return resumeWith({ maxSize: null });
    case 'file-too-large':
      return settings.maxFileSize === null ? undefined : resumeWith({ maxFileSize: null });
    case 'depth':
      return resumeWith({ depth: null });
    case 'robots':
      return resumeWith({ obeyRobots: false });
    case 'foreign-host':
      return resumeWith({ allowedHosts: [...settings.allowedHosts, host] });
    case 'certificate':
      return retryWith({ trustedHosts: [...settings.trustedHosts, hostname] });
    case 'timeout':
      return retryWith({ timeout: settings.timeout * 4 });
    case 'server-busy':
      return retryWith({ gentle: true });
    case 'sign-in':
    case 'sign-in-instead':
    case 'forbidden':
      return signInCommand(dir, url);
    case 'html-instead':
    case 'text-instead':
    case 'binary-instead':
    case 'cannot-embed':
      return commandOn(dir, 'keep', [url]);
    case 'file-missing':
    case 'file-damaged':
    case 'link-broken':
      return commandOn(dir, 'verify', ['--repair']);
    case 'not-fetched':
      return commandOn(dir, 'resume');
    case 'connection-lost':
    case 'cut-short':
    case 'corrupt-body':
    case 'server-error':
    case 'robots-unreachable':
    case 'cannot-save':
      return retryWith();
    default:
      return undefined;
  }
}

export function nextStep(next: string, command: string | undefined): Line[] {
  return command ? [next, styled('cyan', command)] : [next];
}

import { isAbsolute, relative } from 'node:path';
import { commandLine } from '../../app/options.ts';
import type { Card, Halt } from '../../app/progress.ts';
import type { Settings } from '../../app/project.ts';
import type { Reason } from '../../app/reasons.ts';
import { type Remedy, remedyForCard, remedyForHalt, remedyForReason } from '../../app/remedies.ts';
import { editedSettings } from '../../app/rule-edits.ts';
import { deadRules } from '../../app/rules/strip-query.ts';
import { cardText, failureText } from '../../app/wording.ts';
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

function commandFor(remedy: Remedy, { dir, settings }: Subject): string {
  switch (remedy.kind) {
    case 'resume':
      return commandOn(
        dir,
        'resume',
        remedy.retry ? ['--retry'] : [],
        remedy.edit && editedSettings(settings, remedy.edit),
      );
    case 'sign-in':
      return commandLine(['login', remedy.url, '--out', shortPath(dir)]);
    case 'keep':
    case 'accept':
      return commandOn(dir, remedy.kind, [remedy.url]);
    case 'repair':
      return commandOn(dir, 'verify', ['--repair']);
  }
}

export const remedyLines = (remedy: Remedy | undefined, subject: Subject): Line[] =>
  remedy ? [toRun(remedy.label, commandFor(remedy, subject))] : [];

export function cardLines(card: Card, subject: Subject): Line[] {
  const { title, body } = cardText(card);
  return [styled('yellow', title), ...indented([body, ...remedyLines(remedyForCard(card), subject)])];
}

export function deadRuleLines({ stripQuery }: Settings): Line[] {
  return deadRules(stripQuery).map((at) => [
    styled('yellow', 'warning: '),
    `--strip-query "${stripQuery[at]}" can never win, because a later rule matches the same addresses. To strip several keys, list them in one rule: a,b`,
  ]);
}

export function continueAfter(halt: Halt | undefined, subject: Subject): Line[] {
  const lines = remedyLines(remedyForHalt(halt, firstAddress(subject.settings)), subject);
  if (halt !== 'signed-out') return lines;
  return [...lines, toRun('Or, with fresh cookies', commandOn(subject.dir, 'resume', ['--cookies', 'cookies.txt']))];
}

/** A reason's next step in words, and as a command for an address that it applies to. */
export function nextStep(reason: Reason, url: string, subject: Subject, status?: number): Line[] {
  const remedy = remedyForReason(reason, url, status);
  return [failureText({ reason, url, status }).next, ...(remedy ? [styled('cyan', commandFor(remedy, subject))] : [])];
}

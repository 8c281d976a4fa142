import { ActionIcon, Button, Group, Stack, TagsInput, Text, TextInput } from '@mantine/core';
import { IconAlertTriangle, IconArrowDown, IconArrowUp, IconPlus, IconX } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import { deadRules, formatStripRule, parseStripRule, stripRuleProblem } from '../../app/rules/strip-query.ts';
import type { Draft } from '../settings/draft.ts';
import { SettingInput } from '../settings/SettingInput.tsx';
import { Section } from '../shared/Section.tsx';

interface Row {
  id: number;
  pattern: string;
  keys: string[];
  /** A key that is not a chip yet. It counts already. */
  typing: string;
}

let nextId = 0;

function rowOf(rule: string): Row {
  const { pattern, keys } = parseStripRule(rule);
  return { id: nextId++, pattern: pattern ?? '', keys, typing: '' };
}

const keysOf = ({ keys, typing }: Row): string[] => (typing.trim() ? [...keys, typing.trim()] : keys);
const isFilled = (row: Row): boolean => row.pattern.trim() !== '' || keysOf(row).length > 0;

function ruleOf(row: Row): string {
  const keys = keysOf(row);
  // Without a pattern, the "=" of a mistyped key would be read as the end of one.
  return formatStripRule({ pattern: row.pattern.trim() || (keys.join().includes('=') ? '*' : null), keys });
}

const textOf = (rows: Row[]): string => rows.filter(isFilled).map(ruleOf).join('\n');

interface RowProps {
  row: Row;
  number: number;
  isLast: boolean;
  isDead: boolean;
  onChange(change: Partial<Row>): void;
  onMove(by: -1 | 1): void;
  onRemove(): void;
}

function RuleRow({ row, number, isLast, isDead, onChange, onMove, onRemove }: RowProps) {
  const problem = isFilled(row) ? stripRuleProblem(ruleOf(row)) : undefined;
  const warning = isDead
    ? 'This rule can never win: a later one covers all it does.'
    : isFilled(row) && keysOf(row).length === 0 && 'With no keys, every key counts at these addresses.';
  const control = { variant: 'subtle', color: 'gray', mt: 4 };
  return (
    <div>
      <Group gap={6} wrap="nowrap" align="flex-start">
        <TextInput
          flex="2 1 0"
          aria-label={`Host or pattern of rule ${number}`}
          placeholder="Every address"
          spellCheck={false}
          autoFocus={!isFilled(row)}
          error={Boolean(problem)}
          value={row.pattern}
          onChange={(event) => onChange({ pattern: event.currentTarget.value })}
        />
        <TagsInput
          flex="3 1 0"
          miw={0}
          aria-label={`Keys of rule ${number}`}
          placeholder={row.keys.length === 0 ? 'Keys to ignore, such as sid' : undefined}
          splitChars={[',', ' ']}
          isDuplicate={(key, keys) => keys.includes(key)}
          spellCheck={false}
          error={Boolean(problem)}
          value={row.keys}
          onChange={(keys) => onChange({ keys })}
          searchValue={row.typing}
          onSearchChange={(typing) => onChange({ typing })}
        />
        <Group gap={0} wrap="nowrap">
          <ActionIcon
            {...control}
            aria-label={`Move rule ${number} up`}
            disabled={number === 1}
            onClick={() => onMove(-1)}
          >
            <IconArrowUp size={16} />
          </ActionIcon>
          <ActionIcon {...control} aria-label={`Move rule ${number} down`} disabled={isLast} onClick={() => onMove(1)}>
            <IconArrowDown size={16} />
          </ActionIcon>
          <ActionIcon {...control} aria-label={`Remove rule ${number}`} onClick={onRemove}>
            <IconX size={16} />
          </ActionIcon>
        </Group>
      </Group>
      {(problem || warning) && (
        <Group gap={4} mt={4} wrap="nowrap" c={problem ? 'var(--bad)' : 'var(--warn)'} role="alert">
          <IconAlertTriangle size={14} aria-hidden />
          <Text size="xs">{problem ?? warning}</Text>
        </Group>
      )}
    </div>
  );
}

function RuleRows({ draft }: { draft: Draft }) {
  const rules = draft.lines('stripQuery');
  const text = rules.join('\n');
  // Rows hold more than the text does (an empty row, a space being typed), until the text changes elsewhere.
  const [held, hold] = useState(() => ({ text, rows: rules.map(rowOf) }));
  if (held.text !== text) hold({ text, rows: rules.map(rowOf) });
  const { rows } = held;

  // Making a chip changes a row twice before it is drawn again.
  let latest = rows;
  function setRows(next: Row[]) {
    latest = next;
    hold({ text: textOf(next), rows: next });
    draft.set('stripQuery', textOf(next));
  }
  const filled = rows.filter(isFilled);
  const dead = deadRules(filled.map(ruleOf)).map((index) => filled[index]);

  return (
    <Stack gap="xs" align="stretch">
      {rows.length === 0 && (
        <Text size="sm" c="dimmed" className="vacant">
          No rules yet. Add one when addresses such as <code>page?sid=1</code> and <code>page?sid=2</code> show the same
          page.
        </Text>
      )}
      {rows.length > 0 && (
        <div className="rule-captions eyebrow" aria-hidden>
          <span>Host or pattern</span>
          <span>Keys to ignore</span>
        </div>
      )}
      {rows.map((row, index) => (
        <RuleRow
          key={row.id}
          row={row}
          number={index + 1}
          isLast={index === rows.length - 1}
          isDead={dead.includes(row)}
          onChange={(change) => setRows(latest.map((other) => (other.id === row.id ? { ...other, ...change } : other)))}
          onMove={(by) => setRows(rows.toSpliced(index, 1).toSpliced(index + by, 0, row))}
          onRemove={() => setRows(rows.toSpliced(index, 1))}
        />
      ))}
      <div>
        <Button
          variant="default"
          size="xs"
          leftSection={<IconPlus size={14} />}
          onClick={() => setRows([...rows, rowOf('')])}
        >
          Add a rule
        </Button>
      </div>
    </Stack>
  );
}

export function StripRules({ draft, children }: { draft: Draft; children: ReactNode }) {
  const [asText, setAsText] = useState(false);
  return (
    <Section
      title="Many addresses, one file"
      about="Name the keys that do not change a page. The last matching rule wins."
      aside={
        <Button variant="subtle" size="compact-sm" flex="none" onClick={() => setAsText(!asText)}>
          {asText ? 'Edit as rows' : 'Edit as text'}
        </Button>
      }
    >
      {asText ? <SettingInput name="stripQuery" draft={draft} /> : <RuleRows draft={draft} />}
      {children}
    </Section>
  );
}

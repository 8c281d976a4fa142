import { ActionIcon, Button, Checkbox, Group, Input, Loader, Text } from '@mantine/core';
import { IconChevronDown, IconChevronRight } from '@tabler/icons-react';
import { useState } from 'react';
import type { SiteSection } from '../../app/api.ts';
import { counted, formatCount } from '../../app/wording.ts';
import { readable } from '../shared/format.ts';
import { NO_SECTIONS, type SectionTicks } from './section-ticks.ts';
import type { Plan } from './usePlan.ts';

/** Up to here, pages that stand alone get a row each. More would bury the folders. */
const FEW_SINGLES = 5;
const ROWS_AT_ONCE = 100;

interface Tree {
  ticks: SectionTicks;
  nameOf(section: SiteSection): string;
  onChange(setting: string[]): void;
}

const pagesIn = (sections: SiteSection[]): number => sections.reduce((sum, { pages }) => sum + pages, 0);

interface RowProps {
  tree: Tree;
  label: string;
  /** What the tick stands for, and what opening the row shows. */
  sections: SiteSection[];
  inside: SiteSection[];
}

function Row({ tree, label, sections, inside }: RowProps) {
  const [isOpen, setOpen] = useState(false);
  const { ticks, onChange } = tree;
  const state = ticks.stateOf(sections);
  const Chevron = isOpen ? IconChevronDown : IconChevronRight;
  return (
    <li>
      <div className="section-row">
        {inside.length > 0 && (
          <ActionIcon
            size="sm"
            variant="subtle"
            color="gray"
            aria-label={`What is in ${label}`}
            aria-expanded={isOpen}
            onClick={() => setOpen(!isOpen)}
          >
            <Chevron size={15} />
          </ActionIcon>
        )}
        <Checkbox
          className="wraps"
          label={label}
          checked={state === 'all'}
          indeterminate={state === 'some'}
          onChange={() => onChange(ticks.with(sections, state !== 'all'))}
        />
        <Button
          variant="subtle"
          size="compact-xs"
          aria-label={`Only this: ${label}`}
          onClick={() => onChange(ticks.only(sections))}
        >
          Only this
        </Button>
        <span className="note figures">{counted(pagesIn(sections), 'page')}</span>
      </div>
      {isOpen && (
        <ul>
          <Rows tree={tree} sections={inside} />
        </ul>
      )}
    </li>
  );
}

function Rows({ tree, sections }: { tree: Tree; sections: SiteSection[] }) {
  const [shown, setShown] = useState(ROWS_AT_ONCE);
  return (
    <>
      {sections.slice(0, shown).map((section) => (
        <Row
          key={section.prefix}
          tree={tree}
          label={tree.nameOf(section)}
          sections={[section]}
          inside={section.sections}
        />
      ))}
      {sections.length > shown && (
        <li>
          <Button variant="subtle" size="compact-xs" ml={22} onClick={() => setShown(shown + ROWS_AT_ONCE)}>
            Show more ({formatCount(sections.length - shown)} left)
          </Button>
        </li>
      )}
    </>
  );
}

/** The site's folders and pages, to tick. What a kept page needs comes from an unticked section too. */
export function Sections({ plan: { outline, sections, ticks, draft } }: { plan: Plan }) {
  if (outline.isFetching) {
    return (
      <Group gap="xs">
        <Loader size={14} />
        <Text size="sm" c="dimmed">
          Looking for the site’s sections…
        </Text>
      </Group>
    );
  }
  if (sections.length === 0) return null;
  const isOneHost = new Set(sections.map(({ prefix }) => prefix.split('/')[0])).size === 1;
  const tree: Tree = {
    ticks,
    nameOf: ({ prefix }) => readable(isOneHost ? prefix.slice(prefix.indexOf('/')) : prefix),
    onChange: (setting) => draft.set('sections', setting),
  };
  const singles = sections.filter(({ pages }) => pages === 1);
  const isGrouped = singles.length > FEW_SINGLES;
  return (
    <div>
      <Group justify="space-between" align="flex-end" wrap="nowrap">
        <Input.Wrapper
          label="Sections"
          description="From the site’s own sitemap. The page you started from always comes."
          labelElement="div"
        />
        <Group gap={0} wrap="nowrap" flex="none">
          <Button variant="subtle" size="compact-sm" onClick={() => tree.onChange([])}>
            All
          </Button>
          <Button variant="subtle" size="compact-sm" onClick={() => tree.onChange(NO_SECTIONS)}>
            None
          </Button>
        </Group>
      </Group>
      <ul className="sections" aria-label="Sections">
        <Rows tree={tree} sections={isGrouped ? sections.filter(({ pages }) => pages > 1) : sections} />
        {isGrouped && <Row tree={tree} label="Single pages" sections={singles} inside={singles} />}
        <li className="section-row">
          <Checkbox
            label="Everything else"
            checked={ticks.restIsTicked}
            onChange={() => tree.onChange(ticks.withRest(!ticks.restIsTicked))}
          />
          <span className="note">Pages not listed here</span>
        </li>
      </ul>
    </div>
  );
}

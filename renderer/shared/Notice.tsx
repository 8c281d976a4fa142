import { Group, Text } from '@mantine/core';
import { IconAlertCircle, IconAlertTriangle, IconBulb, IconCircleCheck, IconInfoCircle } from '@tabler/icons-react';
import type { ReactNode } from 'react';

/** Each tone has its own shape, so that none is told by colour alone. */
export const TONE_ICONS = {
  good: IconCircleCheck,
  idea: IconBulb,
  plain: IconInfoCircle,
  warn: IconAlertTriangle,
  bad: IconAlertCircle,
};

export type Tone = keyof typeof TONE_ICONS;

interface Props {
  tone: Tone;
  title: ReactNode;
  children?: ReactNode;
  actions?: ReactNode;
}

export function Notice({ tone, title, children, actions }: Props) {
  const Icon = TONE_ICONS[tone];
  return (
    <div className="notice" data-tone={tone} role={tone === 'bad' ? 'alert' : undefined}>
      <Icon size={20} aria-hidden />
      <div className="notice-text">
        <Text size="sm" fw={600}>
          {title}
        </Text>
        {children && (
          <Text size="sm" component="div" className="soft">
            {children}
          </Text>
        )}
      </div>
      {actions && (
        <Group gap="xs" wrap="nowrap" className="notice-actions">
          {actions}
        </Group>
      )}
    </div>
  );
}

export const ErrorNotice = ({ error }: { error: Error | null | undefined }) =>
  error ? <Notice tone="bad" title={error.message} /> : null;

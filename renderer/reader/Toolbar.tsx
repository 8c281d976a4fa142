import { ActionIcon, Button, Group, TextInput, Tooltip } from '@mantine/core';
import {
  type Icon,
  IconArrowLeft,
  IconArrowRight,
  IconExternalLink,
  IconHome,
  IconSend,
  IconWorld,
  IconX,
} from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import { startCandidates } from '../../app/addresses.ts';
import { api } from '../connection/index.ts';
import { attempt } from '../shared/attempt.ts';

interface Props {
  /** The original address of what is shown. */
  url: string;
  canGoBack: boolean;
  canGoForward: boolean;
  /** The search field. */
  children: ReactNode;
  onStep(by: number): void;
  onHome(): void;
  onAddress(url: string): void;
  /** Left out while the copy cannot be exported. */
  onSend?(): void;
  onClose(): void;
}

/** Never `disabled`, which would drop the focus when the end of the history is reached by keyboard. */
function Tool({ label, icon: Shape, off, onClick }: { label: string; icon: Icon; off?: boolean; onClick(): void }) {
  return (
    <Tooltip withinPortal={false} label={label}>
      <ActionIcon
        className="reader-tool"
        variant="subtle"
        color="gray"
        size={32}
        aria-label={label}
        aria-disabled={off}
        onClick={off ? undefined : onClick}
      >
        <Shape size={18} aria-hidden />
      </ActionIcon>
    </Tooltip>
  );
}

/** Shows the original address, and looks another one up in the copy. */
function AddressField({ url, onAddress }: Pick<Props, 'url' | 'onAddress'>) {
  const [typed, setTyped] = useState<string>();
  const [isWrong, setWrong] = useState(false);
  function reset(): void {
    setTyped(undefined);
    setWrong(false);
  }
  function submit(): void {
    const text = typed ?? url;
    const [address] = startCandidates(text);
    setWrong(!address);
    if (!address) return;
    onAddress(address + (/#.*/.exec(text)?.[0] ?? ''));
    reset();
  }
  return (
    <Tooltip withinPortal={false} label="That is not a web address" opened={isWrong} position="bottom-start">
      <TextInput
        aria-label="Original address"
        size="xs"
        flex={1}
        classNames={{ input: 'reader-field' }}
        variant="filled"
        spellCheck={false}
        leftSection={<IconWorld size={15} aria-hidden />}
        value={typed ?? url}
        error={isWrong}
        onChange={(event) => setTyped(event.currentTarget.value)}
        onFocus={(event) => event.currentTarget.select()}
        onBlur={reset}
        onKeyDown={({ key }) => (key === 'Enter' ? submit() : key === 'Escape' && reset())}
      />
    </Tooltip>
  );
}

export function Toolbar({ url, canGoBack, canGoForward, children, onStep, onHome, onAddress, onSend, onClose }: Props) {
  return (
    <Group className="reader-bar" gap={6} wrap="nowrap">
      <Group gap={0} wrap="nowrap">
        <Tool label="Back" icon={IconArrowLeft} off={!canGoBack} onClick={() => onStep(-1)} />
        <Tool label="Forward" icon={IconArrowRight} off={!canGoForward} onClick={() => onStep(1)} />
        <Tool label="First page" icon={IconHome} onClick={onHome} />
      </Group>
      <AddressField url={url} onAddress={onAddress} />
      <Tool
        label="Open the original"
        icon={IconExternalLink}
        off={!url}
        onClick={() => attempt(() => api.openExternal(url))}
      />
      <Tool label="Send this page" icon={IconSend} off={!onSend} onClick={() => onSend?.()} />
      {children}
      <Button variant="default" size="xs" h={32} leftSection={<IconX size={14} aria-hidden />} onClick={onClose}>
        Close reader
      </Button>
    </Group>
  );
}

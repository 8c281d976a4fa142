import { Button } from '@mantine/core';
import { IconAlertCircle } from '@tabler/icons-react';
import { Component, type ReactNode } from 'react';
import { Placeholder } from '../shared/Placeholder.tsx';

interface Props {
  /** Going to another place tries again. */
  place: string;
  children: ReactNode;
}

export class CrashGuard extends Component<Props, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  override componentDidUpdate(before: Props) {
    if (this.state.error && before.place !== this.props.place) this.setState({ error: undefined });
  }

  override render() {
    if (!this.state.error) return this.props.children;
    return (
      <Placeholder
        icon={IconAlertCircle}
        title="This screen could not be shown"
        action={<Button onClick={() => location.reload()}>Reload</Button>}
      >
        Your copies are not affected, and any that are running go on. ({this.state.error.message})
      </Placeholder>
    );
  }
}

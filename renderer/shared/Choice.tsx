import { Radio } from '@mantine/core';

interface Props {
  value: string;
  label: string;
  about: string;
}

/** A native radio button drawn as a card, so that arrows choose and Enter submits the form. */
export const Choice = ({ value, label, about }: Props) => (
  <Radio value={value} label={label} description={about} classNames={{ root: 'choice', label: 'choice-label' }} />
);

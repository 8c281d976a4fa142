import { Avatar } from '@mantine/core';
import type { Copy } from '../../app/api.ts';

export const SiteIcon = ({ copy, size }: { copy: Copy; size: number }) => (
  <Avatar src={copy.icon} alt="" size={size} radius={size / 4} className="site-icon" aria-hidden>
    {copy.name.match(/[\p{L}\p{N}]/u)?.[0].toUpperCase()}
  </Avatar>
);

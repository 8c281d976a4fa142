import { Group, Text } from '@mantine/core';
import { formatBytes } from '../../app/wording.ts';
import { SPEED_SECONDS, speedOf } from '../state/speed.ts';

const HEIGHT = 100;

export function SpeedChart({ id, bytes }: { id: string; bytes: number }) {
  const rates = speedOf(id);
  const peak = Math.max(...rates, 1);
  const line = rates.map((rate, second) => `${second},${HEIGHT - (0.9 * HEIGHT * rate) / peak}`).join(' ');
  const last = Math.max(rates.length - 1, 1);
  return (
    <div className="speed">
      <Group justify="space-between" align="baseline" className="figures">
        <Text fw={600}>{rates.length > 0 ? `${formatBytes(rates.at(-1) ?? 0)}/s` : 'Measuring…'}</Text>
        <Text size="xs" c="dimmed">
          {formatBytes(bytes)} saved
        </Text>
      </Group>
      <svg
        viewBox={`0 0 ${last} ${HEIGHT}`}
        preserveAspectRatio="none"
        role="img"
        aria-label={`Speed over the last ${SPEED_SECONDS} seconds, at most ${formatBytes(peak)} a second`}
      >
        {rates.length > 1 && <polygon points={`0,${HEIGHT} ${line} ${last},${HEIGHT}`} />}
        <polyline points={line} vectorEffect="non-scaling-stroke" />
      </svg>
    </div>
  );
}

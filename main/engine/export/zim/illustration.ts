import decodeIco from 'decode-ico';
import { PNG } from 'pngjs';
import ownIcon from '../../../../assets/icons/48x48.png?inline';

const SIDE = 48;
const LARGEST_SIDE = 2048;
const SAMPLES = 4;

interface Picture {
  width: number;
  height: number;
  data: Uint8Array | Uint8ClampedArray;
}

function decodePng(bytes: Buffer): Picture | undefined {
  return Math.max(bytes.readUInt32BE(16), bytes.readUInt32BE(20)) > LARGEST_SIDE ? undefined : PNG.sync.read(bytes);
}

function decode(bytes: Buffer): Picture | undefined {
  try {
    if (bytes.toString('latin1', 1, 4) === 'PNG') return decodePng(bytes);
    const [largest] = decodeIco(bytes).sort((a, b) => b.width - a.width);
    return largest?.type === 'png' ? decodePng(Buffer.from(largest.data)) : largest;
  } catch {
    return undefined;
  }
}

/** The PNG of 48 by 48 pixels that Kiwix shows: the site's icon if that is a PNG or an ICO, and Sitefold's otherwise. */
export function illustrationFrom(icon: Buffer | undefined): Buffer {
  const picture = icon && decode(icon);
  if (!picture) return Buffer.from(ownIcon.slice(ownIcon.indexOf(',')), 'base64');
  const { width, height, data } = picture;
  const scaled = new PNG({ width: SIDE, height: SIDE });
  const grid = SIDE * SAMPLES;
  const sums = new Uint32Array(scaled.data.length);
  for (let y = 0; y < grid; y++) {
    for (let x = 0; x < grid; x++) {
      const from = 4 * (Math.floor((y * height) / grid) * width + Math.floor((x * width) / grid));
      const to = 4 * (Math.floor(y / SAMPLES) * SIDE + Math.floor(x / SAMPLES));
      for (let channel = 0; channel < 4; channel++)
        sums[to + channel] = (sums[to + channel] ?? 0) + (data[from + channel] ?? 0);
    }
  }
  scaled.data.set(sums.map((sum) => sum / SAMPLES ** 2));
  return PNG.sync.write(scaled);
}

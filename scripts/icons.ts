// Draws assets/icons/ from assets/logo.svg. Usage: node scripts/icons.ts [path to Chrome]
import { readFileSync } from 'node:fs';
import { chromium } from 'playwright-core';

const logo = `data:image/svg+xml;base64,${readFileSync('assets/logo.svg', 'base64')}`;
const icons = [
  ...[16, 32, 48, 64, 128, 256, 512].map((size) => ({ name: `${size}x${size}`, size, margin: 0 })),
  // macOS expects the tile to fill four fifths of the picture.
  { name: 'mac', size: 1024, margin: 72 },
];

const browser = await chromium.launch(process.argv[2] ? { executablePath: process.argv[2] } : { channel: 'chrome' });
const page = await browser.newPage();
for (const { name, size, margin } of icons) {
  await page.setViewportSize({ width: size, height: size });
  await page.setContent(`<body style="margin:${margin}px"><img src="${logo}" style="display:block;width:100%">`);
  await page.screenshot({ path: `assets/icons/${name}.png`, omitBackground: true });
}
await browser.close();

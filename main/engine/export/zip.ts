import { Output } from './output.ts';
import { writeSite } from './site.ts';
import type { Exported, ExportedCopy } from './source.ts';
import { ZipWriter } from './zip-writer.ts';

export async function writeZip(source: ExportedCopy, draft: string): Promise<Exported> {
  let files = 0;
  const bytes = await Output.to(draft, async (output) => {
    const zip = new ZipWriter(output);
    await writeSite(source, zip);
    files = await zip.finish();
  });
  return { files, bytes };
}

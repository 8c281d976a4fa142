import { Refusal } from '../../app/errors.ts';
import type { Action } from '../../app/progress.ts';
import { urlsIn } from '../service/input-files.ts';
import { startingAt } from '../service/operations/plans.ts';
import { describeArchive } from '../service/operations/queries.ts';
import type { Change } from '../service/setup.ts';
import { plans, runAndSumUp } from './run-job.ts';
import type { ExtraOptions } from './setting-options.ts';

export type CopyOptions = ExtraOptions & { out: string; urlList?: string };
type ResumeOptions = ExtraOptions & { retry?: boolean; offline?: boolean };
type UpdateOptions = ExtraOptions & { force?: boolean };

export async function copy(urls: string[], change: Change, { out, urlList, name, json }: CopyOptions): Promise<void> {
  const startUrls = urlList === undefined ? urls : [...urls, ...(await urlsIn(urlList))];
  if (startUrls.length === 0) {
    const fault = urlList ? `--url-list: ${urlList} holds no address` : 'Give an address to copy, or --url-list.';
    throw new Refusal('bad-input', fault);
  }
  await runAndSumUp(await plans.copy(out, startingAt(startUrls, change), name), json);
}

export async function importArchive(path: string, change: Change, { out, name, json }: CopyOptions): Promise<void> {
  await runAndSumUp(await plans.import(out, await describeArchive(path), change, name), json);
}

export async function resume(dir: string, change: Change, { retry, offline, name, json }: ResumeOptions) {
  const actions: Action[] = retry ? [{ kind: 'retry-all' }] : [];
  await runAndSumUp(await plans.job(dir, { kind: offline ? 'apply' : 'copy' }, { change, actions, name }), json);
}

export async function update(dir: string, change: Change, { force, name, json }: UpdateOptions): Promise<void> {
  await runAndSumUp(await plans.job(dir, { kind: 'update', force }, { change, name }), json);
}

export async function demo({ out, json }: Partial<CopyOptions>): Promise<void> {
  const dir = out ?? (await import('../service/folders.ts')).freeFolder(process.cwd(), 'sitefold-demo');
  await runAndSumUp(await plans.demo(dir), json);
}

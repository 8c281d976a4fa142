import { Refusal } from '../../app/errors.ts';

const FILE_FAULTS: Record<string, string> = {
  EACCES: 'permission was denied',
  EPERM: 'permission was denied, or another program has it open',
  EBUSY: 'another program has it open',
  EROFS: 'the disk is read-only',
  ENOSPC: 'the disk is full',
  EDQUOT: 'your disk quota is used up',
  ENOENT: 'there is no such file or folder',
  EEXIST: 'it already exists',
  EISDIR: 'it is a folder',
  ENOTDIR: 'part of the path is a file',
  ENAMETOOLONG: 'the name is too long',
};

const fileFault = (error: unknown): string | undefined =>
  FILE_FAULTS[(error as NodeJS.ErrnoException | undefined)?.code ?? ''];

/** The error as something the user can act on. Anything else is a bug. */
export function asRefusal(error: unknown): Refusal | undefined {
  if (error instanceof Refusal) return error;
  const fault = fileFault(error);
  if (!fault) return undefined;
  return new Refusal('cannot-write', `Cannot use ${(error as NodeJS.ErrnoException).path ?? 'a file'}: ${fault}.`);
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Names an input in whatever goes wrong with reading it. */
export function naming<T>(name: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    const fault = fileFault(error);
    if (!fault && !(error instanceof Refusal)) throw error;
    const { path = 'the file' } = error as NodeJS.ErrnoException;
    throw new Refusal('bad-input', `${name}: ${fault ? `cannot read ${path}: ${fault}` : messageOf(error)}`);
  }
}

import { useState } from 'react';
import { environmentQuery, queries } from '../state/queries.ts';
import { DialogForm, openDialog } from './dialogs.tsx';
import { choosePath, PathField, type PathKind } from './PathField.tsx';

interface Request {
  kind: PathKind;
  title: string;
  label: string;
  about: string;
  verb: string;
  suggested: string;
  use(path: string): Promise<void>;
}

function TypedPath({ kind, label, about, verb, suggested, use }: Request) {
  const [path, setPath] = useState(suggested);
  return (
    <DialogForm verb={verb} ready={path.trim() !== ''} submit={() => use(path.trim())}>
      <PathField kind={kind} label={label} description={about} value={path} onChange={setPath} data-autofocus />
    </DialogForm>
  );
}

/** Gets a path from the system's dialog, or has it typed where there is none. */
export async function askForPath(request: Request): Promise<void> {
  const { hasDialogs } = await queries.ensureQueryData(environmentQuery);
  if (!hasDialogs) return openDialog(request.title, <TypedPath {...request} />);
  const path = await choosePath(request.kind, request.suggested);
  if (path) await request.use(path);
}

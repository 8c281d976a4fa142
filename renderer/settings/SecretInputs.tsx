import { FileInput, Textarea } from '@mantine/core';
import { IconFileText } from '@tabler/icons-react';
import type { SecretsInput } from '../../app/api.ts';
import { attempt } from '../shared/attempt.ts';
import { linesOf } from '../shared/format.ts';

export interface TypedSecrets {
  headers?: string;
  cookies?: { file: File; text: string };
  signIn?: { ticket: string; host: string };
}

const LARGEST_COOKIE_FILE = 8 * 1024 ** 2;

export const secretsInput = ({ headers, cookies, signIn }: TypedSecrets): SecretsInput => ({
  ...(headers?.trim() && { headers: linesOf(headers) }),
  ...(cookies && { cookiesFile: cookies.text }),
  ...(signIn && { signIn: signIn.ticket }),
});

/** Unlike `File.text`, a FileReader honours a UTF-16 byte order mark. */
function textOf(file: File): Promise<string> {
  if (file.size > LARGEST_COOKIE_FILE) throw new Error(`${file.name} is too large to be a cookie file.`);
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsText(file);
  });
}

interface Props {
  secrets: TypedSecrets;
  onChange(secrets: TypedSecrets): void;
}

export function SecretInputs({ secrets, onChange }: Props) {
  async function pick(file: File | null) {
    onChange({ ...secrets, cookies: file ? { file, text: await textOf(file) } : undefined });
  }
  return (
    <>
      <FileInput
        label="Cookie file"
        description="A cookies.txt saved from your browser. Only this site's cookies are used, and they are kept outside the copy."
        placeholder="Choose a file"
        leftSection={<IconFileText size={16} />}
        clearable
        clearButtonProps={{ 'aria-label': 'Remove the cookie file' }}
        value={secrets.cookies?.file ?? null}
        onChange={(file) => attempt(() => pick(file))}
      />
      <Textarea
        label="Extra headers"
        description="Sent only to the site you are copying, and kept outside the copy."
        placeholder="One per line, as Name: value"
        autosize
        spellCheck={false}
        autoComplete="off"
        value={secrets.headers ?? ''}
        onChange={(event) => onChange({ ...secrets, headers: event.currentTarget.value })}
      />
    </>
  );
}

const PARAMETER = /(;[\w.-]+)=([^;/]*)/g;
const OPAQUE_SEGMENT = /^(?=.*\d)[\w()-]+$/;

/** What a path may carry a session id in: each `;name=value` as `;name`, and each folder as `/1`, `/2` and so on. */
export function pathFields(path: string): { key: string; value: string }[] {
  const folders = path.split('/').slice(1, -1);
  return [
    ...[...path.matchAll(PARAMETER)].map(([, key = '', value = '']) => ({ key, value })),
    ...folders.map((value, at) => ({ key: `/${at + 1}`, value })).filter(({ value }) => OPAQUE_SEGMENT.test(value)),
  ];
}

/** The path without that field, unless its value is shorter than `shortest`. A folder keeps its place, as `-`. */
export function withoutPathField(path: string, key: string, shortest: number): string {
  if (key.startsWith(';')) {
    return path.replace(PARAMETER, (field, name: string, value: string) =>
      name === key && value.length >= shortest ? '' : field,
    );
  }
  const segments = path.split('/');
  const at = /^\/\d+$/.test(key) ? Number(key.slice(1)) : segments.length;
  const folder = at < segments.length - 1 ? (segments[at] as string) : '';
  return folder.length >= shortest && OPAQUE_SEGMENT.test(folder) ? segments.with(at, '-').join('/') : path;
}

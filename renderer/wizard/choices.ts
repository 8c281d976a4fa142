const application = (...subtypes: string[]): string[] => subtypes.map((subtype) => `application/${subtype}`);

const KINDS = {
  Videos: ['video/*'],
  Audio: ['audio/*'],
  'PDF and Office files': application('pdf', 'msword', 'vnd.ms-excel', 'vnd.ms-powerpoint', 'vnd.*document.*'),
  Archives: application('zip', 'gzip', 'x-tar', 'x-bzip2', 'x-xz', '*-compressed', 'vnd.rar'),
};

/** Kinds of file to leave out, each as filters on the detected type. */
export const FILE_KINDS = Object.entries(KINDS).map(([label, types]) => ({
  label,
  filters: types.map((type) => `-mime:${type}`),
}));

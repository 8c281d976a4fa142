import { ARCHIVE_KINDS, absentSentence, type ImportSummary } from '../../app/imports.ts';
import { Notice } from '../shared/Notice.tsx';

export const ImportResult = ({ kind, absent, unmatched }: ImportSummary) => (
  <Notice tone="plain" title={`Imported from your ${ARCHIVE_KINDS[kind]}`}>
    {absent > 0 ? absentSentence(absent) : 'Update it to see what has changed on the site since.'}
    {unmatched.length > 0 && ` These options have no equal in Sitefold: ${unmatched.join(' ')}`}
  </Notice>
);

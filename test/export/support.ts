import { spawnSync } from 'node:child_process';

/** Windows has no `unzip`, the independent reader that these tests use. */
export const hasUnzip = spawnSync('unzip', ['-v']).status === 0;

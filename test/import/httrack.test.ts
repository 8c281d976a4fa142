import { rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { optionsIn } from '../../main/engine/import/httrack-options.ts';
import { terminal } from '../support/cli.ts';
import { filesOf } from '../support/copy.ts';
import { links, page, png, redirect, tempDir } from '../support/site.ts';
import { httrackProject, imported, saved } from './support.ts';

test("HTTrack's options become settings, and those with no equal are listed", () => {
  const windows = String.raw`-qwr3C2%Ps0u1%s%uN0%I0p3DaK0H0%kf2A25000%f#f -F "Mozilla/4.5 (compatible; HTTrack 3.0x; Windows 98)" -%F "<!-- Mirrored from %s -->" -%l "de, *" example.com/docs/ https://example.org -O1 "C:\My Web Sites\Old" +*.png -ad.example.net/* -mime:video/*`;
  expect(optionsIn(windows)).toEqual({
    settings: {
      startUrls: ['http://example.com/docs/', 'https://example.org'],
      filters: ['+*.png', '-ad.example.net/*', '-mime:video/*'],
      depth: 2,
      obeyRobots: false,
      maxRate: 25000,
    },
    unmatched: ['-%F <!-- Mirrored from %s -->', '-%l de, *'],
  });
  expect(
    optionsIn(
      'a.test -%g sid -%g "a.test/*=v" -Bc4 -N "%h/%n.%t" -N1 -E60 -%X "Key: secret" -%g a=b=c -F "My \\"own\\""',
    ),
  ).toEqual({
    settings: {
      startUrls: ['http://a.test'],
      stripQuery: ['sid', 'a.test/*=v'],
      scope: 'site',
      connections: 4,
      userAgent: 'My "own"',
    },
    unmatched: ['-N %h/%n.%t', '-N1', '-E60', '-%X', '-%g a=b=c'],
  });
});

test('a project gives its pages as the site sent them, and its files from the mirror', async () => {
  const pictures = ['a', 'old', 'lost', 'private'].map((name) => `<img src="/${name}.png">`).join('');
  const secret = saved('secret.png', png('secret').body, tempDir());
  const dir = httrackProject('old.test/ -%g sid -e', {
    'http://old.test/': page('Start', links('/item?sid=2', '/moved') + pictures),
    'http://old.test/item?sid=1': page('Item'),
    'http://old.test/moved': redirect('http://old.test/item?sid=1'),
    'http://old.test/a.png': png('a'),
    'http://old.test/old.png': { ...png('old'), save: 'C:/My Web Sites/Old/old.test/old.png' },
    'http://old.test/lost.png': png('lost'),
    'http://old.test/private.png': { ...png(), save: `../${basename(join(secret, '..'))}/secret.png` },
  });
  rmSync(join(dir, 'old.test/lost.png'));
  const before = filesOf(dir);
  const { files, outcome, gaps } = await imported(dir);
  expect(Object.keys(files)).toEqual(['/a.png', '/index.html', '/item/index.html', '/old.png']);
  expect(files['/index.html'].match(/href="item\/index.html"/g)).toHaveLength(2);
  expect(gaps).toMatchObject([{ reason: 'archive-damaged', count: 2 }]);
  expect(outcome.imported).toEqual({ kind: 'httrack', unmatched: ['-e'], absent: 0 });
  expect(filesOf(dir)).toEqual(before);
});

test('the terminal imports a project, and refuses to write into it', async () => {
  const dir = httrackProject('old.test/ -E60', { 'http://old.test/': page('Start', links('/more')) });
  const { run, settings } = terminal();
  const { stdout, status } = await run('import', dir, '--out', 'copy', '--filter=-*.zip');
  expect([status, stdout]).toEqual([
    0,
    expect.stringMatching(/Ready.*1 address that the archive does not hold.*no equal here: -E60/s),
  ]);
  expect(settings('copy').filters).toEqual(['-*.zip']);
  expect((await run('import', dir, '--out', 'copy')).stderr).toContain('already holds a copy');
  expect((await run('import', dir, '--out', join(dir, 'new'))).status).toBe(2);
});

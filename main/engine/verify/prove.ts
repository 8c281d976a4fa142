import { join } from 'node:path';
import pLimit from 'p-limit';
import { Refusal } from '../../../app/errors.ts';
import type { Settings } from '../../../app/project.ts';
import { keyMaker } from '../../../app/rules/url-key.ts';
import { userAgentOf } from '../fetch/client.ts';
import { NO_SECRETS } from '../fetch/secrets.ts';
import { INSTALL_A_BROWSER, type OpenBrowser } from '../render/devtools.ts';
import { type Answerer, createRenderer, DEFAULT_TABS } from '../render/renderer.ts';
import { storedAnswer } from '../render/stored-answers.ts';
import type { Difference } from '../replay/differences.ts';
import { Proof } from '../replay/proof.ts';
import { sampleOf } from '../replay/samples.ts';
import { type AddressRow, answeredAt } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import { sizeOnDisk } from './saved-file.ts';

/** The proof with no network at all: each page of a sample is compared with what the site sent when it was copied. */
export async function proveCopy(dir: string, store: Store, settings: Settings, openBrowser: OpenBrowser) {
  const keys = keyMaker(settings);
  // The store of a folder that came from someone else may name any path.
  const copy = { store, locate: (path: string) => (sizeOnDisk(dir, path) === undefined ? '' : join(dir, path)) };
  const answer: Answerer = async ({ url }) => {
    const row = store.addresses.leader(keys.keyOf(url));
    return row && storedAnswer(copy, row);
  };
  const renderer = createRenderer({ openBrowser, userAgent: userAgentOf(settings, NO_SECRETS) });
  const proof = new Proof({
    dir,
    renderer,
    openLive: (row, wishes) =>
      renderer.render(
        answeredAt(row),
        async (question) => (question.main ? storedAnswer(copy, row) : answer(question)),
        undefined,
        wishes,
      ),
  });
  const pages = store.scripts.pages({ plainOnesToo: true }).filter(({ use }) => use === 'page');
  const sample = new Set([...sampleOf(pages), ...pages.filter(({ fault }) => fault !== null)]);
  const faults: { row: AddressRow; difference: Difference }[] = [];
  let opened = 0;
  try {
    await pLimit(DEFAULT_TABS).map(sample, async ({ id, verdict }) => {
      const row = store.addresses.byId(id) as AddressRow;
      const finding = await proof.check(row, verdict === 'frozen');
      if (finding === 'no-browser') throw new Refusal('no-browser', `The proof needs a browser. ${INSTALL_A_BROWSER}`);
      if (finding) opened++;
      if (!finding?.difference) return;
      faults.push({ row, difference: finding.difference });
      await proof.photograph(row);
    });
  } finally {
    await renderer.close();
  }
  return { opened, faults: faults.sort((a, b) => a.row.id - b.row.id) };
}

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
import type { FailedPage } from '../store/ledger/gaps.ts';
import { type AddressRow, answeredAt } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import { sizeOnDisk } from '../verify/saved-file.ts';
import type { Prover } from '../verify/verify.ts';
import { Proof } from './proof.ts';
import { sampleOf } from './samples.ts';

/** The proof with no network at all: each page of a sample is compared with what the site sent when it was copied. */
export const proverWith =
  (openBrowser: OpenBrowser): Prover =>
  (dir, store, settings) =>
    proveCopy(dir, store, settings, openBrowser);

async function proveCopy(dir: string, store: Store, settings: Settings, openBrowser: OpenBrowser): ReturnType<Prover> {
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
  const failed: FailedPage[] = [];
  let opened = 0;
  try {
    await pLimit(DEFAULT_TABS).map(sample, async ({ id, verdict }) => {
      const row = store.addresses.byId(id) as AddressRow;
      const finding = await proof.check(row, verdict === 'frozen');
      if (finding === 'no-browser') throw new Refusal('no-browser', `The proof needs a browser. ${INSTALL_A_BROWSER}`);
      if (finding) opened++;
      if (!finding?.difference) return;
      failed.push({ id, url: row.url, lacks: finding.difference.lacks });
      await proof.photograph(row);
    });
  } finally {
    await renderer.close();
  }
  return { opened, failed: failed.sort((a, b) => a.id - b.id) };
}

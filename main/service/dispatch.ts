import { z } from 'zod';
import type { Api } from '../../app/api.ts';
import { EXPORT_FORMATS, LEDGER_TABS } from '../../app/ledger.ts';
import { ruleEditSchema } from '../../app/rule-edits.ts';
import { INTERVALS } from '../../app/schedule.ts';
import type { CallResult } from '../../app/transport.ts';
import { preferencesSchema } from './library.ts';
import { asRefusal, messageOf } from './refusals.ts';

const LONGEST_LEDGER_PAGE = 5000;

const text = z.string();
const id = z.uuid();
const rowId = z.int().positive();
const flag = z.boolean();
/** The service checks each setting itself, so that a fault is named as the window labels it. */
const settings = z.record(text, z.unknown());
const secrets = z
  .strictObject({ cookiesFile: text, headers: z.array(text), signIn: text })
  .partial()
  .optional();
const tab = z.enum(LEDGER_TABS);

const ledgerQuery = z.object({
  tab,
  search: text.optional(),
  sort: z.object({ by: text, descending: flag }).optional(),
  brokenOnSite: flag.optional(),
  offset: z.int().min(0),
  limit: z.int().min(0).max(LONGEST_LEDGER_PAGE),
});

const action = z.discriminatedUnion('kind', [
  z.object({ kind: z.enum(['keep-anyway', 'skip', 'include', 'follow', 'retry']), ids: z.array(rowId) }),
  z.object({ kind: z.literal('retry-all') }),
  z.object({ kind: z.literal('fetch'), url: text }),
  z.object({ kind: z.literal('dismiss'), card: text }),
]);

const PARAMETERS: Record<keyof Api, z.ZodType[]> = {
  environment: [],
  setPreferences: [preferencesSchema.extend({ libraryFolder: text }).partial()],
  chooseFolder: [text.optional()],
  chooseFile: [],
  chooseSavePath: [text],
  openExternal: [text],
  listCopies: [],
  openFolder: [text],
  removeCopy: [id, flag, flag.optional()],
  showInFolder: [id],
  checkAddress: [settings, secrets],
  outlineSite: [settings, secrets],
  planFolder: [text, text.optional()],
  createCopy: [text, text, settings, secrets],
  findArchive: [text],
  importArchive: [text, text.trim(), text],
  createDemo: [],
  signIn: [text, z.union([id, settings]).optional()],
  finishSignIn: [text, id.optional()],
  cancelSignIn: [text],
  forgetSignIn: [id],
  getSettings: [id],
  configure: [id, settings, secrets],
  editRules: [id, ruleEditSchema],
  rename: [id, text.trim()],
  schedule: [id, z.enum(INTERVALS).optional()],
  markLookedAt: [id],
  pause: [id],
  resume: [id],
  stop: [id],
  update: [id, flag.optional()],
  undo: [id],
  redo: [id],
  prune: [id],
  accept: [id, z.array(text).optional()],
  restore: [id, z.union([z.strictObject({ run: rowId }), z.strictObject({ version: rowId })])],
  forget: [id, rowId],
  forgettable: [id, rowId],
  history: [id],
  versions: [id, text],
  act: [id, action],
  keep: [id, text],
  verify: [id],
  repair: [id],
  ledger: [id, ledgerQuery],
  saveCsv: [id, tab, text],
  sitemaps: [id],
  decisions: [id],
  queryKeys: [id],
  previewRules: [id, settings],
  trace: [id, text, settings.optional()],
  diff: [id, rowId],
  screenshots: [id, rowId],
  readerUrl: [id, text.optional()],
  search: [id, text, z.int().positive().optional()],
  exportCopy: [id, z.enum(EXPORT_FORMATS), text, text.optional()],
  cancelExport: [id],
};

const isMethod = (name: unknown): name is keyof Api => typeof name === 'string' && Object.hasOwn(PARAMETERS, name);
const badCall = (message: string): CallResult => ({ error: { code: 'bad-input', message } });

/** The one gate between a window and the service, whichever way the call came. It never throws. */
export async function callApi(api: Api, method: unknown, args: unknown): Promise<CallResult> {
  if (!isMethod(method)) return badCall('Sitefold has no such request.');
  if (!Array.isArray(args)) return badCall(`${method} needs a list of arguments.`);
  // JSON turns a skipped argument into null.
  const parsed = PARAMETERS[method].map((schema, at) => schema.safeParse(args[at] ?? undefined));
  const at = parsed.findIndex(({ success }) => !success);
  const issue = parsed[at]?.error?.issues[0];
  if (issue) return badCall(`${[`${method}, argument ${at + 1}`, ...issue.path].join(', ')}: ${issue.message}`);
  try {
    const values = parsed.map(({ data }) => data);
    return { value: await Reflect.apply(api[method], api, values) };
  } catch (error) {
    const refusal = asRefusal(error);
    if (!refusal) console.error(error);
    return { error: { code: refusal?.code ?? 'bug', message: messageOf(refusal ?? error) } };
  }
}

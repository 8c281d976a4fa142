import { resolve } from 'node:path';
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { EXPORT_FORMATS } from '../../app/ledger.ts';
import { version } from '../../package.json';
import { asRefusal, messageOf } from '../service/refusals.ts';
import type { Change } from '../service/setup.ts';
import * as copying from './copying.ts';
import { addSettingOptions, changeFrom } from './setting-options.ts';
import { EXIT, harmless, printJson, styled, tell, tolerateClosedPipes } from './terminal.ts';

const EXAMPLES = `
Examples:
  sitefold copy example.com/docs/ --out docs
  sitefold copy forum.example --out forum --scope site --strip-query sid
  sitefold update docs

Run "sitefold help copy" for every option.
Exit status: 0 finished, 1 a failed copy or update, gaps found by verify, or an error,
2 bad usage, 130 interrupted.`;

const FOLDER = "The copy's folder.";

function toPath(text: string): string {
  if (text.trim() === '') throw new InvalidArgumentError('It must not be empty.');
  return resolve(text);
}

const wholeNumber = (least: number, most: number) => (text: string) => {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
};

const portOption = () =>
  new Option('--port <n>', 'Listen here, not on any free port.').argParser(wholeNumber(0, 65535));

const revise = () => import('./revise.ts');
const history = () => import('./history.ts');
const inspect = () => import('./inspect.ts');
const serveAndExport = () => import('./serve-and-export.ts');

const WITHOUT_RESULT = ['logout', 'serve', 'ui'];

function command(program: Command, name: string, description: string): Command {
  const added = program.command(name).description(description);
  return WITHOUT_RESULT.includes(name) ? added : added.option('--json', 'Print the result as JSON.');
}

/** A command on a copy's folder. */
const onCopy = (program: Command, name: string, description: string): Command =>
  command(program, name, description).argument('<dir>', FOLDER, toPath);

/** Gives a command every setting as an option, and its action what they change. */
function withSettings<First, Options>(
  command: Command,
  action: (first: First, change: Change, options: Options) => Promise<void>,
): void {
  const settings = addSettingOptions(command);
  command.action((first, options) => action(first, changeFrom(settings, options), options));
}

function addCopyingCommands(program: Command): void {
  program.commandsGroup('Making a copy:');
  const copy = command(program, 'copy', 'Copy a website into a folder.')
    .argument('[url...]', 'Where to start. "https://" may be left out.')
    .requiredOption('-o, --out <dir>', 'A new or empty folder, or an earlier copy of the same addresses.', toPath)
    .option('--url-list <file>', 'Also start from each address in this file, one a line.');
  withSettings(copy, copying.copy);

  const imported = command(program, 'import', 'Make a copy from an HTTrack project, a WARC or a WACZ, with no network.')
    .argument('<path>', "The project's folder, the file, or a folder of such files.", toPath)
    .requiredOption('-o, --out <dir>', 'A new or empty folder.', toPath);
  withSettings(imported, copying.importArchive);

  const resume = onCopy(program, 'resume', 'Continue a copy, and apply changed options to it.')
    .option('--retry', 'Try the failed addresses again.')
    .option('--offline', 'Only apply the options to what is saved, with no network.');
  withSettings(resume, copying.resume);

  const update = onCopy(program, 'update', 'Fetch what has changed. No saved page is lost.');
  withSettings(update.option('--force', 'Hold back no new version, unless you edited the file.'), copying.update);

  const login = command(program, 'login', 'Sign in to a site in a browser window, then copy it.')
    .argument('<url>', 'Where to sign in, and where a new copy starts.')
    .requiredOption('-o, --out <dir>', 'A new or empty folder, or the copy that needs the sign-in.', toPath);
  withSettings<string, copying.CopyOptions>(login, async (...args) => (await import('./login.ts')).login(...args));

  command(program, 'demo', 'Copy the built-in demo site. It needs no network.')
    .option('-o, --out <dir>', 'Where to put it. (default: a new folder here)', toPath)
    .action(copying.demo);

  program.commandsGroup('Changing a copy:');
  const switches = {
    undo: 'Step back over the last update, restore, accept or prune. It can be repeated.',
    redo: 'Take back the last undo.',
    prune: 'Take the files that are no longer on the site out of the folder.',
  };
  for (const kind of ['undo', 'redo', 'prune'] as const) {
    onCopy(program, kind, switches[kind]).action(async (dir, options) =>
      (await history()).switchTo(dir, { kind }, options),
    );
  }
  onCopy(program, 'restore', 'Put the copy, or some pages, back as they were.')
    .argument('[url...]', 'Only these.')
    .requiredOption('--at <run|date>', 'A number from "history", or a date such as 2031-05-17.')
    .action(async (dir, urls, options) => (await history()).restore(dir, urls, options));
  onCopy(program, 'accept', 'Take the new versions that an update held back.')
    .argument('[url...]', 'Only these. A file that you edited is replaced only if it is named.')
    .action(async (dir, urls, options) => (await history()).accept(dir, urls, options));
  onCopy(program, 'forget', 'Delete old versions for good. Nothing else does.')
    .requiredOption('--before <run|date>', 'The copy as it was then stays, with all that came later.')
    .option('--dry-run', 'Only say what would go.')
    .action(async (dir, options) => (await history()).forget(dir, options));
  onCopy(program, 'keep', 'Save a download that was rejected for its type.')
    .argument('<url...>', 'Its address.')
    .action(async (dir, urls, options) => (await revise()).keep(dir, urls, options));
  onCopy(program, 'include', 'Copy an address that was left out. It asks first if that may change the site.')
    .argument('<url...>', 'Its address.')
    .option('--yes', 'Do not ask.')
    .action(async (dir, urls, options) => (await revise()).include(dir, urls, options));
  onCopy(program, 'logout', "Forget the copy's sign-in, cookies, headers and passwords.").action(async (dir) =>
    (await import('./login.ts')).logout(dir),
  );
}

function addReadingCommands(program: Command): void {
  const lists = 'saved, duplicates, mismatches, sitemap, waiting, skipped, problems or changes';
  program.commandsGroup('Looking into a copy:');
  onCopy(program, 'report', 'Show what was saved, merged, rejected, dropped and missed.')
    .addOption(new Option('--csv <kind>', `Print one list as CSV: ${lists}.`).conflicts(['json', 'changes']))
    .option('--changes', 'List what the last update changed.')
    .action(async (dir, options) => (await import('./report.ts')).report(dir, options));
  onCopy(program, 'why', 'Explain what happens to an address, and which rule decides.')
    .argument('<url>', 'The address.')
    .action(async (dir, url, options) => (await inspect()).why(dir, url, options));
  onCopy(program, 'history', "List the copy's runs, or a page's versions.")
    .argument('[url]', "The page's address.")
    .action(async (dir, url, options) => (await history()).history(dir, url, options));
  onCopy(program, 'diff', "Show how a page's text changed, or which pages differ between two runs.")
    .argument('[url]', "The page's address.")
    .option('--from <run|date>', 'Compare from here, and not across the last update.')
    .option('--to <run|date>', 'Compare up to here. (default: now)')
    .action(async (dir, url, options) => (await history()).diff(dir, url, options));
  onCopy(program, 'verify', 'Check every file and link. Exits 1 if the copy has gaps.')
    .option(
      '--prove',
      'Also open a sample of the pages from the folder in a browser, and compare them with the originals.',
    )
    .option('--repair', 'Rebuild or fetch again whatever is missing.')
    .action(async (dir, options) => (await revise()).verify(dir, options));
  command(program, 'search', 'Search the text of the saved pages and PDFs.')
    .usage('<dir> <words...>')
    .argument('<dir>', FOLDER)
    .argument('[words...]', 'What to look for.')
    .option('--library', "Search every copy in the app's library. Give no folder.")
    .option('--limit <n>', 'Show at most this many pages of a copy.', wholeNumber(1, 10_000), 20)
    .action(async (first, words, options, search: Command) => {
      if (options.library) return (await inspect()).searchLibrary([first, ...words].join(' '), options);
      if (words.length === 0 || !first.trim())
        search.error('error: search needs a folder and some words, or --library');
      await (await inspect()).search(resolve(first), words.join(' '), options);
    });

  program.commandsGroup('Reading and handing on:');
  onCopy(program, 'serve', 'Serve the copy to a browser on this computer.')
    .addOption(portOption())
    .action(async (dir, options) => (await serveAndExport()).serve(dir, options));
  onCopy(program, 'export', 'Write the copy as a folder, a ZIP, a ZIM, a book, notes or a web archive.')
    .requiredOption('--to <path>', 'Where to write it. Nothing is overwritten.', toPath)
    .addOption(new Option('--format <format>', "Without it, the path's ending decides.").choices(EXPORT_FORMATS))
    .option('--page <url>', 'The page that the html format holds. (default: the first page)')
    .option('--at <run|date>', 'Write the copy as it was then.')
    .action(async (dir, options) => (await serveAndExport()).exportTo(dir, options));
  command(program, 'ui', 'Open the app in a browser.')
    .addOption(portOption())
    .option('--no-open', 'Only print the address.')
    .action(async (options) => (await serveAndExport()).ui(options));
}

function explain(error: unknown, asJson: boolean): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT.usage;
  const refusal = asRefusal(error);
  const message = refusal?.message ?? `Sitefold failed unexpectedly: ${messageOf(error)}`;
  const trace = refusal ? [] : ((error as Error).stack?.split('\n').filter((line) => /^\s+at /.test(line)) ?? []);
  tell([[styled('red', 'error: '), message.replaceAll('\n', ' ')], ...trace]);
  if (asJson) printJson({ error: { code: refusal?.code ?? 'bug', message } });
  if (refusal?.code === 'cancelled') return EXIT.interrupted;
  return refusal?.code === 'bad-input' ? EXIT.usage : EXIT.failed;
}

export async function runProgram(args: string[]): Promise<void> {
  tolerateClosedPipes();
  const program = new Command('sitefold')
    .description('Copy a website into a folder that works offline.')
    .version(version, '-V, --version', 'Print the version.')
    .helpOption('-h, --help', 'Show this help.')
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(text.split('\n').map(harmless).join('\n')) })
    .configureHelp({
      subcommandTerm: (command) => `${command.name()} ${command.usage().replace('[options]', '').trim()}`,
    })
    .addHelpText('after', EXAMPLES);
  addCopyingCommands(program);
  addReadingCommands(program);
  program.commandsGroup('Help:').helpCommand('help [command]', "Show a command's options.");

  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    process.exitCode = explain(error, args.includes('--json'));
  }
}

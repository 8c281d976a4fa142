import { resolve } from 'node:path';
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { version } from '../../package.json';
import { asRefusal, messageOf } from '../service/refusals.ts';
import { endThread, startThread, type Thread } from '../service/thread.ts';
import * as copying from './copying.ts';
import type { TakeThread } from './run-job.ts';
import { addSettingOptions, changeFrom } from './setting-options.ts';
import { EXIT, harmless, printJson, styled, tell, tolerateClosedPipes } from './terminal.ts';

const EXAMPLES = `
Examples:
  sitefold copy example.com/docs/ --out docs
  sitefold copy forum.example --out forum --scope site --strip-query sid
  sitefold update docs

Run "sitefold help copy" for every option.
Exit status: 0 finished, 1 nothing copied or a fatal error, 2 bad usage, 130 interrupted.`;

const FOLDER = "The copy's folder.";
const JSON_HELP = 'Print the result as JSON.';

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

type Finish = (status: Promise<number>) => Promise<void>;

const mending = () => import('./mending.ts');

const onCopy = (program: Command, name: string, description: string): Command =>
  program.command(name).description(description).argument('<dir>', FOLDER, toPath);

function addCopyingCommands(program: Command, finish: Finish, takeThread: TakeThread): void {
  program.commandsGroup('Making a copy:');
  const copy = program
    .command('copy')
    .description('Copy a website into a folder.')
    .argument('[url...]', 'Where to start. "https://" may be left out.')
    .requiredOption('-o, --out <dir>', 'A new or empty folder, or an earlier copy of the same addresses.', toPath)
    .option('--url-list <file>', 'Also start from each address in this file, one a line.')
    .option('--json', JSON_HELP)
    .action((urls, options) => finish(copying.copy(urls, changeFrom(copySettings, options), options, takeThread)));
  const copySettings = addSettingOptions(copy);

  const resume = onCopy(program, 'resume', 'Continue a copy, and apply changed options to it.')
    .option('--retry', 'Try the failed addresses again.')
    .option('--offline', 'Only apply the options to what is saved, with no network.')
    .option('--json', JSON_HELP)
    .action((dir, options) => finish(copying.resume(dir, changeFrom(resumeSettings, options), options, takeThread)));
  const resumeSettings = addSettingOptions(resume);

  const update = onCopy(program, 'update', 'Fetch what has changed. No saved page is lost.')
    .option('--force', 'Go on even if many pages have turned into the same one.')
    .option('--json', JSON_HELP)
    .action((dir, options) => finish(copying.update(dir, changeFrom(updateSettings, options), options, takeThread)));
  const updateSettings = addSettingOptions(update);

  const login = program
    .command('login')
    .description('Sign in to a site in a browser window, then copy it.')
    .argument('<url>', 'Where to sign in, and where a new copy starts.')
    .requiredOption('-o, --out <dir>', 'A new or empty folder, or the copy that needs the sign-in.', toPath)
    .option('--json', JSON_HELP)
    .action(async (url, options) => {
      const signingIn = await import('./login.ts');
      await finish(signingIn.login(url, changeFrom(loginSettings, options), options, takeThread));
    });
  const loginSettings = addSettingOptions(login);

  program
    .command('demo')
    .description('Copy the built-in demo site. It needs no network.')
    .option('-o, --out <dir>', 'Where to put it. (default: a new folder here)', toPath)
    .option('--json', JSON_HELP)
    .action((options) => finish(copying.demo(options, takeThread)));

  program.commandsGroup('Changing a copy:');
  onCopy(program, 'undo', 'Put the copy back as it was before the last update.')
    .option('--json', JSON_HELP)
    .action(async (dir, options) => finish((await mending()).tidy(dir, 'undo', options, takeThread)));
  onCopy(program, 'prune', 'Remove the saved pages that are no longer on the site.')
    .option('--json', JSON_HELP)
    .action(async (dir, options) => finish((await mending()).tidy(dir, 'prune', options, takeThread)));
  onCopy(program, 'keep', 'Save a download that was rejected for its type.')
    .argument('<url...>', 'Its address.')
    .option('--json', JSON_HELP)
    .action(async (dir, urls, options) => finish((await mending()).keep(dir, urls, options, takeThread)));
  onCopy(program, 'logout', "Forget the copy's sign-in, cookies, headers and passwords.").action(async (dir) =>
    finish((await import('./login.ts')).logout(dir)),
  );
}

function addReadingCommands(program: Command, finish: Finish, takeThread: TakeThread): void {
  const asking = () => import('./asking.ts');
  const handing = () => import('./handing-on.ts');

  program.commandsGroup('Looking into a copy:');
  onCopy(program, 'report', 'Show what was saved, merged, rejected, dropped and missed.')
    .option('--json', 'Print the whole ledger as JSON.')
    .addOption(
      new Option(
        '--csv <kind>',
        'Print one list as CSV: saved, duplicates, mismatches, sitemap, waiting, skipped, problems or changes.',
      ).conflicts(['json', 'changes']),
    )
    .option('--changes', 'List what the last update changed.')
    .action(async (dir, options) => finish((await import('./report.ts')).report(dir, options)));
  onCopy(program, 'why', 'Explain what happens to an address, and which rule decides.')
    .argument('<url>', 'The address.')
    .option('--json', JSON_HELP)
    .action(async (dir, url, options) => finish((await asking()).why(dir, url, options)));
  onCopy(program, 'diff', "Show how the last update changed a page's text.")
    .argument('<url>', "The page's address.")
    .option('--json', JSON_HELP)
    .action(async (dir, url, options) => finish((await asking()).diff(dir, url, options)));
  onCopy(program, 'verify', 'Check every file and link. Exits 1 if the copy has gaps.')
    .option('--repair', 'Rebuild or fetch again whatever is missing.')
    .option('--json', JSON_HELP)
    .action(async (dir, options) => finish((await mending()).verify(dir, options, takeThread)));
  onCopy(program, 'search', 'Search the text of the saved pages.')
    .argument('<words...>', 'What to look for.')
    .option('--limit <n>', 'Show at most this many pages.', wholeNumber(1, 10_000), 20)
    .option('--json', JSON_HELP)
    .action(async (dir, words, options) => finish((await asking()).search(dir, words.join(' '), options)));

  program.commandsGroup('Reading and handing on:');
  onCopy(program, 'serve', 'Serve the copy to a browser on this computer.')
    .addOption(portOption())
    .action(async (dir, options) => finish((await handing()).serve(dir, options)));
  onCopy(program, 'export', 'Write the copy as a folder, a ZIP or a web archive.')
    .requiredOption('--to <path>', 'Where to write it. Nothing is overwritten.', toPath)
    .addOption(
      new Option('--format <format>', "Without it, the path's ending decides.").choices([
        'folder',
        'zip',
        'warc',
        'wacz',
      ]),
    )
    .option('--json', JSON_HELP)
    .action(async (dir, options) => finish((await handing()).exportTo(dir, options)));
  program
    .command('ui')
    .description('Open the app in a browser.')
    .addOption(portOption())
    .option('--no-open', 'Only print the address.')
    .action(async (options) => finish((await handing()).ui(options)));
}

function explain(error: unknown, asJson: boolean): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.usage;
  const refusal = asRefusal(error);
  const message = refusal?.message ?? `Sitefold failed unexpectedly: ${messageOf(error)}`;
  const trace = refusal ? [] : ((error as Error).stack?.split('\n').filter((line) => /^\s+at /.test(line)) ?? []);
  tell([[styled('red', 'error: '), message.replaceAll('\n', ' ')], ...trace]);
  if (asJson) printJson({ error: { code: refusal?.code ?? 'bug', message } });
  if (refusal?.code === 'cancelled') return EXIT.interrupted;
  return refusal?.code === 'bad-input' ? EXIT.usage : EXIT.failed;
}

/** Returns the exit status. `warmThread` is a run's thread that is already loading. */
export async function runProgram(args: string[], warmThread?: Thread): Promise<number> {
  tolerateClosedPipes();
  let status: number = EXIT.done;
  let spare = warmThread;
  const finish: Finish = async (result) => {
    status = await result;
  };
  const takeThread: TakeThread = () => {
    const thread = spare ?? startThread('run-worker');
    spare = undefined;
    return thread;
  };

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
  addCopyingCommands(program, finish, takeThread);
  addReadingCommands(program, finish, takeThread);
  program.commandsGroup('Help:').helpCommand('help [command]', "Show a command's options.");

  try {
    await program.parseAsync(args, { from: 'user' });
    return status;
  } catch (error) {
    return explain(error, args.includes('--json'));
  } finally {
    if (spare) await endThread(spare);
  }
}

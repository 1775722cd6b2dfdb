#!/usr/bin/env node
import { Command, CommanderError, Option } from 'commander';
import { VERSION } from '../run/version.ts';
import { parseNumber, parsePin, parseShard } from './arguments.ts';
import { reportError } from './messages.ts';

const EXAMPLES = `
Examples:
  trialsim init                     list the bundled scenarios
  trialsim run canakinumab-vs-market.yaml
  trialsim run trial.yaml --replicates 200 --set n=80
  trialsim explore two-arm          write a page with sliders, to mail

Exit status: 0 done, 2 bad input, 1 anything else.`;

const RUN_NOTES = `
Results go to results/NAME-HASH/. Giving the command again carries on where it
stopped, and with more --replicates computes only the new ones.

With --slurm, whatever follows -- goes to sbatch:
  trialsim run trial.yaml --slurm --shards 50 -- --partition=long --time=4:00:00`;

const FIT_NOTES = `
A fit that is stopped keeps its estimates so far, and the same command goes on
from them.`;

const pins = (): Option => new Option('--set <name=value>', 'pin a variable; may be repeated').argParser(parsePin);

function withStudyOptions(command: Command, replicates: string): Command {
  return command
    .option('--json', 'print the result, and nothing else, on standard output')
    .option('--out <dir>', 'the results folder (default: results/NAME-HASH)')
    .option('--force', 'use a folder that holds something else')
    .option('--seed <n>', "in place of the scenario's seed", parseNumber)
    .option('--replicates <n>', replicates, parseNumber)
    .option('--threads <n>', 'never changes the result (default: the CPUs given)', parseNumber)
    .addOption(pins())
    .option('--records', 'also write every record to records.csv');
}

const program = new Command('trialsim')
  .description('Simulates a clinical trial many times, and reports its chance of success.')
  .version(VERSION)
  .addHelpText('after', EXAMPLES)
  .configureOutput({ outputError: (text, write) => write(text.replace(/^error/, 'trialsim')) })
  .exitOverride();

// Each command loads its own code, which keeps --help quick.
withStudyOptions(program.command('run'), "at each design point, in place of the scenario's")
  .summary('simulate a scenario, and write its results and report')
  .description('Simulates the replicates of every design point, analyses each, and writes the results and report.html.')
  .argument('<file>', 'a scenario file, or the name of a bundled one')
  .allowExcessArguments()
  .addOption(new Option('--shard <i/n>', 'compute part i of n, for merge').argParser(parseShard).conflicts('json'))
  .addOption(new Option('--slurm', 'submit the shards and their merge to Slurm').conflicts(['json', 'shard']))
  .option('--shards <n>', 'with --slurm, how many (default: as before, or 10)', parseNumber)
  .option('--throttle <n>', 'with --slurm, the most shards that run at once', parseNumber)
  .addHelpText('after', RUN_NOTES)
  .action(async (file, options, { args }) => (await import('./run.ts')).runCommand(file, args.slice(1), options));

withStudyOptions(program.command('fit'), 'has no effect: a fit is made once')
  .summary('analyse a real trial')
  .description("Applies the scenario's outcomes, endpoints, analyses and comparisons once, to the trial in its data.")
  .argument('<file>', 'a scenario file, a Monolix project, a NONMEM control stream, or the name of a bundled scenario')
  .addHelpText('after', FIT_NOTES)
  .option('--evaluate', "estimate nothing: use a project's stored results, or else the starting values")
  .action(async (file, options) => (await import('./fit.ts')).fitCommand(file, options));

program
  .command('explore')
  .summary('write a web page in which readers rerun the trial')
  .description(
    'Writes one HTML file that holds the scenario and the engine. Its reader moves sliders, and sees the typical ' +
      'curves and the chance of success change. It needs no server, network or installation.',
  )
  .argument('<file>', 'a scenario file, or the name of a bundled one')
  .option('--out <page>', 'the file to write (default: NAME.html)')
  .option('--with-data', "put the patients' rows that the scenario reads into the page")
  .action(async (file, options) => (await import('./explore.ts')).exploreCommand(file, options));

program
  .command('check')
  .summary('validate a scenario or a model')
  .description(
    'Validates a scenario, its model and its data, and says what would run. Lists what a model takes and gives.',
  )
  .argument('<file>', 'a scenario, a model file or lib:NAME')
  .addOption(pins())
  .action(async (file, options) => (await import('./check.ts')).checkCommand(file, options));

program
  .command('init')
  .summary("list or copy the bundled scenarios, or write a project's scenario")
  .description(
    'Lists the bundled scenarios and library models, or copies one, with its files, into the working folder. ' +
      'Given a Monolix project or a NONMEM control stream, writes the scenario that refits it.',
  )
  .argument('[name]', 'a bundled scenario, lib:NAME, a Monolix project or a NONMEM control stream')
  .action(async (name) => (await import('./init.ts')).initCommand(name));

program
  .command('report')
  .summary('write the report of a results folder again')
  .description('Writes report.html again from stored results. An unfinished run is reported as partial.')
  .argument('<dir>', 'a results folder')
  .option('--json', 'print the result, and nothing else, on standard output')
  .action(async (folder, options) => (await import('./stored.ts')).reportCommand(folder, options));

program
  .command('merge')
  .summary('join the shards in a results folder')
  .description('Joins the shards that "run --shard I/N --out DIR" wrote, into the results and the report.')
  .argument('<dir>', 'the folder of the shards')
  .option('--json', 'print the result, and nothing else, on standard output')
  .option('--force', 'join shards from unlike versions of Node or processors')
  .action(async (folder, options) => (await import('./stored.ts')).mergeCommand(folder, options));

// A reader such as `head` may close a pipe early, and a terminal may go away. Neither is a fault of the run.
const NO_READER = ['EPIPE', 'ECONNRESET', 'EIO'];
process.stdout.on(
  'error',
  (error: NodeJS.ErrnoException) => NO_READER.includes(error.code ?? '') || reportError(error),
);
process.stderr.on('error', () => {});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    reportError(error);
  }
}

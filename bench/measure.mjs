import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse, stringify } from 'yaml';

export const beside = (...parts) => join(fileURLToPath(new URL('.', import.meta.url)), ...parts);
export const workload = (name) => beside('workloads', `${name}.yaml`);
export const PROGRAM = beside('..', 'dist', 'trialsim.js');

const scratch = mkdtempSync(join(tmpdir(), 'trialsim-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true }));
export const freshFolder = () => mkdtempSync(join(scratch, 'run-'));

const TELL_PEAK = 'data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))';

/** Times the whole process, start-up and report included. */
export function trialsim(command, file, { threads = 1, replicates } = {}) {
  const out = freshFolder();
  const words = [
    command,
    file,
    '--json',
    '--out',
    out,
    '--threads',
    threads,
    ...(replicates ? ['--replicates', replicates] : []),
  ];
  const started = performance.now();
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    ['--import', TELL_PEAK, PROGRAM, ...words.map(String)],
    {
      encoding: 'utf8',
      maxBuffer: 1 << 30,
    },
  );
  const seconds = (performance.now() - started) / 1000;
  if (status !== 0) {
    throw new Error(`trialsim ${words.join(' ')}: ${stderr}`);
  }
  const megabytes = Number([...stderr.matchAll(/^peak (\d+)/gm)].at(-1)[1]) / 1024;
  return { seconds, megabytes, out, result: JSON.parse(stdout) };
}

/** The numbers on the last line that an R script prints. */
export function fromR(script, ...words) {
  const printed = execFileSync('Rscript', [beside(script), ...words], {
    encoding: 'utf8',
    stdio: 'pipe',
    maxBuffer: 1 << 30,
  });
  return printed.trim().split('\n').at(-1).trim().split(/\s+/).map(Number);
}

/** A copy of a workload that `change` has altered in place. */
export function altered(name, change) {
  const scenario = parse(readFileSync(workload(name), 'utf8'));
  if (!scenario.model.includes('\n')) {
    scenario.model = beside('workloads', scenario.model);
  }
  change(scenario);
  const file = join(freshFolder(), `${name}.yaml`);
  writeFileSync(file, stringify(scenario));
  return file;
}

export const rounded = (value) => Number(value.toPrecision(3)).toLocaleString('en', { maximumSignificantDigits: 3 });

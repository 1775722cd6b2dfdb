// The error of trialsim and of rxode2 on the same subjects at the same tolerances, against a tight reference.
//   node bench/accuracy.mjs [WORKLOAD]...
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse, stringify } from 'yaml';

const SUBJECTS = 200;

/** The individual parameters of each workload, which are recorded so that rxode2 can solve the same subjects. */
const PARAMETERS = new Map([
  ['sim-ode', ['ka', 'V', 'Vm', 'kout']],
  ['sim-stiff', ['V', 'kel', 'Rbase', 'kint']],
  ['sim-red-cells', ['life', 'Gstart']],
]);

const beside = (...parts) => join(fileURLToPath(new URL('.', import.meta.url)), ...parts);
const output = (program, args) => execFileSync(program, args, { encoding: 'utf8', stdio: 'pipe' });

function measure(name, folder) {
  const scenario = parse(readFileSync(beside('workloads', `${name}.yaml`), 'utf8'));
  if (!scenario.model.includes('\n')) {
    scenario.model = beside('workloads', scenario.model);
  }
  for (const parameter of PARAMETERS.get(name)) {
    scenario.outputs[parameter] = { times: 0 };
  }
  scenario.groups.treated.size = SUBJECTS;
  const [file, out] = [join(folder, `${name}.yaml`), join(folder, name)];
  writeFileSync(file, stringify({ ...scenario, replicates: 1 }));
  output(process.execPath, [beside('..', 'dist', 'trialsim.js'), 'run', file, '--records', '--out', out]);
  const printed = output('Rscript', [beside('accuracy.R'), name, join(out, 'records.csv')]);
  return JSON.parse(printed.trim().split('\n').at(-1));
}

const names = process.argv.length > 2 ? process.argv.slice(2) : [...PARAMETERS.keys()];
const unknown = names.find((name) => !PARAMETERS.has(name));
if (unknown) {
  console.error(`'${unknown}' solves no equations; the choices are ${[...PARAMETERS.keys()].join(', ')}`);
  process.exit(2);
}
const folder = mkdtempSync(join(tmpdir(), 'trialsim-accuracy-'));
try {
  console.log('| Workload | trialsim, RMS | rxode2, RMS | trialsim, largest | rxode2, largest |');
  console.log('| --- | --- | --- | --- | --- |');
  for (const name of names) {
    const { trialsim, rxode2 } = measure(name, folder);
    const errors = [trialsim.rms, rxode2.rms, trialsim.largest, rxode2.largest];
    console.log(`| ${name} | ${errors.map((error) => error.toExponential(1)).join(' | ')} |`);
  }
} finally {
  rmSync(folder, { recursive: true });
}

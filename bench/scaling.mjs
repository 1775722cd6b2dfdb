import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { altered, beside, freshFolder, PROGRAM, rounded, trialsim, workload } from './measure.mjs';

/** Ten times the size may take this many times as long and still count as linear. */
const LINEAR = 12;

const tenfold = (name, replicates, grow) => () => {
  const [small, large] = [1, 10].map(
    (times) =>
      trialsim(
        'run',
        altered(name, (scenario) => grow(scenario, times)),
        { replicates },
      ).seconds,
  );
  return {
    detail: `${name}: ${rounded(small)} s, and ${rounded(large)} s at ten times the size`,
    value: large / small,
    most: LINEAR,
  };
};

function moreSubjects({ groups }, times) {
  groups.treated.size *= times;
}

function moreDoses({ treatments }, times) {
  treatments[0].amount /= times;
  treatments[0].times.by /= times;
}

function memory() {
  const [few, many] = [10_000, 100_000].map(
    (replicates) => trialsim('run', workload('refit-lmm'), { replicates, threads: 2 }).megabytes,
  );
  return {
    detail: `refit-lmm: ${rounded(few)} MB at 10,000 replicates, ${rounded(many)} MB at 100,000`,
    value: many / few,
    most: 1.5,
  };
}

function millionReplicates() {
  const { seconds, megabytes } = trialsim('run', beside('..', 'scenarios', 'canakinumab-vs-market.yaml'), {
    replicates: 1_000_000,
    threads: 2,
  });
  return { detail: `canakinumab: MB at the peak, in ${rounded(seconds)} s`, value: megabytes, most: 500 };
}

/** Simulated: ten visits a subject, with a level and a slope of their own. */
function fitRows(count) {
  const folder = freshFolder();
  const noise = (seed) => Math.sin(seed * 12.9898) * 2;
  const rows = Array.from({ length: count }, (_, row) => {
    const [id, time] = [Math.floor(row / 10), row % 10];
    return `${id},${id % 2 ? 'drug' : 'placebo'},${time},${(noise(id * id) + time * noise(id + 0.5) + noise(row * row)).toFixed(4)}`;
  });
  writeFileSync(join(folder, 'rows.csv'), `ID,GROUP,TIME,DV\n${rows.join('\n')}\n`);
  writeFileSync(
    join(folder, 'rows.yaml'),
    'data: {file: rows.csv}\nanalyses:\n  trend:\n    formula: DV ~ group * time + (1 + time | id)\n',
  );
  return trialsim('fit', join(folder, 'rows.yaml'));
}

function millionRows() {
  const [small, large] = [100_000, 1_000_000].map(fitRows);
  return {
    detail: `MB at the peak, in ${rounded(large.seconds)} s; 100,000 rows take ${rounded(small.seconds)} s`,
    value: large.megabytes,
    most: 1000,
  };
}

async function secondsOf(work) {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

/** Every run is journalled, so the cost is the share of a profile that is spent storing blocks and reading them back. */
function journal() {
  const folder = freshFolder();
  const profiling = ['--cpu-prof', `--cpu-prof-dir=${folder}`];
  const words = ['run', workload('refit-lmm'), '--threads', '1', '--out', join(folder, 'out')];
  execFileSync(process.execPath, [...profiling, PROGRAM, ...words], { stdio: 'ignore' });
  // Each thread writes a profile, and that of the thread that computes is by far the largest.
  const texts = readdirSync(folder).flatMap((name) =>
    name.endsWith('.cpuprofile') ? readFileSync(join(folder, name), 'utf8') : [],
  );
  const [{ nodes, samples }] = texts.map((text) => JSON.parse(text)).sort((a, b) => b.nodes.length - a.nodes.length);
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const within = new Set(
    nodes.filter(({ callFrame }) => /^(store|readSeries)\d*$/.test(callFrame.functionName)).map(({ id }) => id),
  );
  if (within.size === 0) {
    throw new Error("the profile has no function of the journal's: have they been renamed?");
  }
  for (const id of within) {
    for (const child of byId.get(id).children ?? []) {
      within.add(child);
    }
  }
  const share = samples.filter((id) => within.has(id)).length / samples.length;
  return { detail: "refit-lmm: % of the run's profile", value: 100 * share, most: 5 };
}

async function twoThreads() {
  const replicates = 1200;
  const [one, two] = [1, 2].map((threads) => trialsim('run', workload('refit-focei'), { threads, replicates }).seconds);
  const words = () => [
    PROGRAM,
    'run',
    workload('refit-focei'),
    '--threads',
    '1',
    '--replicates',
    `${replicates / 2}`,
    '--out',
    freshFolder(),
  ];
  const apart = await secondsOf(() =>
    Promise.all([0, 1].map(() => once(spawn(process.execPath, words(), { stdio: 'ignore' }), 'close'))),
  );
  return {
    detail: `refit-focei: times as fast as one; two separate processes get ${rounded(one / apart)}`,
    value: one / two,
    least: Math.min(1.8, one / apart),
  };
}

/** How time and memory grow. */
export const SCALING = {
  'subjects-ode': tenfold('sim-ode', 40, moreSubjects),
  'doses-ode': tenfold('sim-ode', 40, moreDoses),
  'subjects-linear': tenfold('sim-linear', 100, moreSubjects),
  'doses-linear': tenfold('sim-linear', 100, moreDoses),
  'subjects-focei': tenfold('refit-focei', 100, moreSubjects),
  memory,
  'million-replicates': millionReplicates,
  'million-rows': millionRows,
  journal,
  'two-threads': twoThreads,
};

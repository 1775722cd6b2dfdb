// How often a fit from a poor start reaches the maximum that is found from the true values.
//   node bench/convergence.mjs [FITS] [MODEL...]
// Each simulated trial is fitted once from the truth, and from several starts at which every parameter is its true
// value times a factor between 1/3 and 3, uniform in its logarithm.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { beside, freshFolder } from './measure.mjs';

const [fits = 1000, ...chosen] = process.argv.slice(2);
const MODELS = chosen.length > 0 ? chosen : ['sparse', 'steady-state', 'random-lag', 'turnover'];
const SEED = 1;
const STARTS_PER_TRIAL = 4;
/** In −2 log L. */
const SAME = 0.02;
/** A maximum is local if no search from this many standard errors away gets higher. */
const NEARBY = { distance: 0.2, searches: 4 };

// The commands take one start for all replicates, so the fitter is called directly.
const outfile = join(freshFolder(), 'engine.mjs');
const contents = `
  export { createFitter } from './src/estimate/analysis.ts';
  export { branch, createRandom, streamAt } from './src/numerics/random.ts';
  export { loadScenario } from './src/node/load.ts';
  export { createPlannedTrials } from './src/conduct/planned-trials.ts';
  export { prepareSimulation } from './src/sim/simulator.ts';`;
await build({
  stdin: { contents, resolveDir: beside('..') },
  outfile,
  bundle: true,
  format: 'esm',
  platform: 'node',
  banner: { js: "import { createRequire as from } from 'node:module'; const require = from(import.meta.url);" },
});
const engine = await import(pathToFileURL(outfile));

function isLocalMaximum(found, fitFrom, random) {
  const nudged = ({ name, estimate, standardError }) => ({
    name,
    estimate: estimate + (NEARBY.distance * standardError * random.normal()) / Math.sqrt(found.terms.length),
  });
  return Array.from({ length: NEARBY.searches }, () => fitFrom(found.terms.map(nudged))).every(
    ({ minus2LogLikelihood }) => minus2LogLikelihood > found.minus2LogLikelihood - SAME,
  );
}

function outcomeOf(found, best, isLocal) {
  const excess = found.minus2LogLikelihood - best.minus2LogLikelihood;
  if (found.status === 'failed') {
    return 'failed';
  }
  if (excess < SAME) {
    return excess < -SAME ? 'higher' : 'same';
  }
  if (found.status !== 'converged') {
    return 'marked';
  }
  return isLocal() ? 'local' : 'wrong';
}

async function study(model) {
  const scenario = await engine.loadScenario(beside('convergence', `${model}.yaml`), { command: 'run' });
  const { source, analyses } = await scenario.plan(scenario.points[0]);
  const simulate = engine.createPlannedTrials(
    source.simulation,
    engine.prepareSimulation(source.simulation, SEED),
    SEED,
  );
  const fitter = engine.createFitter(analyses[0]);
  const counts = { same: 0, higher: 0, local: 0, marked: 0, failed: 0, wrong: 0, failedFromTruth: 0 };
  const started = process.cpuUsage();
  for (let replicate = 0; replicate * STARTS_PER_TRIAL < fits; replicate++) {
    const { trial } = simulate(replicate);
    const random = engine.createRandom(engine.branch(engine.streamAt(SEED, 'poor starts'), replicate));
    const fitFrom = (terms) => fitter.fit(trial, { seed: SEED, replicate, restartFrom: terms && { terms } });
    const poorStart = () =>
      analyses[0].estimator.plan.parameters.map(({ name, initial }) => ({
        name,
        estimate: initial * 3 ** (2 * random.uniform() - 1),
      }));
    const best = fitFrom();
    if (best.status === 'failed') {
      counts.failedFromTruth++;
    }
    for (const [at, found] of Array.from({ length: STARTS_PER_TRIAL }, poorStart).map(fitFrom).entries()) {
      const outcome = outcomeOf(found, best, () => isLocalMaximum(found, fitFrom, random));
      counts[outcome]++;
      if (outcome === 'same') {
        continue;
      }
      const excess = (found.minus2LogLikelihood - best.minus2LogLikelihood).toFixed(3);
      console.error(`${model}, trial ${replicate}, start ${at}: ${outcome} by ${excess} ${found.reason ?? ''}`);
    }
    const done = (replicate + 1) * STARTS_PER_TRIAL;
    if (done % 100 === 0 && done < fits) {
      console.error(`${model}, after ${done}: ${JSON.stringify(counts)}`);
    }
  }
  return { ...counts, seconds: Math.round(process.cpuUsage(started).user / 1e6) };
}

for (const model of MODELS) {
  console.log(model, JSON.stringify(await study(model)));
}

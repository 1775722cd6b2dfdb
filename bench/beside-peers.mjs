import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beside, fromR, rounded, trialsim, workload } from './measure.mjs';

const perReplicate =
  (peer, target, script = 'peers.R') =>
  (name) => {
    const { seconds, result } = trialsim('run', workload(name));
    const ours = seconds / result.replicates;
    const [theirs] = fromR(script, name);
    const fits = result.points[0].estimates.map((row) => row.fits / result.replicates);
    const converged = fits.length > 0 ? `; ${rounded(100 * Math.min(...fits))}% converged` : '';
    const detail = `${rounded(1000 * ours)} ms a replicate, ${peer} ${rounded(1000 * theirs)} ms${converged}`;
    return { detail, value: theirs / ours, least: target };
  };

function effectiveDraws(name) {
  const { seconds, out } = trialsim('fit', workload(name));
  const draws = join(
    out,
    readdirSync(out).find((file) => file.startsWith('draws')),
  );
  const [ours, theirs, theirSeconds] = fromR('jags.R', beside('workloads', 'data', 'tempo-like.csv'), draws);
  const detail = `${rounded(ours / seconds)} effective draws a second, JAGS ${rounded(theirs / theirSeconds)}`;
  return { detail, value: ours / seconds / (theirs / theirSeconds), least: 10 };
}

function startUp() {
  const { seconds } = trialsim('run', beside('..', 'scenarios', 'canakinumab-vs-market.yaml'), { threads: 2 });
  const started = performance.now();
  fromR('start-up.R');
  const theirs = (performance.now() - started) / 1000;
  return {
    detail: `${rounded(seconds)} s with the report, R ${rounded(theirs)} s to load and compile`,
    value: theirs / seconds,
    least: 1,
  };
}

/** How many times as fast as the R package that users would pick instead. */
export const BESIDE_PEERS = {
  'sim-ode': perReplicate('rxode2', 7),
  'sim-linear': perReplicate('rxode2', 15),
  'sim-stiff': perReplicate('rxode2', 3, 'peers-ode.R'),
  'sim-red-cells': perReplicate('rxode2', 3, 'peers-ode.R'),
  'refit-lmm': perReplicate('lmerTest', 100),
  'refit-mmrm': perReplicate('mmrm', 50),
  'refit-glmm': perReplicate('lme4', 30),
  'refit-focei': perReplicate('nlmixr2', 50),
  'refit-focei-ode': perReplicate('nlmixr2', 30),
  'refit-saem': perReplicate('nlmixr2', 30),
  'survival-looks': perReplicate('rpact', 1.5),
  'bayes-parkinson': effectiveDraws,
  canakinumab: startUp,
};

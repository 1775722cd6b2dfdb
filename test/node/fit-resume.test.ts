import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test, vi } from 'vitest';
import { library, outputsOf, saved, scratch, startTrialsim, storeFiles, trialsim } from '../run/harness.ts';

const THEOPHYLLINE = {
  model: resolve('scenarios/models/theophylline.txt'),
  data: { file: resolve('scenarios/data/theophylline.csv') },
};
const FOCEI = { method: 'focei', bounds: { V_pop: [10, 100] } };
const BAYES = {
  method: 'bayes',
  chains: 2,
  warmup: 150,
  draws: 200,
  fixed: { start_pop: 10, omega_start: 2, a: 1 },
  priors: { slope: { distribution: 'normal', mean: 0, sd: 10 } },
};
const LINE = `[COVARIATE]
input = {TRT, AGE}
TRT = {type=categorical, categories={0, 1}}
[INDIVIDUAL]
input = {start_pop, omega_start, slope, drug, older, TRT, AGE}
TRT = {type=categorical, categories={0, 1}}
DEFINITION:
start = {distribution=normal, typical=start_pop, covariate=AGE, coefficient=older, sd=omega_start}
rise = {distribution=normal, typical=slope, covariate=TRT, coefficient={0, drug}, no-variability}
[LONGITUDINAL]
input = {start, rise, a}
EQUATION:
f = start + rise*t
DEFINITION:
y = {distribution=normal, prediction=f, errorModel=constant(a)}
`;

/** A scenario that analyses simulated straight lines in two arms. */
async function lines(analyses: object) {
  const out = scratch();
  const values = { start_pop: 10, omega_start: 2, slope: 1, drug: 0.5, older: 0, a: 1 };
  const groups = { control: { covariates: { TRT: 0 } }, treated: { covariates: { TRT: 1 } } };
  const covariates = { AGE: { distribution: 'uniform', min: -1, max: 1 } };
  const trial = {
    model: LINE,
    parameters: { values },
    size: 15,
    covariates,
    groups,
    outputs: { y: { times: [0, 2, 4] } },
  };
  await library.run(trial, { out, records: true, threads: 1 });
  return { model: LINE, data: { file: join(out, 'records.csv') }, analyses };
}

/** Fits, and stops after so many iterations of this call. */
async function fitFor(steps: number, scenario: object, out?: string) {
  const seen = [];
  const onProgress = (progress) => {
    if (progress.analysis === seen.at(-1)?.analysis) {
      steps--;
    }
    seen.push(progress);
    if (steps === 0) {
      throw 'stopped';
    }
  };
  const result = await library.fit(scenario, { out, threads: 1, onProgress }).catch((error) => {
    if (error !== 'stopped') {
      throw error;
    }
  });
  return { result, seen };
}

test.each([
  ['FOCEI', () => ({ ...THEOPHYLLINE, analyses: { pk: FOCEI } }), 0.02],
  ['SAEM', () => ({ ...THEOPHYLLINE, analyses: { pk: { ...FOCEI, method: 'saem' } } }), 0.5],
  [
    'several analyses and starts',
    () =>
      lines({
        a: { formula: 'y ~ time' },
        b: { method: 'laplace', starts: 2 },
        c: { method: 'agq', fixed: { drug: 0 } },
      }),
    0.02,
  ],
  [
    'a covariate search',
    () =>
      lines({
        s: { method: 'focei', covariateSearch: { candidates: ['drug', 'older'], enter: 0.05, stay: 0.01 } },
      }),
    0.02,
  ],
  ['model averaging', () => lines({ m: { method: 'laplace', averageOver: 'TRT', fixed: { older: 0 } } }), 0.02],
  ['sampling', () => lines({ b: { ...BAYES, fixed: { ...BAYES.fixed, drug: 0.5, older: 0 } } }), 0],
])('%s goes on after an interruption, to the same estimates with less work', async (_, make, errors) => {
  const [scenario, out] = [await make(), scratch()];
  const whole = await fitFor(Infinity, scenario);
  expect(whole.result.fits.every(({ converged }) => converged)).toBe(true);
  const stopped = await fitFor(Math.ceil(0.7 * whole.seen.length), scenario, out);
  expect(stopped.result).toBeUndefined();
  const resumed = await fitFor(Infinity, scenario, out);
  expect(resumed.seen.length).toBeLessThan(whole.seen.length);
  expect(resumed.result.fits.map(({ converged }) => converged)).not.toContain(false);
  expect(resumed.result.covariateSteps.map(({ taken }) => taken)).toEqual(
    whole.result.covariateSteps.map(({ taken }) => taken),
  );
  for (const [at, { term, estimate, standardError }] of whole.result.estimates.entries()) {
    const again = resumed.result.estimates[at];
    expect(again.term).toBe(term);
    expect(Math.abs(again.estimate - estimate), term).toBeLessThanOrEqual(errors * (standardError ?? 1));
  }
  expect(storeFiles(out, '.journal')).toEqual([]);
});

test('a fit goes on from the very point that it had reached, and counts on', async () => {
  const [scenario, out] = [
    { ...THEOPHYLLINE, analyses: { pk: { ...FOCEI, initial: { ka_pop: 3, V_pop: 20, Cl_pop: 5 } } } },
    scratch(),
  ];
  const { seen } = await fitFor(5, scenario, out);
  expect(seen.map(({ iteration }) => iteration)).toEqual([0, 1, 2, 3, 4, 5]);
  const { status, stdout } = trialsim(['report', out, '--json']);
  const partial = JSON.parse(stdout);
  const best = Math.min(...seen.slice(1).map(({ objective }) => objective));
  expect([status, partial.interrupted]).toEqual([0, true]);
  expect(partial.fits).toMatchObject([{ converged: false, reason: 'it was interrupted', minus2LogLikelihood: best }]);
  expect(readFileSync(join(out, 'report.html'), 'utf8')).toContain('This fit is unfinished');
  const next = (await fitFor(1, scenario, out)).seen[1];
  expect(next.iteration).toBe(6);
  expect(next.objective).toBeLessThanOrEqual(seen[5].objective + 1e-3);
});

const ENDLESS = { ...THEOPHYLLINE, analyses: { pk: { ...FOCEI, starts: 100, method: 'agq', nodes: 9 } } };

test('SIGTERM, even if repeated, leaves the estimates so far, which no run may take for a fit', async () => {
  const out = scratch();
  const { child, ended } = startTrialsim(['fit', saved(ENDLESS), '--threads', '1', '--out', out]);
  let log = '';
  child.stderr.on('data', (text) => (log += text));
  await vi.waitUntil(() => /^pk: iteration \d+, objective \(-2 log L\) [\d.]+, \d+ s$/m.test(log), { timeout: 90_000 });
  // `timeout` delivers one signal twice: to the process, and to its group.
  const repeating = setInterval(() => child.kill('SIGTERM'), 1);
  const end = await ended.finally(() => clearInterval(repeating));
  expect(end).toMatchObject({ signal: 'SIGTERM', stderr: expect.stringContaining('the fit so far') });
  const { fits, estimates } = JSON.parse(outputsOf(out)['result.json']);
  expect([fits[0].converged, estimates[0].estimate > 0, storeFiles(out, '.lock')]).toEqual([false, true, []]);
  const run = {
    model: THEOPHYLLINE.model,
    parameters: { from: join(out, 'result.json') },
    size: 2,
    covariates: { WT: 70 },
    outputs: { y: { times: 1 } },
  };
  await expect(library.run(run)).rejects.toThrow('this fit was interrupted');
});

test("a signal cancels the library's fit, and a finished result does not give way to an unfinished one", async () => {
  const [scenario, out] = [{ ...THEOPHYLLINE, analyses: { pk: FOCEI } }, scratch()];
  const cancelled = () => {
    const controller = new AbortController();
    const onProgress = ({ iteration }) => iteration > 0 && controller.abort('enough');
    return expect(library.fit(scenario, { out, threads: 1, signal: controller.signal, onProgress })).rejects.toBe(
      'enough',
    );
  };
  await cancelled();
  expect(existsSync(join(out, 'estimates.csv'))).toBe(true);
  const { fits } = await library.fit(scenario, { out, threads: 1, signal: new AbortController().signal });
  expect(fits[0].converged).toBe(true);
  await cancelled();
  expect(JSON.parse(outputsOf(out)['result.json']).fits).toEqual(fits);
});

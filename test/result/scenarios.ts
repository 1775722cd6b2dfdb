import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** y = base + slope·dose·t, with a random baseline. */
const MODEL = `
[INDIVIDUAL]
input = {base_pop, omega_base}
DEFINITION:
base = {distribution=normal, typical=base_pop, sd=omega_base}
[LONGITUDINAL]
input = {base, slope, dose, a}
EQUATION:
f = base + slope*dose*t
DEFINITION:
y = {distribution=normal, prediction=f, errorModel=constant(a)}
OUTPUT:
output = y
`;

/** Two arms whose changes from baseline differ by 8·effect, with an SD of 2√2. */
export function twoArms(changes = {}) {
  return {
    title: 'Two arms',
    timeUnit: 'weeks',
    replicates: 100,
    model: MODEL,
    variables: { n: 20, effect: 0.25 },
    parameters: { values: { base_pop: 20, omega_base: 3, slope: '$effect', a: 2 } },
    size: '$n',
    outputs: { y: { times: [0, 4, 8] } },
    groups: { placebo: { covariates: { dose: 0 } }, active: { covariates: { dose: 1 } } },
    outcomes: { change: { output: 'y', at: 8, change: 'difference' } },
    endpoints: { meanChange: { outcome: 'change', statistic: 'mean' } },
    comparisons: { primary: { endpoint: 'meanChange', reference: 'placebo' } },
    ...changes,
  };
}

/** Exponential survival with a median of 12 on control, and a hazard ratio of 0.5. */
export function survival(changes = {}) {
  return {
    title: 'Survival',
    replicates: 100,
    model: `
[LONGITUDINAL]
input = {ratio}
EQUATION:
h = ratio*log(2)/12
DEFINITION:
death = {type=event, maxEventNumber=1, hazard=h}
OUTPUT:
output = death`,
    size: 50,
    outputs: { death: { until: 60 } },
    groups: { control: { parameters: { values: { ratio: 1 } } }, active: { parameters: { values: { ratio: 0.5 } } } },
    outcomes: { lifetime: { output: 'death', take: 'timeToEvent' } },
    endpoints: { os: { outcome: 'lifetime', statistic: 'medianSurvival' } },
    ...changes,
  };
}

export const WITH_LOOKS = {
  accrual: { duration: 12 },
  looks: { by: 'events', output: 'death', at: [30, 60] },
  comparisons: {
    primary: {
      endpoint: 'os',
      reference: 'control',
      alternative: 'less',
      alpha: 0.025,
      spending: 'pocock',
      futility: [0],
    },
  },
};

export function scratchFolder() {
  return mkdtempSync(join(tmpdir(), 'trialsim-test-'));
}

/** Writes made-up data of two arms into the folder, one value of which is missing, and gives a scenario that fits them. */
export function realTrial(folder, changes = {}) {
  const rows = Array.from({ length: 24 }, (_, id) =>
    [0, 4, 8].map((time) => {
      const y = 20 + 3 * Math.sin(id) + (id % 2) * 0.5 * time + Math.cos(7 * id + time);
      return `${id + 1},${id % 2 ? 'active' : 'placebo'},${time},${y.toFixed(2)},${id === 5 && time === 4 ? '' : 60 + id}\n`;
    }),
  );
  writeFileSync(join(folder, 'trial.csv'), `id,group,time,y,weight\n${rows.flat().join('')}`);
  const { outcomes, endpoints, comparisons } = twoArms();
  return {
    title: 'A real trial',
    data: { file: 'trial.csv' },
    outcomes,
    endpoints,
    comparisons,
    analyses: { mixed: { formula: 'y ~ time * group + weight + (1 | id)' } },
    ...changes,
  };
}

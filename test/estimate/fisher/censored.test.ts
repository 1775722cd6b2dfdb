import { describe, expect, it } from 'vitest';
import { errorsOf, MEANS, run } from './support.ts';

const PAIR = {
  model: `[INDIVIDUAL]
input = {mu, omega}
DEFINITION:
level = {distribution=normal, typical=mu, sd=omega}
[LONGITUDINAL]
input = {level, slope, a}
EQUATION:
f = level + slope * t
DEFINITION:
y = {distribution=normal, prediction=f, errorModel=constant(a)}`,
  parameters: { values: { mu: 5, slope: -1, omega: 1.5, a: 0.6 } },
  size: 50,
  outputs: { y: { times: [0, 1], lloq: 4.5 } },
  analyses: { design: { method: 'fisher' } },
};

const errors = async (scenario) => errorsOf((await run(scenario)).points[0]);

describe('expected standard errors under a limit of quantification', () => {
  it("are those of the censored normal likelihood, with each group's own limit", async () => {
    const groups = {
      control: { covariates: { ARM: 0 }, outputs: { y: { times: 1, lloq: 5 } } },
      active: { covariates: { ARM: 1 } },
    };
    // Censored at its mean, a record has the information 1/2 + 1/π on the mean, 1 on the SD and 1/√(2π) between them.
    const [mean, sd, between] = [0.5 + 1 / Math.PI, 1 + 2, 1 / Math.sqrt(2 * Math.PI)];
    const unit = 2 ** 2 / 20 / (mean * sd - between ** 2);
    const found = await errors({ ...MEANS, groups });
    expect(found.mu / Math.sqrt(unit * sd)).toBeCloseTo(1, 2);
    expect(found.a / Math.sqrt(unit * mean)).toBeCloseTo(1, 2);
    expect(found.effect / Math.sqrt(unit * sd + 2 ** 2 / 20)).toBeCloseTo(1, 2);
  });

  it('are within 2% of the exact ones for correlated records, whatever the seed', async () => {
    const found = await errors(PAIR);
    // These are from censored.R.
    for (const [term, error] of Object.entries({
      mu: 0.25219389,
      slope: 0.16218394,
      omega: 0.22688976,
      a: 0.08777671,
    })) {
      expect(Math.abs(found[term] / error - 1), term).toBeLessThan(0.02);
    }
    expect(await errors({ ...PAIR, seed: 2 })).toEqual(found);
  });

  it('lose nothing to a limit that only the linearised model would reach', async () => {
    const skewed = {
      ...PAIR,
      model: PAIR.model.replace('normal, typical', 'logNormal, typical').replace('constant(a)', 'proportional(a)'),
      parameters: { values: { mu: 5, slope: 0.1, omega: 0.8, a: 0.1 } },
    };
    expect(await errors({ ...skewed, outputs: { y: { times: [0, 1], lloq: 0.01 } } })).toEqual(
      await errors({ ...skewed, outputs: { y: { times: [0, 1] } } }),
    );
  });
});

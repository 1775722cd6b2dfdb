import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { chancesAbove } from '../../src/conduct/escalation/blrm-posterior.ts';
import { escalate } from '../../src/conduct/escalation/course.ts';
import { meanLogPower } from '../../src/conduct/escalation/crm.ts';
import { NO_DOSE } from '../../src/conduct/escalation/design.ts';
import { ESCALATION_DESIGNS } from '../../src/conduct/escalation/table.ts';
import { normalCdf } from '../../src/numerics/distributions.ts';

const RATES = [0.12, 0.24, 0.33, 0.55];
const SKELETON = [0.04, 0.1, 0.22, 0.38];
const LOG_DOSES = [5, 15, 30, 50].map((dose) => Math.log(dose / 30));

const near = (values, digits) => values.map((value) => expect.closeTo(value, digits));
const choose = (n, k) => (k === 0 ? 1 : (choose(n - 1, k - 1) * n) / k);

/** Walks every path of a design. The last of `selected` is no dose. */
function exactly(design, sizes, options) {
  const rules = ESCALATION_DESIGNS[design].createRules(options);
  const selected = [0, 0, 0, 0, 0];
  const subjects = [0, 0, 0, 0];
  const paths = [[]];
  for (const path of paths) {
    let [step, chance] = [0, 1];
    const course = escalate(sizes, RATES.length, rules, (dose, _, n) => {
      if (step === path.length) {
        paths.push(...Array.from({ length: n }, (_, count) => [...path, count + 1]));
        path.push(0);
      }
      const y = path[step++];
      chance *= choose(n, y) * RATES[dose] ** y * (1 - RATES[dose]) ** (n - y);
      return { dose, enrolled: n, evaluable: n, toxicities: y };
    });
    selected[course.selected === NO_DOSE ? RATES.length : course.selected] += chance;
    for (const [dose, count] of course.enrolled.entries()) {
      subjects[dose] += chance * count;
    }
  }
  return { selected, subjects };
}

// The right values are from R: binomial sums for 3+3, and a recursion over every path for the others.
describe('every path of a design', () => {
  it('3+3', () => {
    expect(exactly('3+3', { cohort: 3, subjects: 24, start: 0 }, null)).toEqual({
      selected: near([0.32981642, 0.30633731, 0.20669562, 0.02860614, 0.12854451], 7),
      subjects: near([3.836352, 3.70160828, 2.34704827, 0.94176588], 7),
    });
  });

  it('BOIN from the second dose, in pairs, with a short last cohort', () => {
    expect(exactly('boin', { cohort: 2, subjects: 15, start: 1 }, { target: 0.25 })).toEqual({
      selected: near([0.21398816, 0.42510666, 0.30287415, 0.05146719, 0.00656384], 7),
      subjects: near([3.24360668, 6.35326725, 3.9370775, 1.42688995], 7),
    });
  });

  it('CRM, where one toxicity in four is just on the target', () => {
    expect(
      exactly('crm', { cohort: 4, subjects: 16, start: 0 }, { target: 0.25, skeleton: SKELETON, sd: 0.9 }),
    ).toEqual({
      selected: near([0.17191662, 0.45971701, 0.31081668, 0.05754969, 0], 7),
      subjects: near([7.23721744, 6.64974573, 1.95177029, 0.16126654], 7),
    });
  });
});

describe("the CRM's posterior mean, against a grid of 200,001 points in R", () => {
  it.each([
    ['a usual trial', Math.sqrt(1.34), [3, 3, 6, 0], [0, 0, 2, 0], -0.03961866521],
    ['thousands of subjects', Math.sqrt(1.34), [300, 900, 3000, 600], [30, 200, 1100, 290], -0.3971236774],
    ['a tight prior that the data contradict', 0.02, [200, 0, 0, 0], [190, 0, 0, 0], -0.1995914019],
    ['a vague prior and no toxicity', 10, [3, 3, 0, 0], [0, 0, 0, 0], 7.841904062],
  ])('%s', (_, sd, evaluable, toxicities, mean) => {
    expect(meanLogPower({ skeleton: SKELETON, sd }, { evaluable, toxicities })).toBeCloseTo(mean, 7);
  });
});

describe("the BLRM's posterior", () => {
  it.each([
    {
      name: 'a usual trial',
      prior: { mean: [-1.1, 0], sd: [2, 1], correlation: 0 },
      counts: { evaluable: [3, 3, 6, 0], toxicities: [0, 0, 2, 0] },
      right: [0.053394, 0.223905, 0.735359, 0.898757, 0.003403, 0.025128, 0.293968, 0.657806],
    },
    {
      name: 'a ridge from 600 subjects at one dose',
      prior: { mean: [-1.1, 0], sd: [2, 1], correlation: -0.6 },
      counts: { evaluable: [3, 600, 0, 0], toxicities: [0, 190, 0, 0] },
      right: [0.499673, 1, 1, 1, 0.000229, 0.219749, 0.98344, 0.996827],
    },
    {
      name: 'a tight prior on the intercept alone',
      prior: { mean: [-0.8, 0.2], sd: [0.03, 0.8], correlation: 0.4 },
      counts: { evaluable: [3, 9, 3, 0], toxicities: [0, 2, 1, 0] },
      right: [0.10489, 0.604861, 1, 1, 0, 0, 0.000539, 0.984728],
    },
    {
      name: 'a tight prior that the data contradict',
      prior: { mean: [-3, 0], sd: [0.05, 0.05], correlation: 0 },
      counts: { evaluable: [0, 0, 1000, 600], toxicities: [0, 0, 500, 400] },
      right: [0, 0, 0.842461, 1, 0, 0, 0, 0.010721],
    },
    {
      name: 'a vague prior and no toxicity',
      prior: { mean: [0, 0], sd: [10, 1.5], correlation: 0 },
      counts: { evaluable: [3, 0, 0, 0], toxicities: [0, 0, 0, 0] },
      right: [0.038608, 0.144551, 0.260635, 0.344152, 0.012742, 0.098045, 0.208213, 0.292874],
    },
  ])("agrees with R's integrate for $name", ({ prior, counts, right }) => {
    expect(chancesAbove({ logDoses: LOG_DOSES, ...prior }, counts, [0.16, 0.33]).flat()).toEqual(near(right, 4));
  });

  it('is the prior without data, and rises with the dose with any', () => {
    const within = (min, max) => fc.double({ min, max, noNaN: true });
    const priors = fc.record({
      mean: fc.tuple(within(-4, 2), within(-2, 2)),
      sd: fc.tuple(within(0.05, 5), within(0.05, 3)),
      correlation: within(-0.95, 0.95),
    });
    const doses = fc.array(fc.tuple(fc.nat(60), within(0, 1)), { minLength: 4, maxLength: 4 });
    const property = fc.property(priors, doses, (prior, data) => {
      const model = { logDoses: LOG_DOSES, ...prior };
      const [before] = chancesAbove(model, { evaluable: [0, 0, 0, 0], toxicities: [0, 0, 0, 0] }, [0.3]);
      expect(before[2]).toBeCloseTo(normalCdf((prior.mean[0] - Math.log(3 / 7)) / prior.sd[0]), 4);
      const counts = { evaluable: data.map(([n]) => n), toxicities: data.map(([n, rate]) => Math.round(n * rate)) };
      const chances = [0, ...chancesAbove(model, counts, [0.3])[0], 1];
      expect(chances.slice(1).every((chance, dose) => chance > chances[dose] - 1e-6)).toBe(true);
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });

  it('climbs one dose at a time where all are surely too low, and selects only one that was tried', () => {
    const prior = { mean: [-12, 0], sd: [0.1, 0.1], correlation: 0 };
    const rules = ESCALATION_DESIGNS.blrm.createRules({
      logDoses: LOG_DOSES,
      ...prior,
      interval: [0.16, 0.33],
      overdose: 0.25,
    });
    const treat = (dose, _, n) => ({ dose, enrolled: n, evaluable: n, toxicities: 0 });
    expect(escalate({ cohort: 3, subjects: 9, start: 0 }, 4, rules, treat)).toMatchObject({
      enrolled: [3, 3, 3, 0],
      selected: 2,
    });
  });
});

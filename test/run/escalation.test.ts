import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { library, runInto, scratch } from './harness.ts';

const RATES = { low: 0.1, middle: 0.25, high: 0.5 };
const BOIN = { design: 'boin', outcome: 'dlt', target: 0.3, subjects: 12 };
const CRM = { ...BOIN, design: 'crm', skeleton: [0.1, 0.2, 0.3] };
const BLRM = {
  design: 'blrm',
  outcome: 'dlt',
  subjects: 12,
  doses: { low: 1, middle: 2, high: 4 },
  referenceDose: 2,
  prior: { mean: [-1, 0], sd: [1, 1] },
};
const TRIAL = {
  replicates: 600,
  groups: { low: {}, middle: {}, high: {} },
  responses: { toxicity: { type: 'binary', times: 4, probability: RATES } },
  outcomes: { dlt: { output: 'toxicity', at: 4 } },
  escalation: BOIN,
};

const run = (changes) => library.run({ ...TRIAL, ...changes }, { threads: 1 });
const sum = (values) => values.reduce((total, value) => total + value, 0);

describe('a dose escalation', () => {
  it('replaces those who leave or fail screening, and hands on the very subjects that it treated', async () => {
    const { result, outputs } = await runInto(
      scratch(),
      {
        ...TRIAL,
        covariates: { age: { distribution: 'uniform', min: 20, max: 80 } },
        inclusion: 'age < 50',
        dropout: { mechanism: 'mcar', rate: 0.4 },
        endpoints: { rate: { outcome: 'dlt', statistic: 'proportion' } },
        escalation: CRM,
      },
      { records: true },
    );
    const [{ escalation, groups }] = result.points;
    const doses = escalation.slice(0, -1);
    expect(sum(doses.map((row) => row.meanEvaluable))).toBeCloseTo(12, 9);
    // The number enrolled is negative binomial, with the variance 12 × 0.4 / 0.6².
    expect(Math.abs(sum(doses.map((row) => row.meanSubjects)) - 20)).toBeLessThan(4 * Math.sqrt(13.4 / 600));
    expect(groups.map((row) => row.meanSize)).toEqual(doses.map((row) => row.meanSubjects));
    const lines = outputs['replicate-endpoints.csv'].split('\n').map((line) => line.split(','));
    for (const { group, meanEvaluable, meanToxicities } of doses) {
      const own = lines.filter((cells) => cells[3] === group);
      expect(sum(own.map((cells) => +cells[4])) / 600).toBeCloseTo(meanEvaluable, 9);
      expect(sum(own.map((cells) => cells[4] * +cells[5])) / 600).toBeCloseTo(meanToxicities, 6);
    }
  });

  it('takes toxicity from an expression of exposure', async () => {
    const model = '[LONGITUDINAL]\ninput = {V, Cl}\nEQUATION:\nCc = pkmodel(V, Cl)\nOUTPUT:\noutput = Cc';
    const dosed = (amount) => ({ treatments: [{ amount, times: 0 }] });
    const result = await run({
      replicates: 3,
      responses: undefined,
      model,
      parameters: { values: { V: 10, Cl: 1 } },
      groups: { low: dosed(10), middle: dosed(20), high: dosed(40), top: dosed(80) },
      outputs: { Cc: { times: [1, 2] } },
      outcomes: { dlt: { expression: 'peak > 3' }, peak: { output: 'Cc', take: 'max' } },
      escalation: { design: '3+3', outcome: 'dlt' },
    });
    expect(
      result.points[0].escalation.map((row) => [row.group, row.selected, row.meanSubjects, row.toxicityRate]),
    ).toEqual([
      ['low', 0, 3, 0],
      ['middle', 1, 3, 0],
      ['high', 0, 3, 1],
      ['top', 0, 0, null],
      [null, 0, null, null],
    ]);
    expect(await library.renderReport(result)).toContain('3+3 most often selects middle');
  });

  it('fits a mean for each dose, and their contrast, when it starts above the first', async () => {
    const result = await run({
      replicates: 200,
      responses: { ...TRIAL.responses, y: { type: 'continuous', mean: { low: 0, middle: 10, high: 30 }, sd: 0.1 } },
      outcomes: { ...TRIAL.outcomes, effect: { output: 'y', at: 0 } },
      escalation: { ...BOIN, start: 'middle' },
      analyses: {
        fit: {
          formula: 'effect ~ 0 + group',
          contrasts: { up: { factor: 'group', level: 'high', reference: 'middle' } },
        },
      },
    });
    const meanOf = (name) => result.points[0].estimates.find(({ term }) => term === name).mean;
    expect(['grouplow', 'groupmiddle', 'grouphigh', 'up'].map(meanOf)).toEqual(
      [0, 10, 30, 20].map((value) => expect.closeTo(value, 1)),
    );
  });

  it('gives the same bytes when a sweep over designs is lengthened, on other threads', async () => {
    const file = join(scratch(), 'designs.yaml');
    writeFileSync(
      file,
      JSON.stringify({ ...TRIAL, escalation: '$rules', sweep: { rules: [{ rules: BOIN }, { rules: BLRM }] } }),
    );
    const out = scratch();
    await runInto(out, file, { replicates: 70 });
    const resumed = await runInto(out, file);
    expect(resumed.computed).toBe(2 * 530);
    expect(resumed.outputs).toEqual((await runInto(scratch(), file, { threads: 2 })).outputs);
  });

  it.each([
    [{ size: 3 }, /'size' does not go with 'escalation'/],
    [{ groups: { low: {}, middle: { size: 3 }, high: {} } }, /'size' does not go with 'escalation'/],
    [{ accrual: { duration: 10 } }, /'accrual' does not go with/],
    [{ looks: { by: 'subjects', at: [6, 12] } }, /'looks' does not go with/],
    [{ sameSubjects: true }, /'sameSubjects' does not go with/],
    [{ groups: undefined }, /needs 2 to 100 'groups'/],
    [
      { variables: { n: 1 }, search: { variable: 'n', between: [1, 9], comparison: 'c', power: 0.8 } },
      /'search' does not/,
    ],
    [{ escalation: { ...BOIN, design: '3+3' } }, /'target' has no effect on 'design: 3\+3'/],
    [{ escalation: { ...BLRM, target: 0.3 } }, /'target' has no effect on 'design: blrm'/],
    [{ escalation: { ...BOIN, target: 0.75 } }, /1.4 times the target/],
    [{ escalation: { ...BOIN, subjects: 2 } }, /below a cohort of 3/],
    [{ escalation: { ...BOIN, start: 'midle' } }, /did you mean 'middle'/],
    [{ escalation: { ...BOIN, start: 'middle' }, analyses: { fit: { formula: 'dlt ~ group' } } }, /against 'low'/],
    [{ escalation: { ...BOIN, outcome: 'toxicity' } }, /is not an outcome/],
    [{ escalation: { ...CRM, skeleton: [0.1, 0.2] } }, /each of the 3 groups, but has 2/],
    [{ escalation: { ...CRM, skeleton: [0.1, 0.2, 0.2] } }, /must rise with the dose/],
    [{ escalation: { ...BLRM, doses: { low: 1, high: 2 } } }, /lacks 'middle'/],
    [{ escalation: { ...BLRM, doses: { low: 1, middle: 4, high: 2 } } }, /'high' \(2\) follows 'middle' \(4\)/],
    [{ escalation: { ...BLRM, interval: [0.3, 0.2] } }, /the lower first/],
    [{ escalation: { ...BLRM, prior: { mean: [0, 0], sd: [1, 0] } } }, /must be at least/],
    [{ outcomes: { one: TRIAL.outcomes.dlt, dlt: { expression: 'one + 2' } } }, /needs an outcome of 0 or 1/],
    [{ dropout: { mechanism: 'mcar', rate: 0.999999 } }, /never complete/],
  ])('refuses %j', async (changes, message) => {
    await expect(run(changes)).rejects.toThrow(message);
  });
});

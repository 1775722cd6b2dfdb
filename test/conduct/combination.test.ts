import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ClosedTest, inverseNormal } from '../../src/conduct/combination/closed-test.ts';
import { normalCdf, normalQuantile, tCdf } from '../../src/numerics/distributions.ts';
import { INTERSECTIONS } from '../../src/outcomes/comparisons/intersections.ts';
import { planOf, rowOf, simulation } from '../outcomes/support.ts';

const COMBINED = 'alternative: greater, combination: inverse-normal';

describe('three stages with the sizes, means and SDs that were given to rpact', () => {
  const STAGES = {
    control: [
      [21, 0.4, 7],
      [24, 0.9, 8],
      [17, -0.6, 9.5],
    ],
    a: [[14, 1.1, 9]],
    b: [
      [19, 6.2, 8],
      [22, 5, 7.5],
      [20, 2.9, 9],
    ],
    c: [
      [16, 4.9, 10],
      [25, 5.3, 9],
      [18, 3.8, 8.5],
    ],
  };

  /** `a` is futile at the first look. Its other subjects, who enter later, must count for nothing. */
  async function resultOf(comparisons) {
    const shared = 'endpoint: mean, reference: control, combination: inverse-normal, fractions: [0.3, 0.7, 1]';
    const { trialOf, evaluate } =
      await simulation(`groups: {control: {size: 62}, a: {size: 30}, b: {size: 61}, c: {size: 59}}
outputs: {y: {times: 0}}
accrual: {duration: 3}
looks: {by: time, at: [1, 2, 3], stopWith: [pooled]}
outcomes: {final: {output: y, at: 0}}
endpoints: {mean: {outcome: final, statistic: mean}}
comparisons:
  pooled: {endpoint: mean, reference: control}
${Object.entries(comparisons)
  .map(([name, keys]) => `  ${name}: {${shared}, ${keys}}\n`)
  .join('')}`);
    const trial = trialOf();
    let subject = 0;
    for (const stages of Object.values({ ...STAGES, a: [...STAGES.a, [16, 50, 90]] })) {
      for (const [stage, [n, mean, sd]] of stages.entries()) {
        for (let rank = 0; rank < n; rank++, subject++) {
          trial.entry[subject] = stage + 0.5;
          trial.rows.get('y').values[subject] = mean + (sd * (rank - (n - 1) / 2)) / Math.sqrt((n * (n + 1)) / 12);
        }
      }
    }
    return evaluate(trial);
  }
  const atBound = (adjust, bound) =>
    `test: t, alternative: greater, futility: [0.5, -9], adjust: ${adjust}, alpha: ${normalCdf(-bound)}`;

  // From getClosedCombinationTestResults, with the variance pooled over all groups. The largest set is the weakest.
  test("Dunnett's closed test turns at the combined z of its weakest intersection", async () => {
    const result = await resultOf({ below: atBound('dunnett', 2.54315), above: atBound('dunnett', 2.54335) });
    expect(['a', 'b', 'c'].map((group) => rowOf(result, 'below', group).decision)).toEqual([
      'failure',
      'success',
      'success',
    ]);
    expect(['b', 'c'].map((group) => rowOf(result, 'above', group).decision)).toEqual(['failure', 'failure']);
    expect(rowOf(result, 'below', 'b').statistic).toBeCloseTo(2.857983, 5);
    expect(rowOf(result, 'below', 'c').statistic).toBeCloseTo(2.815297, 5);
  });

  // The same, with each pair's own variance. Under Simes's test, the weakest set with `c` is that of `a` and `c`.
  test.each([
    ['simes', 'b', 2.764408],
    ['simes', 'c', 2.545271],
    ['bonferroni', 'c', 2.490039],
  ])('so does that of %s, for %s', async (adjust, group, z) => {
    const result = await resultOf({ below: atBound(adjust, z - 1e-5), above: atBound(adjust, z + 1e-5) });
    expect(['below', 'above'].map((name) => rowOf(result, name, group).decision)).toEqual(['success', 'failure']);
  });

  test('the bounds are those of the planned fractions, on either side of a two-sided test', async () => {
    const result = await resultOf({
      it: 'test: t, groups: [c], spending: obrien-fleming, benefit: lower, alpha: 0.05',
    });
    const { sequence, decision, side } = rowOf(result, 'it');
    expect(sequence.bounds).toEqual([3.928573, 2.438742, 2.000009].map((bound) => expect.closeTo(bound, 4)));
    expect([decision, side]).toEqual(['failure', 1]);
  });
});

test('the search of the intersections agrees with testing every one', () => {
  const count = 5;
  const group = fc.record({ z: fc.double({ min: -1, max: 4, noNaN: true }), size: fc.constantFrom(10, 40) });
  const stage = fc.array(fc.option(group, { nil: undefined }), { minLength: count, maxLength: count });
  const inputs = [fc.constantFrom(...Object.keys(INTERSECTIONS)), fc.tuple(stage, stage)];
  fc.assert(
    fc.property(...inputs, (name, drawn) => {
      const stages = drawn.map((groups, index) => ({
        end: { fraction: (index + 1) / 2 },
        weight: Math.SQRT1_2,
        tests: groups.map(
          (one) => one && [{ p: normalCdf(-one.z), statistic: one.z, df: Infinity, size: one.size, referenceSize: 20 }],
        ),
      }));
      const hurdles = [
        { stages: stages.slice(0, 1), bound: 2.6 },
        { stages, bound: 1.9 },
      ];
      const isRejected = (set) =>
        hurdles.some(
          ({ stages, bound }) =>
            bound <
            inverseNormal(stages, ({ tests }) => {
              const own = tests.flatMap((one, member) => (set & (1 << member) && one) || []).sort((a, b) => a.p - b.p);
              return own.length > 0 ? INTERSECTIONS[name](own, own) : 1;
            }),
        );
      const sets = Array.from({ length: 2 ** count }, (_, set) => set);
      // A group that has been closed is never asked about.
      for (const member of [...drawn[0].keys()].filter((member) => drawn.every((groups) => groups[member]))) {
        const expected = sets.filter((set) => set & (1 << member)).every(isRejected);
        expect(new ClosedTest(name, count, 0, hurdles).rejects(member)).toBe(expected);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

describe('who belongs to a stage', () => {
  const trial = (comparisons, rest = '') => `size: 30
groups: {control: {}, active: {parameters: {values: {slope: 1.05}}}}
outputs: {y: {times: [0, 1, 6]}, death: {until: 30, terminal: false}}
accrual: {duration: 12}
looks: {by: time, at: [10, 20]}
outcomes: {early: {output: y, at: 1}, late: {output: y, at: 6}, life: {output: death, take: timeToEvent}}
endpoints:
  meanEarly: {outcome: early, statistic: mean}
  meanLate: {outcome: late, statistic: mean}
  os: {outcome: life, statistic: medianSurvival}
  rmst: {outcome: life, statistic: rmst, at: 5}
analyses:
  ofOutcome: {formula: late ~ group}
  ofVisit: {formula: y ~ group, where: time == 6}
  cox: {formula: Surv(life) ~ group}
comparisons:
  ${comparisons.join('\n  ')}
${rest}`;
  const LATE = `late: {endpoint: meanLate, reference: control, test: t, ${COMBINED}}`;

  /** The z of Student's test of the outcome at 6, among the subjects who entered in a stretch of time. */
  function zAmong({ entry, subjects }, outcome, from, to) {
    const [control, active] = [0, 1].map((group) =>
      outcome.filter(
        (_, subject) =>
          subjects.get('group').values[subject] === group && entry[subject] > from && entry[subject] <= to,
      ),
    );
    const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
    const squares = (values) => values.reduce((sum, value) => sum + (value - mean(values)) ** 2, 0);
    const df = control.length + active.length - 2;
    const error = Math.sqrt(((squares(control) + squares(active)) / df) * (1 / control.length + 1 / active.length));
    return normalQuantile(tCdf((mean(active) - mean(control)) / error, df));
  }
  const combinedWithSplit = (result, split) =>
    [
      [-1, split],
      [split, 12],
    ].reduce(
      (sum, [from, to]) => sum + zAmong(result.trial, result.outcomes.get('late').values, from, to) * Math.SQRT1_2,
      0,
    );

  test('those whose outcome was due, for an endpoint and for a refitted term alike', async () => {
    const terms = ['ofOutcome', 'ofVisit'].map(
      (name) => `${name}: {analysis: ${name}, term: groupactive, ${COMBINED}}`,
    );
    const [result] = (await simulation(trial([LATE, ...terms]))).replicates(1);
    for (const name of ['late', 'ofOutcome', 'ofVisit']) {
      expect(rowOf(result, name).statistic).toBeCloseTo(combinedWithSplit(result, 10 - 6), 8);
    }
  });

  test('those whose early outcome a rule has read, with the outcome that they have later', async () => {
    const early = 'early: {endpoint: meanEarly, reference: control, alternative: greater}';
    const rule = 'adapt: [{look: 1, comparison: early, drop: z < -9}]';
    const [result] = (await simulation(trial([LATE, early], rule))).replicates(1);
    expect(rowOf(result, 'late').statistic).toBeCloseTo(combinedWithSplit(result, 10 - 1), 8);
    const stopping = trial([LATE.replace('test: t', 'spending: pocock'), early], rule).replace(
      '20]',
      '20], stopWith: [late]',
    );
    await expect(simulation(stopping)).rejects.toThrow('cannot stop early for efficacy');
    const survival = `it: {endpoint: os, reference: control, ${COMBINED}}`;
    await expect(simulation(trial([survival, early], rule))).rejects.toThrow("a rule reads 'early', another endpoint");
  });

  test('everyone, for a time to event, whose stages are increments of the log-rank score', async () => {
    const comparisons = [
      `it: {endpoint: os, reference: control, fractions: [0.3, 1], ${COMBINED}}`,
      `term: {analysis: cox, term: groupactive, fractions: [0.3, 1], ${COMBINED}}`,
    ];
    const { trialOf, evaluate } = await simulation(trial(comparisons));
    const planned = trialOf();
    const { entry, firstRow, time, rows, subjects } = planned;
    const [first, last] = [10, 20].map((look) => {
      const lives = Array.from(entry, (start, subject) => {
        const row = rows.get('death').values.indexOf(1, firstRow[subject]);
        const death = row >= 0 && row < firstRow[subject + 1] ? time[row] : Infinity;
        return {
          time: Math.min(death, look - start),
          died: death <= look - start,
          active: subjects.get('group').values[subject],
        };
      });
      const sums = { score: 0, variance: 0 };
      for (const { time, active } of lives.filter(({ died }) => died)) {
        const atRisk = lives.filter((life) => life.time >= time);
        const share = atRisk.filter((life) => life.active).length / atRisk.length;
        sums.score += active - share;
        sums.variance += share * (1 - share);
      }
      return sums;
    });
    const z =
      (Math.sqrt(0.3) * first.score) / Math.sqrt(first.variance) +
      (Math.sqrt(0.7) * (last.score - first.score)) / Math.sqrt(last.variance - first.variance);
    const result = evaluate(planned);
    expect(rowOf(result, 'it').statistic).toBeCloseTo(z, 8);
    // From the estimates and variances of coxph at the two looks.
    expect(rowOf(result, 'term').statistic).toBeCloseTo(-0.81281707, 6);
  });

  test.each([
    [`it: {endpoint: rmst, reference: control, ${COMBINED}}`, "write 'test: logrank'"],
    [`it: {endpoint: meanLate, reference: control, test: direct, ${COMBINED}}`, "each stage's own z"],
    ['it: {endpoint: meanLate, reference: control, adjust: simes}', 'simes is for the closed test'],
    [`it: {endpoint: meanLate, reference: control, adjust: holm, ${COMBINED}}`, 'a closed test takes'],
  ])('%s is refused', async (comparison, reason) => {
    await expect(simulation(trial([comparison]))).rejects.toThrow(reason);
  });
});

test("a count of events is refused if 'resize' decides how long the first stage is followed", async () => {
  const withLooks = (looks, until) =>
    planOf(`size: 15
groups: {control: {}, active: {}}
responses: {attack: {type: recurrent, rate: 1${until}}}
accrual: {duration: 4}
looks: ${looks}
outcomes: {count: {output: attack, take: eventCount}}
endpoints: {mean: {outcome: count, statistic: mean}}
comparisons: {it: {endpoint: mean, reference: control, ${COMBINED}, fractions: [0.5, 1]}}
adapt: [{look: 1, comparison: it, resize: {conditionalPower: 0.9, max: 90}}]`);
  for (const until of ['', ', until: 9']) {
    await expect(withLooks('{by: events, output: attack, at: [40, 70]}', until)).rejects.toThrow('how long');
  }
  await expect(withLooks('{by: subjects, at: [10, 30]}', ', until: 1')).resolves.toBeDefined();
});

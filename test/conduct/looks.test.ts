import { describe, expect, test } from 'vitest';
import { normalQuantile, tCdf } from '../../src/numerics/distributions.ts';
import { cutAt } from '../../src/outcomes/trial-at-look.ts';
import { eventOutcome } from '../../src/outcomes/values/events.ts';
import { errorsFrom, rowOf, simulation, valuesOf } from '../outcomes/support.ts';

const sum = (values) => values.reduce((total, value) => total + value, 0);

describe('a look in the middle of a busy trial', () => {
  const BUSY = `size: 30
groups: {control: {}, active: {}}
treatments: [{amount: 10, times: {from: 0, to: 10, by: 2}}]
outputs: {y: {times: [0, 3, 6, 9, 12]}, death: {until: 12, terminal: true}, bleed: {until: 12}}
visits: [{window: 1}]
accrual: {duration: 20}
looks: {by: time, at: [14]}
outcomes:
  week6: {output: y, at: 6, change: difference, missing: last}
  responder: {expression: week6 > 5, missing: 0}
  area: {output: y, take: auc, between: [0, 9], partial: true}
  risen: {output: y, take: timeToAbove, threshold: 17}
  life: {output: death, take: timeToEvent}
  bleeds: {output: bleed, take: eventCount}
  exposure: {output: bleed, take: followUp}
  received: {doses: sum, between: [0, 4]}
endpoints: {change: {outcome: week6, statistic: mean}, os: {outcome: life, statistic: survival, at: 3}}
analyses:
  trend: {formula: y ~ time * group + (1 | id)}
  cox: {formula: Surv(life) ~ group}
comparisons:
  means: {endpoint: change, reference: control, spending: pocock}
  survival: {endpoint: os, reference: control, test: logrank}
  slope: {analysis: trend, term: "time:groupactive"}`;

  /** Gives other values, and later times, to all that happens after a calendar time. */
  function tamper(trial, after) {
    const { entry, firstRow, time, rows, doses, leftAt } = trial;
    for (let subject = 0; subject < trial.subjectCount; subject++) {
      const isLater = (own) => entry[subject] + own > after;
      for (let row = firstRow[subject]; row < firstRow[subject + 1]; row++) {
        if (!isLater(time[row])) {
          continue;
        }
        time[row] += 5;
        rows.get('y').values[row] += 1000;
        for (const event of ['death', 'bleed']) {
          rows.get(event).values[row] = 1 - rows.get(event).values[row];
        }
      }
      for (let dose = doses.first[subject]; dose < doses.first[subject + 1]; dose++) {
        if (isLater(doses.time[dose])) {
          doses.amount[dose] = 999;
        }
      }
      if (isLater(leftAt[subject])) {
        leftAt[subject] += 5;
      }
    }
    return trial;
  }

  test('sees nothing after its calendar time, and all before it', async () => {
    const { trialOf, evaluate } = await simulation(BUSY);
    const numbersOf = (trial) => {
      const { fits, trial: _followedToTheEnd, ...findings } = evaluate(trial);
      return structuredClone({ ...findings, terms: fits.map(({ terms }) => terms) });
    };
    const honest = numbersOf(trialOf());
    expect(honest.comparisons.map(({ decision }) => decision)).not.toContain('undecided');
    expect(numbersOf(tamper(trialOf(), 14))).toEqual(honest);
    expect(numbersOf(tamper(trialOf(), 12))).not.toEqual(honest);
  });

  test('gives analyses a trial with no later rows or doses, whose follow-up ends at the look', async () => {
    const { plan, trialOf } = await simulation(BUSY);
    const cut = (trial) => structuredClone(cutAt(trial, { time: 14, entry: trial.entry }, plan.evaluation.looks));
    const seen = cut(trialOf());
    expect(cut(tamper(trialOf(), 14))).toEqual(seen);
    expect([...seen.omitted]).toEqual(Array.from(seen.entry, (entry) => Number(entry > 14)));
    const trial = trialOf();
    for (const outcome of plan.evaluation.outcomes.filter(({ kind }) => kind === 'event')) {
      const direct = eventOutcome(outcome, trial, { time: 14, entry: trial.entry }).values;
      expect(eventOutcome(outcome, seen).values).toEqual(
        direct.map((value, subject) => (seen.omitted[subject] ? NaN : value)),
      );
    }
  });

  test('censors the final times to event just as it would read them from its rows', async () => {
    const { plan, trialOf, evaluate } = await simulation(BUSY);
    const trial = trialOf();
    const life = plan.evaluation.outcomes.find(({ name }) => name === 'life');
    const { values, seen } = eventOutcome(life, trial, { time: 14, entry: trial.entry });
    const hasEntered = (_, subject) => trial.entry[subject] <= 14;
    const found = evaluate(trial).outcomes.get('life');
    const isKnown = (_, place) => !Number.isNaN(found.values[place]);
    expect(found.values.filter(isKnown)).toEqual(values.filter(hasEntered).filter(isKnown));
    expect(found.seen).toEqual(seen.filter(hasEntered));
    expect(new Set(found.seen.filter(isKnown))).toEqual(new Set([0, 1]));
  });

  test('leaves out those whose outcome is not yet due, whatever `missing` says', async () => {
    const { trialOf, evaluate } = await simulation(BUSY.replace('visits: [{window: 1}]\n', ''));
    const planned = trialOf();
    const findings = evaluate(planned);
    const { trial } = findings;
    expect(trial.entry).toEqual(planned.entry.filter((entry) => entry <= 14));
    const has = (outcome) => valuesOf(findings, outcome).map(Number.isFinite);
    expect(has('responder')).toEqual(Array.from(trial.entry, (entry) => entry + 6 <= 14));
    expect(has('area')).toEqual(Array.from(trial.entry, (entry) => entry + 9 <= 14));
    expect(has('life')).toEqual(Array.from(trial.entry, (entry) => entry <= 14));
  });

  test('does not take a late visit for a missing one', async () => {
    const { trialOf, evaluate } = await simulation(`size: 200
outputs: {f: {times: [0, 6]}}
visits: [{window: 2}]
accrual: {duration: 10}
looks: {by: time, at: [10]}
outcomes: {it: {output: f, at: 6, missing: 0}}`);
    expect(valuesOf(evaluate(trialOf()), 'it')).not.toContain(0);
  });
});

describe('looks by events', () => {
  const survival = (looks, until = 1000) => `size: 15
groups: {control: {}, active: {}}
outputs: {death: {until: ${until}}}
accrual: {duration: 7.3}
looks: {by: events, ${looks}}
outcomes: {life: {output: death, take: timeToEvent}}
endpoints: {os: {outcome: life, statistic: medianSurvival}}
comparisons: {it: {endpoint: os, reference: control, alternative: less, alpha: 0.025, spending: pocock}}`;

  test.each(['output: death', 'outcome: life'])('a look at 10 events has 10 (%s)', async (counted) => {
    const replicates = (await simulation(survival(`${counted}, at: [10]`))).replicates(200);
    expect(new Set(replicates.map(({ outcomes }) => sum([...outcomes.get('life').seen])))).toEqual(new Set([10]));
  });

  test('a trial that never gets there is analysed at its end, and marked', async () => {
    const { trialOf, evaluate } = await simulation(survival('output: death, at: [3, 29, 30]', 5));
    const trial = trialOf();
    const findings = evaluate(trial);
    const end = Math.max(
      ...Array.from(trial.entry, (entry, subject) => entry + trial.time[trial.firstRow[subject + 1] - 1]),
    );
    expect(findings.looks.map(({ reached }) => reached)).toEqual([true, false, false]);
    expect(findings.end).toEqual({ time: end, subjects: 30 });
    expect(rowOf(findings, 'it').decision).not.toBe('undecided');
  });
});

describe('stopping', () => {
  const trial = (bases, comparisons, at = '[20, 40]') => `size: 20
groups: {${Object.entries(bases).map(([name, base]) => `${name}: {parameters: {values: {base: ${base}}}}`)}}
outputs: {y: {times: 1}}
accrual: {duration: 10}
looks: {by: subjects, at: ${at}}
outcomes: {final: {output: y, at: 1}}
endpoints: {mean: {outcome: final, statistic: mean}}
comparisons:\n  ${comparisons.join('\n  ')}\n`;
  const GREATER = 'endpoint: mean, reference: a, alternative: greater, alpha: 0.025';
  const first = async (yaml) => (await simulation(yaml)).replicates(1)[0];

  test('the trial ends with its last comparison', async () => {
    const early = `early: {${GREATER}, spending: pocock}`;
    const stopped = await first(trial({ a: 0, b: 9 }, [early]));
    expect(rowOf(stopped, 'early').sequence).toMatchObject({ stopped: 'efficacy', bounds: { length: 1 } });
    expect([stopped.end.time, sum(stopped.endpoints.map(({ n }) => n))]).toEqual([stopped.looks[0].time, 20]);
    const full = await first(trial({ a: 0, b: 9 }, [early, `once: {${GREATER}}`], '[20, 40], stopWith: [once]'));
    expect([full.end.time, sum(full.endpoints.map(({ n }) => n))]).toEqual([full.looks[1].time, 40]);
    expect(rowOf(full, 'early')).toEqual(rowOf(stopped, 'early'));
  });

  test('what ends the trial must be said if only some comparisons can stop', async () => {
    const rows = [`early: {${GREATER}, spending: pocock}`, `once: {${GREATER}}`];
    await expect(first(trial({ a: 0, b: 9 }, rows))).rejects.toThrow("'stopWith: [early]' ends it there");
    await expect(first(trial({ a: 0, b: 9 }, rows, '[20, 40], stopWith: [erly]'))).rejects.toThrow(
      "did you mean 'early'",
    );
  });

  test('the others are tested where stopWith ends the trial: by their bound, or at their full alpha', async () => {
    const rows = [
      `main: {${GREATER}, groups: [b], spending: pocock}`,
      `spent: {${GREATER}, groups: [c], spending: obrien-fleming}`,
      `once: {${GREATER}, groups: [c]}`,
    ];
    const { replicates } = await simulation(trial({ a: 0, b: 9, c: 1.2 }, rows, '[30, 60], stopWith: [main]'));
    const all = replicates(60);
    expect(all.filter(({ end, looks }) => end.time !== looks[0].time)).toEqual([]);
    // O'Brien and Fleming's function has spent 0.001525 of 0.025 at half way.
    for (const [name, level] of Object.entries({ spent: 0.001525323, once: 0.025 })) {
      const own = all.map((findings) => rowOf(findings, name));
      expect(own.map(({ decision }) => decision)).toEqual(own.map(({ p }) => (p < level ? 'success' : 'failure')));
      expect(new Set(own.map(({ decision }) => decision)).size).toBe(2);
    }
  });

  test.each([
    ['any', 9, 0],
    ['all', 9, 1],
    ['all', -9, 0],
    ['any', -9, 1],
  ])('stopWith an `%s` whose first member has the effect %d ends at look %d', async (rule, effect, look) => {
    const rows = [
      `fast: {${GREATER}, spending: pocock, futility: [0]}`,
      `slow: {${GREATER}}`,
      `both: {${rule}: [fast, slow]}`,
    ];
    const { end, looks } = await first(trial({ a: 0, b: effect }, rows, '[20, 40], stopWith: [both]'));
    expect(end.time).toBe(looks[look].time);
  });

  test('ignoring futility gives what the same trial gives without futility bounds', async () => {
    const scenario = (futility) => {
      const keys = `endpoint: mean, reference: a, alternative: greater, alpha: 0.3`;
      const rows = [`main: {${keys}, adjust: holm, spending: pocock${futility}}`, `once: {${keys}}`];
      const yaml = trial({ a: 0, b: '$effect', c: 0 }, rows, '[24, 42, 60], stopWith: [main]');
      return `${yaml}variables: {effect: 0.2}\nnullCheck: {effect: 0}`;
    };
    const ruled = (await simulation(scenario(', futility: [0.5, 1]'))).replicates(100);
    const free = (await simulation(scenario(''))).replicates(100).map(({ comparisons }) => comparisons);
    expect(ruled.map(({ ignoringFutility }) => ignoringFutility)).toEqual(free);
    expect(ruled.map(({ comparisons }) => comparisons)).not.toEqual(free);
  });

  test.each(
    ['bonferroni', 'holm', 'hochberg', 'dunnett', 'sequence'].flatMap((how) => [
      [how, 'greater', 1],
      [how, 'two-sided', 2],
    ]),
  )(
    'under %s (%s), a group crosses just when its own z passes the bound that is reported',
    async (how, side, sides) => {
      const row = `it: {endpoint: mean, reference: a, test: t, alternative: ${side}, adjust: ${how}, spending: pocock}`;
      const { replicates } = await simulation(trial({ a: 0, b: 0.9, c: 0.7, d: 0.6 }, [row], '[40, 80]'));
      const rows = replicates(150).flatMap(({ comparisons }) => comparisons);
      const passes = ({ statistic, df, sequence }) =>
        -normalQuantile(tCdf(sides === 2 ? -Math.abs(statistic) : -statistic, df)) > sequence.bounds.at(-1);
      expect(rows.map(({ decision }) => decision === 'success')).toEqual(rows.map(passes));
      expect(new Set(rows.map(passes)).size).toBe(2);
    },
  );

  test('crossing on the side of harm stops without success', async () => {
    const findings = await first(
      trial({ a: 9, b: 0 }, ['it: {endpoint: mean, reference: a, benefit: higher, spending: pocock}']),
    );
    expect(rowOf(findings, 'it')).toMatchObject({ decision: 'failure', side: -1, sequence: { stopped: 'futility' } });
  });

  test('a look that cannot be tested leaves its alpha to the next', async () => {
    const { sequence } = rowOf(
      await first(trial({ a: 0, b: 0 }, [`it: {${GREATER}, spending: pocock}`], '[2, 40]')),
      'it',
    );
    expect(sequence.bounds).toEqual([NaN, expect.closeTo(1.959964, 6)]);
  });

  test('a group that crosses passes its alpha on under holm and sequence, but not under bonferroni', async () => {
    const rows = ['bonferroni', 'holm', 'sequence'].map(
      (how) => `${how}: {${GREATER}, spending: pocock, adjust: ${how}}`,
    );
    const barred = `barred: {${GREATER}, spending: pocock, adjust: sequence, groups: [c, b]}`;
    const findings = await first(trial({ a: 0, b: 9, c: -9 }, [...rows, barred], '[30, 60]'));
    // Φ⁻¹(1 - alpha·log(1 + (e - 1)/2)) at alpha 0.0125 and 0.025.
    const [halved, whole] = [2.420414, 2.156999].map((bound) => expect.closeTo(bound, 5));
    const bounds = ['bonferroni', 'holm', 'sequence'].map((name) => rowOf(findings, name, 'c').sequence.bounds[0]);
    expect(bounds).toEqual([halved, whole, whole]);
    expect(rowOf(findings, 'barred', 'b').decision).toBe('failure');
  });

  test('over groups, any stops at the first success and all at the first failure', async () => {
    const keys = `${GREATER}, spending: pocock`;
    const rows = [
      `any: {${keys}, overGroups: any}`,
      `all: {${keys}, overGroups: all, futility: [0]}`,
      `on: {${keys}, overGroups: all}`,
    ];
    const { comparisons } = await first(trial({ a: 0, b: 9, c: -9 }, rows, '[30, 60]'));
    expect(comparisons.map(({ decision, sequence }) => [decision, sequence.stopped, sequence.bounds.length])).toEqual([
      ['success', 'efficacy', 1],
      ['failure', 'futility', 1],
      ['failure', 'end', 2],
    ]);
  });

  test('a term and an adjusted family keep their level, and no result depends on the replicates before', async () => {
    const keys = 'alternative: greater, alpha: 0.2, spending: pocock';
    const rows = [
      `term: {analysis: linear, term: groupb, ${keys}}`,
      `family: {endpoint: mean, reference: a, groups: [b], adjust: holm, ${keys}}`,
    ];
    const yaml = `${trial({ a: 0, b: 0, c: 0 }, rows, '[24, 42, 60]')}analyses: {linear: {formula: final ~ group}}`;
    const { trialOf, evaluate, replicates } = await simulation(yaml);
    const alone = evaluate(trialOf(700)).comparisons;
    const all = replicates(1200);
    expect(all[700].comparisons).toEqual(alone);
    for (const name of ['term', 'family']) {
      expect(errorsFrom(0.2, all, name)).toBeLessThan(4);
    }
  });
});

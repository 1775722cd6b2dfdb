import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { designSection } from '../../src/report/design/section.ts';
import { inputsSection } from '../../src/report/inputs.ts';
import { labelled } from '../../src/report/labelled.ts';
import { library, scratch } from '../run/harness.ts';

const TRIAL = `# A comment that the report keeps.
timeUnit: weeks
replicates: 20
variables: {effect: 0.5}
sweep: {n: [10, 20]}
groups: {pbo: {size: $n}, high: {size: 2 * $n}}
responses:
  hba1c: {type: continuous, times: [0, 26], mean: {pbo: 8, high: [8, 8 - $effect]}, sd: 1, correlation: 0.6}
dropout: {mechanism: MCAR, rate: 0.1, per: 52}
outcomes:
  change: {output: hba1c, at: 26, change: difference, missing: last}
endpoints:
  meanChange: {outcome: change, statistic: mean}
comparisons:
  primary: {endpoint: meanChange, reference: pbo, benefit: lower}
decisions:
  next: {cases: {go: primary}, otherwise: stop}
`;
const WORDS = `description: "First <b>.\\n\\nSecond."
labels: {n: Controls, pbo: Placebo, high: 10 mg, hba1c: HbA1c (%), change: Fall (%), meanChange: Mean fall (%), primary: Main test}
`;

function run(text, options = {}, folder = scratch()) {
  writeFileSync(join(folder, 'trial.yaml'), text);
  return library.run(join(folder, 'trial.yaml'), { threads: 1, ...options });
}

const factsOf = (result) =>
  Object.fromEntries(
    designSection(result).blocks.flatMap(({ items }) => items.map(({ topic, statements }) => [topic, statements])),
  );

describe('labels', () => {
  it('change no number, and reuse the stored replicates', async () => {
    const folder = scratch();
    const out = join(folder, 'out');
    const plain = await run(TRIAL, { out }, folder);
    let reused = 0;
    const worded = await run(TRIAL + WORDS, { out, onProgress: (progress) => (reused = progress.reused) }, folder);
    expect(worded.points).toEqual(plain.points);
    expect(reused).toBe(40);
    const report = readFileSync(join(out, 'report.html'), 'utf8');
    expect(report).toContain('<p>First &#60;b&#62;.</p><p>Second.</p>');
    expect(report).toContain('# A comment that the report keeps.');
    // Between the design, which defines the names, and the inputs, no name is left.
    const results = report.slice(report.indexOf('id="results"'), report.indexOf('<pre>')).replace(/<[^>]*>/g, ' ');
    expect(results).toContain('10 mg vs Placebo');
    expect(results).not.toMatch(/\b(pbo|hba1c|meanChange|primary)\b/);
  });

  it('refuse a name that does not exist, at its place', async () => {
    await expect(run(`${TRIAL}labels: {hbA1c: x}\n`)).rejects.toMatchObject({
      reason: expect.stringContaining("did you mean 'hba1c'?"),
      place: { line: 18, column: 10 },
    });
  });

  it('keep two groups apart that have one label', async () => {
    const { points } = labelled(await run(`${TRIAL}labels: {pbo: Arm, high: Arm}\n`));
    expect(points[0].groups.map(({ group }) => group)).toEqual(['Arm [pbo]', 'Arm [high]']);
  });

  it("do not give a slope its covariate's label", async () => {
    const { points } = labelled(
      await run(`${TRIAL.replace('endpoints:', '  base: {output: hba1c, at: 0}\nendpoints:')}analyses: {ancova: {formula: change ~ base + group}}
labels: {base: Baseline (%)}
`),
    );
    expect(points[0].estimates[1].term).toBe('Coefficient of Baseline (%)');
  });

  it("stand for the terms in a fit's reason, and for none of its other words", () => {
    const { fits } = labelled({
      command: 'fit',
      labels: { a: 'Residual SD', omega: 'Spread' },
      inputs: { scenario: {} },
      estimates: [],
      fits: [{ reason: 'omega and a are on a boundary; the data cannot identify omega' }],
    });
    expect(fits[0].reason).toBe('Spread and Residual SD are on a boundary; the data cannot identify Spread');
  });

  it("take a term's from its model", async () => {
    const result = await run(`model: |
  function() {
    ini({ level <- 5; label("Typical level (mg/L)"); eta ~ 1; noise <- 1 })
    model({ y <- level + eta; y ~ add(noise) })
  }
size: 10
outputs: {y.obs: {times: [1, 2]}}
analyses: {fit: {method: focei}}
`);
    expect(labelled(result).points[0].estimates[0].term).toBe('Typical level (mg/L) [level]');
  });
});

describe('the design in words', () => {
  it('says what holds at every point, what varies, and what was set', async () => {
    expect(factsOf(await run(TRIAL + WORDS, { set: { effect: 0.75 } }))).toMatchObject({
      'Groups and sizes': [
        'There are 2 groups: Placebo ({10 or 20}) and 10 mg ({20 or 40}). They have {30 or 60} subjects in all. (Varies with Controls.)',
      ],
      Responses: [
        expect.stringMatching(/^Placebo — .* mean 8 and SD 1/),
        expect.stringMatching(/^10 mg — .* mean 8 and 7.25 /),
      ],
      Dropout: ['Subjects leave completely at random, at a constant hazard that takes 10% by 52 weeks.'],
      Outcomes: [expect.stringContaining('change from baseline (0 weeks) of HbA1c (%) at 26 weeks. A missing value')],
      Decisions: ['next: go if Main test succeeds; stop if no case succeeds.'],
      'Set for this run': [expect.stringContaining('effect = 0.75')],
    });
  });

  it('gives each version of a statement with the points at which it is true', async () => {
    const swept = TRIAL.replace('{n: [10, 20]}', '{n: [10, 20], fill: [last, exclude]}').replace(
      'missing: last',
      'missing: $fill',
    );
    expect(factsOf(await run(swept)).Outcomes).toEqual([
      expect.stringMatching(/^With fill = last: .* last one seen\.$/),
      expect.stringMatching(/^With fill = exclude: .* at 26 weeks\.$/),
    ]);
  });

  it('counts only the groups that have subjects in a default block', async () => {
    const trial = TRIAL.slice(0, TRIAL.indexOf('decisions'))
      .replace('groups: {', 'randomisation: {}\ngroups: {low: {size: 0}, ')
      .replace('{pbo: 8,', '{low: 8, pbo: 8,');
    expect(factsOf(await run(trial))['Groups and sizes']).toContain('Randomisation is in permuted blocks of 4.');
  });

  it.each(['1/2', 'a: b', '007', 'true', '$5'])('keeps the pinned text %s text, also in the command', async (tag) => {
    const trial = `${TRIAL}covariates: {TAG: $tag}\n`.replace('{effect: 0.5}', '{effect: 0.5, tag: x}');
    const result = await run(trial, { set: { tag: JSON.stringify(tag).replace('$', () => '$$') } });
    expect(factsOf(result).Subjects).toEqual([`TAG is “${tag}”.`]);
    const [, typed] = /--set 'tag=(.*)'/.exec(inputsSection(result).blocks[1].text);
    expect((await run(trial, { set: { tag: typed } })).inputs.digest).toBe(result.inputs.digest);
  });

  it("names a contrast's scale, and says that a group's own value is not drawn", async () => {
    const facts = factsOf(
      await run(`size: 30
parameters: {source: population-uncertain, values: {e: 0.5}, standardErrors: {e: 0.1}, scales: {e: identity}}
groups: {a: {parameters: {values: {e: 0}}}, b: {}}
responses: {r: {type: binary, probability: invlogit(e)}}
analyses:
  glm: {formula: r ~ group, family: binomial, contrasts: {gain: {factor: group, level: b, reference: a}}}
`),
    );
    expect(facts['Models fitted'][0]).toContain('gain is the log odds ratio, b against a.');
    expect(facts.Uncertainty[1]).toContain("A group's own value stands in for the draw");
  });

  it('says where the values come from that the scenario leaves to a control stream', async () => {
    const result = await run(`model: ${resolve('scenarios/models/pressure.ctl')}
parameters: {values: {THETA1: 5}}
covariates: {WT: 75}
size: 2
outputs: {pressure: {variable: Y, items: {FLAG: 2}, times: 0}}
`);
    expect(factsOf(result).Parameters).toEqual([
      'The scenario states THETA1 = 5.',
      'Any other parameter has the initial value that is written in the model.',
    ]);
  });

  it('is made from the scenario alone where a result has no text', async () => {
    const result = await run(TRIAL);
    expect(factsOf({ ...result, inputs: { ...result.inputs, text: undefined } })).toEqual(factsOf(result));
  });

  it('describes a result that the first release stored', () => {
    const facts = factsOf(JSON.parse(readFileSync('test/fixtures/stored-run/format-1/result.json', 'utf8')));
    expect(Object.keys(facts)).toEqual(expect.arrayContaining(['Groups and sizes', 'Model', 'Outcomes', 'Success']));
  });
});

import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import Papa from 'papaparse';
import { afterAll, describe, expect, it } from 'vitest';
import { fit, run } from '../../src/index.ts';
import { estimandSections } from '../../src/report/run/estimands.ts';
import { sweepOf } from '../../src/report/run/sweep.ts';
import { scratchFolder } from '../result/scenarios.ts';

const folder = scratchFolder();
afterAll(() => rmSync(folder, { recursive: true }));

const MMRM = 'y ~ base*time + group*time + SITE + us(time | id)';
const trial = {
  size: 40,
  covariates: { SITE: { categories: { north: 0.5, south: 0.5 } } },
  groups: { placebo: {}, active: {} },
  responses: { y: { type: 'continuous', times: [0, 2, 4], mean: 20, sd: 5, correlation: 0.6 } },
  intercurrent: { stop: { rate: 0.4, withdraw: 1 } },
};
const outcomes = { base: { output: 'y', at: 0 }, final: { output: 'y', at: 4 } };
const evaluation = {
  outcomes,
  analyses: {
    hypothetical: {
      formula: MMRM,
      where: 'time > 0',
      ignoreAfter: ['stop'],
      contrasts: { week4: { factor: 'group', level: 'active', reference: 'placebo', at: { time: 4 } } },
    },
    policy: { formula: 'final ~ base + group', impute: { formula: MMRM, where: 'time > 0', imputations: 3 } },
  },
  comparisons: {
    first: { analysis: 'hypothetical', term: 'week4' },
    second: { analysis: 'policy', term: 'groupactive' },
  },
};

describe("a replicate's records under two estimands", async () => {
  const [simulated, out] = [join(folder, 'run'), join(folder, 'fit')];
  const [point] = (await run({ ...trial, ...evaluation }, { threads: 1, out: simulated, records: true })).points;
  const comparisons = { ...evaluation.comparisons, second: { ...evaluation.comparisons.second, tippingPoint: true } };
  const data = { file: join(simulated, 'records.csv') };
  const result = await fit({ ...evaluation, comparisons, data }, { threads: 1, out });

  it("do not count an event's own rows as missing values", () => {
    expect(point.intercurrent[0].share).toBeGreaterThan(0);
    expect([point.analyses[0].meanRowsLeftOut, result.fits[0].rowsLeftOut]).toEqual([0, 0]);
  });

  it('have a CSV column for a field that the first row lacks', () => {
    const text = readFileSync(join(out, 'comparisons.csv'), 'utf8').trimEnd();
    const rows = Papa.parse(text, { header: true, dynamicTyping: true }).data;
    expect(rows.map(({ tippingPoint }) => tippingPoint)).toEqual([null, expect.any(Number)]);
    expect(rows[1].tippingPoint).toBe(result.comparisons[1].tippingPoint);
  });
});

it('draws one effect on one axis whatever its names, and a term in other units apart', async () => {
  const panels = async (scenario) => {
    const [{ blocks }] = estimandSections(sweepOf(await run(scenario, { threads: 1, replicates: 8 })));
    return new Set(blocks[0].plot.layers[0].data.map(({ panel }) => panel)).size;
  };
  expect(await panels({ ...trial, ...evaluation })).toBe(1);
  const comparisons = { ...evaluation.comparisons, second: { analysis: 'policy', term: 'base' } };
  expect(await panels({ ...trial, ...evaluation, comparisons })).toBe(2);
});

it('names the baseline when an MMRM has it as both a visit and a covariate', async () => {
  await expect(run({ ...trial, outcomes, analyses: { all: { formula: MMRM } } }, { threads: 1 })).rejects.toThrow(
    "if that is the baseline, leave it out with 'where'",
  );
});

import { expect, test } from 'vitest';
import { planOf } from '../outcomes/support.ts';
import { replicator } from '../properties/support.ts';

const POSTERIOR = 'endpoint: rate, reference: control, test: posterior';
const design = (decision = '{cases: {go: works, noGo: poor}, otherwise: consider}') => `
groups: {control: {size: 20}, drug: {size: 40}}
responses:
  y: {type: binary, probability: {control: 0.2, drug: 0.3}}
accrual: {duration: 12}
randomisation: {block: 3}
looks: {by: subjects, at: [30, 60]}
outcomes: {responded: {output: y, at: 0}}
endpoints: {rate: {outcome: responded, statistic: proportion}}
comparisons:
  works: {${POSTERIOR}, alternative: greater, probability: 0.9}
  poor: {${POSTERIOR}, alternative: less, margin: 0.2, probability: 0.8}
adapt: [{look: 1, comparison: works, drop: predictiveProbability < 0.1}]
decisions: {next: ${decision}}`;

async function trials() {
  const conduct = replicator(await planOf(design()), 3);
  return Array.from({ length: 40 }, (_, replicate) => {
    const { comparisons, endpoints, looks } = conduct(replicate);
    return { ...comparisons[0], sizes: endpoints.map(({ n }) => n), looks: looks.length };
  });
}

test('a comparison without spending counts its success at the last look', async () => {
  const endings = (await trials()).map(({ decision, sequence, looks }) => `${decision} ${sequence.stopped} ${looks}`);
  expect(new Set(endings)).toEqual(new Set(['success efficacy 2', 'failure end 2', 'failure futility 1']));
});

test('blocks without strata give a look the planned ratio', async () => {
  const stopped = (await trials()).filter(({ looks }) => looks === 1);
  expect(new Set(stopped.map(({ sizes }) => sizes.join(':')))).toEqual(new Set(['10:20']));
});

test('a decision says where the trials that a rule stops go, if not to its no-go', async () => {
  const lastRule = async (decision) => (await planOf(design(decision))).evaluation.decisions[0].choices.at(-1).when;
  expect(await lastRule()).toBe('no case succeeds, as when a rule closes drug');
  expect(await lastRule('{cases: {go: works}, otherwise: noGo}')).toBe('no case succeeds');
});

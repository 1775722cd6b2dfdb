import { expect, test } from 'vitest';
import { fitData } from '../estimate/nonlinear/support.ts';
import { failure, model, rows, trialOf } from './support.ts';

const STREAM = model(`$PROBLEM stops
$INPUT ID TIME DV GOAL
$PRED
IF (GOAL.LT.0) EXIT 1 10
N = 0
DO WHILE (N.LT.GOAL*TIME)
  N = N + 1
ENDDO
Y = N + THETA(1) + EPS(1)
$THETA 1
$OMEGA 0 FIX
$SIGMA 1`);

const trial = (goal, output) => `${STREAM}size: 1\ncovariates: {GOAL: ${goal}}\noutputs: {${output}: {times: [1, 2]}}`;

test('a loop may take all of its 200 turns', async () => {
  expect(rows(await trialOf(trial(100, 'N')), 'N')).toEqual([100, 200]);
});

test.each(['Y', 'N'])(
  'a simulation of %s stops at an EXIT, or past the limit of a loop, and names it',
  async (name) => {
    expect(await failure(trial(-1, name))).toMatch(
      /^RunError 5:\d+: '.' has no value, since this EXIT was reached.* time 1/,
    );
    expect(await failure(trial(150, name))).toMatch(/^RunError 7:\d+: .*DO WHILE did not end .* 200 turns.* time 2/);
  },
);

test('a fit that cannot start says where the code may have left', async () => {
  const fit = fitData(STREAM, 'ID,TIME,DV,GOAL\n1,1,2,-1\n2,1,3,1');
  await expect(fit).rejects.toThrow(/may have rejected these values, at \S+:5:\d+ or \S+:7:\d+/);
});

import { describe, expect, test } from 'vitest';
import { evaluate, longitudinal } from '../../model/evaluate.ts';

function observe(inputs: string, fields: string) {
  const model = longitudinal(inputs, `DEFINITION:\ny = {${fields}}`);
  return { model, y: model.observations[0] };
}

const relativelyNear = (values: number[], expected: number[]) =>
  expect(values.map((value, index) => value / expected[index])).toEqual(expected.map(() => expect.closeTo(1, 8)));

test.each([
  ['normal', 'errorModel=constant(a)', 3],
  ['normal', 'errorModel=proportional(b)', 4],
  ['normal', 'errorModel=combined1(a, b)', 7],
  ['normal', 'errorModel=combined2(a, b)', 5],
  ['normal', 'errorModel=proportionalc(b, c)', 40],
  ['normal', 'errorModel=combined1c(a, b, c)', 43],
  ['normal', 'errorModel=combined2c(a, b, c)', Math.hypot(3, 40)],
  ['normal', 'sd=a*c', 6],
  ['logNormal', 'errorModel=proportional(b)', 0.4 * Math.LN10],
  ['logitNormal, min=0, max=15', 'errorModel=proportional(b)', 0.4 * Math.LN2],
])('%s with %s', (distribution, error, sd) => {
  const { model, y } = observe('a, b, c', `distribution=${distribution}, prediction=10, ${error}`);
  relativelyNear(evaluate(model, [y.sd], { a: 3, b: 0.4, c: 2 }), [sd]);
});

describe('counts', () => {
  const logMass = (fields: string, given: Record<string, number>) => {
    const { model, y } = observe('mu, p0, k', `type=count, ${fields}`);
    return evaluate(model, [y.logMass], given)[0];
  };

  test.each(['P(y=k) = exp(-mu)*mu^k/factorial(k)', 'log(P(y=n)) = n*log(mu) - mu - factln(n)'])('%s', (fields) => {
    expect(logMass(fields, { mu: 400, observed: 410, k: 9 })).toBeCloseTo(-4.0511915271, 9); // R: dpois(410, 400, log = TRUE)
    expect(logMass(fields, { mu: 0, observed: 0 })).toBe(0);
    expect(logMass(fields, { mu: 0, observed: 1 })).toBe(-Infinity);
  });

  test('branches may mix masses and their logs, and a count that none covers is impossible', () => {
    const fields = 'rest = 1 - p0  if k == 0  P(y=k) = p0  elseif k <= 2  log(P(y=k)) = log(rest/2)  end';
    const masses = [0, 1, 2, 3].map((observed) => Math.exp(logMass(fields, { p0: 0.2, observed })));
    expect(masses).toEqual([0.2, 0.4, 0.4, 0].map((mass) => expect.closeTo(mass, 12)));
  });
});

describe('categories', () => {
  const probabilities = (statements: string, x = 0) => {
    const { model, y } = observe('x', `type=categorical, categories={a, b, c}, ${statements}`);
    return evaluate(model, y.probabilities, { x });
  };

  test.each([
    'P(y=a) = 0.2, P(y=b) = 0.3',
    'P(y=c) = 0.5, log(P(y=a)) = log(0.2)',
    'P(y<=a) = 0.2, P(y<=b) = 0.5',
    'P(y=a) = 0.2, probit(P(y<=b)) = x',
    'logit(P(y>=b)) = log(4), logit(P(y>b)) = x',
    'half = 0.5  if x > 1  P(y=a) = 0  else  P(y=a) = 0.2  end  P(y<c) = half',
  ])('%s', (statements) => relativelyNear(probabilities(statements), [0.2, 0.3, 0.5]));

  test('cumulative links keep their digits in both tails', () => {
    const logits = 'logit(P(y<=a)) = x, logit(P(y<=b)) = x + 1';
    relativelyNear(probabilities(logits, 50), [1, Math.exp(-50) - Math.exp(-51), Math.exp(-51)]);
    relativelyNear(probabilities(logits, -50), [Math.exp(-50), Math.exp(-49) - Math.exp(-50), 1]);
    // R: pnorm(-10) - pnorm(-11), pnorm(-11)
    relativelyNear(probabilities(logits.replaceAll('logit', 'probit'), 10), [1, 7.619661958e-24, 1.910659574e-28]);
  });

  test('Markov chains, by steps and in continuous time', () => {
    const chain = (statements: string) => {
      const { model, y } = observe('', `type=categorical, categories={1, 2}, dependence=Markov, ${statements}`);
      return [
        y.markov.continuousTime,
        ...[y.probabilities, ...y.markov.matrix].map((row) => evaluate(model, row).join()),
      ];
    };
    expect(chain('P(y_1=2) = 0.25  P(y=1|y_p=1) = 0.875  P(y=2|y_p=2) = 1')).toEqual([
      false,
      '0.75,0.25',
      '0.875,0.125',
      '0,1',
    ]);
    expect(chain('transitionRate(1, 2) = 3')).toEqual([true, '0.5,0.5', '-3,3', '0,0']);
  });
});

test('events', () => {
  expect(observe('h', 'type=event, hazard=h').y).toMatchObject({ maxEvents: Infinity, intervalCensored: false });
  const fields =
    'type=event, hazard=h, maxEventNumber=2, eventType=intervalCensored, intervalLength=5, rightCensoringTime=60';
  expect(observe('h', fields).y).toMatchObject({
    maxEvents: 2,
    intervalCensored: true,
    intervalLength: 5,
    rightCensoringTime: 60,
  });
});

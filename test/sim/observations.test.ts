import { describe, expect, it } from 'vitest';
import { at, everyone, expectMean, expectMoments, failure, model, rows, simulator, trialOf } from './support.ts';

const observing = (definitions, outputs, values = '', size = 8000) =>
  `${model(`[LONGITUDINAL]\ninput = {m, a}\nEQUATION:\nf = m\nh = m*a\nDEFINITION:\n${definitions}`)}size: ${size}
parameters: {values: {m: 10, a: 3}}
outputs: {${outputs}}
groups: {g: {parameters: {values: {${values}}}}}`;

describe('continuous observations', () => {
  it.each([
    ['combined1', 7],
    ['combined2', 5],
  ])('have the SD of %s', async (errorModel, sd) => {
    const trial = await trialOf(
      observing(`y = {distribution=normal, prediction=f, errorModel=${errorModel}(a, 0.4)}`, 'y: {times: 0}'),
    );
    expectMoments(at(trial, 'y', 0), 10, sd);
  });

  it('are censored at the limit of quantification', async () => {
    const trial = await trialOf(
      observing('y = {distribution=normal, prediction=f, errorModel=constant(a)}', 'y: {times: 0, lloq: 7}'),
    );
    const { values, censored } = trial.rows.get('y');
    expectMean(Array.from(censored), 0.158655);
    expect(Array.from(censored)).toEqual(Array.from(values, (value) => Number(value <= 7)));
    expect(Math.min(...values)).toBe(7);
  });

  it('stop the run if they are not finite', async () => {
    expect(
      await failure(
        observing('y = {distribution=logNormal, prediction=f, errorModel=constant(a)}', 'y: {times: 2}', 'm: -1'),
      ),
    ).toBe(
      "RunError 8:3: 'y' is NaN, from the prediction -1 and the SD 3, in group 'g', subject 1, time 2, with m = -1, a = 3",
    );
  });
});

describe('counts', () => {
  const POISSON = 'log(P(y=k)) = -m + k*log(m) - factln(k)';
  const counting = (mass, values, size = 8000) => observing(`y = {type=count, ${mass}}`, 'y: {times: 0}', values, size);

  it.each([
    ['Poisson', POISSON, 'm: 0.3', 0.3, 0.3, 8000],
    ['Poisson about the end of the small counts', POISSON, 'm: 33', 33, 33, 8000],
    ['Poisson with a large mean', POISSON, 'm: 1e6', 1e6, 1e6, 500],
    [
      'binomial',
      'P(y=k) = factorial(40)/(factorial(k)*factorial(40 - k))*m^k*(1 - m)^(40 - k)',
      'm: 0.9',
      36,
      3.6,
      8000,
    ],
    ['geometric', 'P(y=k) = m*(1 - m)^k', 'm: 0.02', 49, 2450, 8000],
    [
      'zero-inflated',
      'if k == 0\nlp = log(0.5)\nelse\nlp = log(0.5) - m + k*log(m) - factln(k)\nend\nlog(P(y=k)) = lp',
      'm: 400',
      200,
      40200,
      4000,
    ],
    [
      'two-humped',
      'P(y=k) = 0.5*exp(-50 + k*log(50) - factln(k)) + 0.5*exp(-m + k*log(m) - factln(k))',
      'm: 450',
      250,
      40250,
      2000,
    ],
  ])('follow a %s law', async (_, mass, values, mean, variance, size) => {
    expectMoments(at(await trialOf(counting(mass, values, size)), 'y', 0), mean, Math.sqrt(variance));
  });

  it('are 0 for a mean of 0', async () => {
    expect(at(await trialOf(counting(POISSON, 'm: 0', 2)), 'y', 0)).toEqual([0, 0]);
  });

  it.each([
    ['P(y=k) = 0.25*0.5^k', 'add up to 0.5, not 1'],
    ['P(y=k) = 0.5^k', 'add up to more than 1'],
    ['P(y=k) = -0.5^k', 'negative or not a number, for a count of 0'],
  ])('refuse %s', async (mass, words) => {
    expect(await failure(counting(mass, '', 1))).toMatch(
      new RegExp(`^RunError 8:3: 'y' has .*${words}, in group 'g', subject 1, time 0`),
    );
  });

  it.each([
    ['Poisson', '-m + k*log(m) - factln(k)', 'm: 6'],
    ['negative binomial', 'gammaln(k + 2.5) - gammaln(2.5) - factln(k) + 2.5*log(1 - m) + k*log(m)', 'm: 0.5'],
    ['binomial', 'factln(12) - factln(k) - factln(12 - k) + k*log(m) + (12 - k)*log(1 - m)', 'm: 0.7'],
    ['geometric', 'log(1 - exp(-m)) - m*k', 'm: 0.8'],
  ])('are the same by the recurrence of a %s mass as by each probability on its own', async (_, logMass, values) => {
    // The root changes no probability, and has no recurrence.
    const [quick, slow] = await Promise.all(
      ['', ' + 1e-30*sqrt(k)'].map((more) => trialOf(counting(`log(P(y=k)) = ${logMass}${more}`, values, 500))),
    );
    expect(at(quick, 'y', 0)).toEqual(at(slow, 'y', 0));
  });
});

describe('categories', () => {
  it('that are words have levels', async () => {
    const trial = await trialOf(
      observing('y = {type=categorical, categories={mild, bad}, P(y=mild) = m/10}', 'y: {times: 0}', 'm: 8'),
    );
    expect(trial.rows.get('y').levels).toEqual(['mild', 'bad']);
    expectMean(at(trial, 'y', 0), 0.2);
  });

  it('need probabilities from 0 to 1', async () => {
    expect(
      await failure(observing('y = {type=categorical, categories={0, 1}, P(y=1) = m/10}', 'y: {times: 0}', 'm: 12')),
    ).toContain(
      "RunError 8:3: 'y' has the probabilities -0.2, 1.2, which are not all from 0 to 1, in group 'g', subject 1, time 0",
    );
  });

  const rates = [
    [1, 2, 0.2],
    [1, 3, 0.1],
    [2, 1, 0.5],
    [2, 3, 0.4],
    [3, 2, 0.05],
  ].map(([from, to, rate]) => `transitionRate(${from},${to}) = ${rate}*m`);
  const chain = `y = {type=categorical, categories={1, 2, 3}, dependence=Markov\nP(y_1=1) = 1\nP(y_1=2) = 0\n${rates.join('\n')}}`;

  it.each([
    // The first row of Matrix::expm(2.5 Q) in R, and the stationary law.
    [1, [0.5755775, 0.1447971, 0.2796254]],
    [1e9, [5 / 42, 3 / 42, 34 / 42]],
  ])('move in continuous time, at %d times the rates', async (speed, shares) => {
    const states = at(await trialOf(observing(chain, 'y: {times: [1, 1.5, 3.5]}', `m: ${speed}`)), 'y', 3.5);
    for (const [index, share] of shares.entries()) {
      expectMean(
        states.map((state) => state === index + 1),
        share,
      );
    }
  });
});

describe('events', () => {
  const event = (options, outputs, values = 'm: 0.1, a: 1', size = 8000) =>
    observing(`e = {type=event, hazard=h${options}}`, outputs, values, size);
  const courses = (trial) =>
    everyone(trial, (subject) => ({ times: rows(trial, 'time', subject), values: rows(trial, 'e', subject) }));

  it('are censored at the end of follow-up', async () => {
    const all = courses(await trialOf(event(', maxEventNumber=1', 'e: {until: 10}')));
    expect(all.every(({ times, values }) => values.length === 1 && (times[0] === 10) === (values[0] === 0))).toBe(true);
    expectMean(
      all.map(({ values }) => values[0] === 0),
      Math.exp(-1),
    );
  });

  it('are the same with or without another output', async () => {
    const followUp = async (others) => {
      const trial = await trialOf(
        `${event(', maxEventNumber=1', `e: {until: 10, terminal: true}${others}`, 'm: 0.1, a: 1', 200)}\ndropout: {mechanism: MCAR, rate: 0.5}`,
      );
      return courses(trial).map(({ times, values }) => [times.at(-1), values.at(-1)]);
    };
    const alone = (await followUp('')).map(([time, seen]) => [expect.closeTo(time, 12), seen]);
    expect(await followUp(', f: {times: [0, 3]}')).toEqual(alone);
  });

  it('repeat as a Poisson process, in every replicate', async () => {
    const simulate = await simulator(event('', 'e: {until: 10}', 'm: 3, a: 1', 1500));
    for (const replicate of [0, 1]) {
      const all = courses(simulate(replicate).trial);
      expectMoments(
        all.map(({ values }) => values.length - 1),
        30,
        Math.sqrt(30),
      );
      expect(
        all.every(
          ({ times, values }) => times.every((time, i) => i === 0 || time > times[i - 1]) && values.at(-1) === 0,
        ),
      ).toBe(true);
    }
  });

  it('are known only at assessments if interval-censored', async () => {
    const trial = await trialOf(
      event(', maxEventNumber=1, eventType=intervalCensored, intervalLength=4', 'e: {until: 10}'),
    );
    const seen = courses(trial).map(({ times, values }) => `${times} ${values}`);
    expect(new Set(seen)).toEqual(new Set(['4 1', '4,8 0,1', '4,8,10 0,0,1', '4,8,10 0,0,0']));
    expectMean(
      seen.map((course) => course === '4,8 0,1'),
      Math.exp(-0.4) - Math.exp(-0.8),
    );
  });

  it('end the other records only if terminal', async () => {
    const attended = async (terminal) =>
      at(await trialOf(event(', maxEventNumber=1', `e: {until: 10, terminal: ${terminal}}, f: {times: 5}`)), 'f', 5)
        .length;
    expect(await attended(false)).toBe(8000);
    expect(Math.abs((await attended(true)) / 8000 - Math.exp(-0.5))).toBeLessThan(4 * Math.sqrt(0.24 / 8000));
  });

  it('stop the run for a hazard that is negative or runs away', async () => {
    expect(await failure(event('', 'e: {until: 10}', 'm: -1', 1))).toMatch(
      /^RunError 8:3: .*hazard.*, in group 'g', subject 1, time 0, with m = -1/,
    );
    expect(await failure(event('', 'e: {until: 10}', 'm: 1e9', 1))).toMatch(
      /^RunError 8:3: 'e' is past the limit of 100,000 events/,
    );
  });
});

import { clauses, type Times, type Wording } from '../../keys/wording.ts';

type Quantity = number | string;
type Quantities = Quantity | readonly Quantity[];

/** A response's keys as one group has them, in a scenario that has been checked. */
export interface ResponseOfGroup {
  readonly times?: Times;
  readonly correlation?: number | { readonly ar1: number } | readonly unknown[];
  readonly mean: Quantities;
  readonly sd: Quantities;
  readonly scale?: string;
  readonly probability: Quantities;
  readonly probabilities: readonly Quantities[];
  readonly oddsRatio?: Quantities;
  readonly median?: Quantity;
  readonly shape?: Quantity;
  readonly hazard: Quantities;
  readonly hazardRatio?: Quantities;
  readonly breaks?: Times;
  readonly cured?: Quantity;
  readonly until?: number;
  readonly terminal?: boolean;
  readonly rate: Quantity;
  readonly dispersion?: Quantity;
}

/** One value, or one for each time or period. */
function values(quantities: Quantities, say: Wording): string {
  return say.list([quantities].flat().map(say.value));
}

function atVisits(distribution: string, { times = 0, correlation }: ResponseOfGroup, say: Wording): string {
  const visits = `${distribution}, ${say.times(times)}`;
  if (correlation === undefined) {
    return visits;
  }
  if (typeof correlation === 'number') {
    return `${visits}, with a latent correlation of ${say.value(correlation)} between any two times`;
  }
  return 'ar1' in correlation
    ? `${visits}, with a latent correlation of ${say.value(correlation.ar1)} between neighbouring times (AR(1))`
    : `${visits}, with the scenario's matrix of latent correlations`;
}

export function describeContinuous(response: ResponseOfGroup, say: Wording): string {
  const family = response.scale?.toLowerCase() === 'log' ? 'log-normal, its logarithm having' : 'normal, with';
  return atVisits(`${family} mean ${values(response.mean, say)} and SD ${values(response.sd, say)}`, response, say);
}

export function describeBinary(response: ResponseOfGroup, say: Wording): string {
  return atVisits(`binary, with probability ${values(response.probability, say)}`, response, say);
}

export function describeOrdinal(response: ResponseOfGroup, say: Wording): string {
  const { probabilities, oddsRatio = 1 } = response;
  const byTime = Array.isArray(probabilities[0]) ? probabilities : [probabilities.flat()];
  const distribution = clauses(
    `ordinal, its categories from 0 up having the probabilities ${byTime.map((own) => values(own, say)).join(', then ')}`,
    oddsRatio !== 1 && `after which the odds of being above each are multiplied by ${values(oddsRatio, say)}`,
  );
  return atVisits(distribution, response, say);
}

function followUp({ until, times }: ResponseOfGroup, say: Wording): string {
  if (times !== undefined) {
    return `assessed ${say.times(times)}`;
  }
  return `followed until ${until === undefined ? 'the trial ends' : say.time(until)}`;
}

export function describeEvent(response: ResponseOfGroup, say: Wording): string {
  const { median, shape = 1, hazard, hazardRatio = 1, breaks, cured = 0, terminal } = response;
  const family = shape === 1 ? 'exponential' : `Weibull (shape ${say.value(shape)})`;
  return clauses(
    median === undefined
      ? `an event with a hazard of ${values(hazard, say)}`
      : `an event whose ${hazardRatio === 1 ? '' : 'base '}time is ${family} with a median of ${typeof median === 'number' ? say.duration(median) : say.value(median)}`,
    hazardRatio !== 1 && `the hazard being multiplied by ${values(hazardRatio, say)}`,
    breaks !== undefined && `in periods that change ${say.times(breaks)}`,
    cured !== 0 && `but for a share of ${say.value(cured)} who never have it`,
    followUp(response, say),
    terminal && "and ending all of the subject's records",
  );
}

export function describeRecurrent(response: ResponseOfGroup, say: Wording): string {
  const { rate, dispersion = 0 } = response;
  return clauses(
    `a recurrent event, at a mean rate of ${say.value(rate)} in ${say.duration(1)}`,
    dispersion === 0 ? 'with Poisson counts' : `with negative binomial counts of dispersion ${say.value(dispersion)}`,
    followUp(response, say),
  );
}

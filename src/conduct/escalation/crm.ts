import type { Site } from '../../errors/site.ts';
import { list, number } from '../../keys/schema.ts';
import type { Written } from '../../keys/variants.ts';
import { posteriorMeans } from '../../numerics/posterior-means.ts';
import {
  COHORT_KEYS,
  cachedByCounts,
  type DoseCounts,
  describeCohorts,
  type EscalationDesign,
  nearestTo,
  PRIOR_SD,
  PROBABILITY,
  planCohorts,
  planTarget,
  saturatedLogLikelihood,
  TARGET,
} from './design.ts';

const USUAL_SD = Math.sqrt(1.34);

const KEYS = {
  target: TARGET,
  ...COHORT_KEYS,
  skeleton: list("For crm: a first guess at each dose's rate of toxicity, rising.", { type: 'number', ...PROBABILITY }),
  sd: number("For crm: the prior SD of the log of the skeleton's power. Default √1.34.", PRIOR_SD),
} as const;

export interface PowerModel {
  readonly skeleton: readonly number[];
  readonly sd: number;
}

const TOLERANCE = 1e-7;

export const crm: EscalationDesign<PowerModel & { readonly target: number }, typeof KEYS> = {
  label: 'CRM',
  describe({ target = 0, skeleton = [], sd, ...sizes }: Written<typeof KEYS>, say) {
    const model = `The skeleton is ${say.list(skeleton.map(say.value))}, with a prior SD of ${say.value(sd ?? USUAL_SD)}.`;
    return `The target rate is ${say.percent(target)}. ${model} ${describeCohorts(sizes)}`;
  },
  keys: KEYS,
  plan(written: Written<typeof KEYS>, site, groups) {
    const skeleton = written.skeleton ?? site.fail("crm needs 'skeleton', a guess at each dose's rate of toxicity");
    checkSkeleton(skeleton, site.at('skeleton'), groups);
    const options = { target: planTarget(written, site), skeleton, sd: written.sd ?? USUAL_SD };
    return { ...planCohorts(written, site), options };
  },
  aim: ({ target }) => [target, target],
  createRules(options) {
    const { target, skeleton } = options;
    const select = cachedByCounts((counts) => {
      const power = Math.exp(meanLogPower(options, counts));
      const estimates = skeleton.map((guess) => guess ** power);
      return nearestTo(target, estimates);
    });
    return {
      next: (counts, { dose, evaluable, toxicities }) =>
        Math.min(select(counts), toxicities / evaluable >= target ? dose : dose + 1),
      select,
    };
  },
};

function checkSkeleton(skeleton: readonly number[], site: Site, groups: readonly string[]): void {
  if (skeleton.length !== groups.length) {
    site.fail(`'skeleton' needs a value for each of the ${groups.length} groups, but has ${skeleton.length}`);
  }
  const dose = skeleton.findIndex((guess, index) => guess <= skeleton[index - 1]);
  if (dose >= 0) {
    site.at(dose).fail(`'skeleton' must rise with the dose, but ${skeleton[dose]} follows ${skeleton[dose - 1]}`);
  }
}

/** The posterior mean of β, where a dose's rate of toxicity is its guess to the power exp(β). */
export function meanLogPower({ skeleton, sd }: PowerModel, counts: DoseCounts): number {
  const { evaluable, toxicities } = counts;
  const logGuesses = skeleton.map(Math.log);
  const saturated = saturatedLogLikelihood(counts);
  const [mean] = posteriorMeans((z) => {
    const power = Math.exp(sd * z);
    let logLikelihood = -saturated;
    for (let dose = 0; dose < evaluable.length; dose++) {
      const logRate = power * logGuesses[dose];
      const spared = evaluable[dose] - toxicities[dose];
      logLikelihood += toxicities[dose] > 0 ? toxicities[dose] * logRate : 0;
      logLikelihood += spared > 0 ? spared * Math.log(-Math.expm1(logRate)) : 0;
    }
    return { logLikelihood, values: [z] };
  }, TOLERANCE);
  return sd * mean;
}

import type { Site } from '../../errors/site.ts';
import { checkMapByGroup } from '../../keys/checks.ts';
import { element, interval, named, number } from '../../keys/schema.ts';
import type { Written } from '../../keys/variants.ts';
import { chancesAbove, type LogisticModel } from './blrm-posterior.ts';
import {
  COHORT_KEYS,
  cachedByCounts,
  type DoseCounts,
  describeCohorts,
  type EscalationDesign,
  NO_DOSE,
  PRIOR_SD,
  PROBABILITY,
  planCohorts,
} from './design.ts';

const pair = <const Range extends object>(description: string, range: Range) =>
  ({ ...interval(description), items: { type: 'number', ...range } }) as const;

const USUAL_INTERVAL = [0.16, 0.33];
const USUAL_OVERDOSE = 0.25;

const KEYS = {
  ...COHORT_KEYS,
  doses: named("For blrm: each group's dose.", { type: 'number', exclusiveMinimum: 0 }),
  referenceDose: number('For blrm: the dose whose log odds of toxicity are α.', { exclusiveMinimum: 0 }),
  prior: element(
    'For blrm: the normal prior of α and β, where logit p = α + exp(β)·log(dose / referenceDose).',
    {
      mean: pair('The means of α and β.', { minimum: -20, maximum: 20 }),
      sd: pair('Their standard deviations.', PRIOR_SD),
      correlation: number('Their correlation. Default 0.', { exclusiveMinimum: -1, exclusiveMaximum: 1 }),
    },
    ['mean', 'sd'],
  ),
  interval: pair('For blrm: the rates of toxicity that are sought. Default [0.16, 0.33].', PROBABILITY),
  overdose: number("For blrm: a dose's chance of lying above the interval must be below this. Default 0.25.", {
    exclusiveMinimum: 0,
    maximum: 1,
  }),
} as const;

export interface BlrmOptions extends LogisticModel {
  readonly interval: readonly [number, number];
  readonly overdose: number;
}

/** The quadrature cannot tell apart chances that differ by less. */
const TIED_CHANCES = 1e-6;

export const blrm: EscalationDesign<BlrmOptions, typeof KEYS> = {
  label: 'BLRM',
  describe({ interval: [low, high] = USUAL_INTERVAL, overdose = USUAL_OVERDOSE, ...sizes }: Written<typeof KEYS>, say) {
    const aim = `It seeks a rate from ${say.percent(low)} to ${say.percent(high)}`;
    const control = `among the doses whose chance of a higher one is below ${say.percent(overdose)}`;
    return `${aim}, ${control}. The scenario gives the prior. ${describeCohorts(sizes)}`;
  },
  keys: KEYS,
  plan(written: Written<typeof KEYS>, site, groups) {
    const { interval: [low, high] = USUAL_INTERVAL, overdose = USUAL_OVERDOSE } = written;
    const doses = written.doses ?? site.fail("blrm needs 'doses', a map with each group's dose");
    checkDoses(doses, site.at('doses'), groups);
    const reference = written.referenceDose ?? site.fail("blrm needs 'referenceDose', the dose that α describes");
    const prior = written.prior ?? site.fail("blrm needs 'prior', as in {mean: [-1.1, 0], sd: [2, 1]}");
    if (low >= high) {
      site.at('interval').fail("'interval' needs two different rates, the lower first");
    }
    const logDoses = groups.map((group) => Math.log(doses[group]) - Math.log(reference));
    const options: BlrmOptions = { logDoses, correlation: 0, ...prior, interval: [low, high], overdose };
    return { ...planCohorts(written, site), options };
  },
  aim: (options) => options.interval,
  createRules(options) {
    // Toxicity rises with the dose, so those that pass the overdose control are the first so many.
    const chancesInside = cachedByCounts((counts) => {
      const [aboveLow, aboveHigh] = chancesAbove(options, counts, options.interval);
      return aboveHigh.filter((chance) => chance < options.overdose).map((chance, dose) => aboveLow[dose] - chance);
    });
    /** Where every dose is surely too low, the chances are tied at 0, and the highest dose is the nearest. */
    const likeliest = (counts: DoseCounts, isAllowed: (dose: number) => boolean): number =>
      chancesInside(counts).reduce(
        (best, chance, dose, all) =>
          isAllowed(dose) && (best === NO_DOSE || chance > all[best] - TIED_CHANCES) ? dose : best,
        NO_DOSE,
      );
    return {
      next: (counts, last) => likeliest(counts, (dose) => dose <= last.dose + 1),
      select: (counts) => likeliest(counts, (dose) => counts.evaluable[dose] > 0),
    };
  },
};

function checkDoses(doses: Readonly<Record<string, number>>, site: Site, groups: readonly string[]): void {
  checkMapByGroup(doses, site, groups, "'doses'");
  const index = groups.findIndex((group, at) => at > 0 && doses[group] <= doses[groups[at - 1]]);
  if (index >= 0) {
    const [before, own] = [groups[index - 1], groups[index]].map((group) => `'${group}' (${doses[group]})`);
    site.at(groups[index]).fail(`the groups must be in rising order of dose, but ${own} follows ${before}`);
  }
}

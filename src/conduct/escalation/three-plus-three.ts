import { type EscalationDesign, NO_DOSE } from './design.ts';

export const threePlusThree: EscalationDesign<null> = {
  label: '3+3',
  describe: () =>
    'Cohorts of 3 go up after no toxicity in 3 or one in 6. At two the trial stops, and selects the dose below.',
  plan: (_written, _site, groups) => ({ cohort: 3, subjects: 6 * groups.length, mostAtDose: 6, options: null }),
  createRules: () => ({
    next({ evaluable, toxicities }, { dose }) {
      if (toxicities[dose] === 1 && evaluable[dose] === 3) {
        return dose;
      }
      return toxicities[dose] < 2 && dose + 1 < evaluable.length ? dose + 1 : NO_DOSE;
    },
    select({ toxicities }) {
      const tooToxic = toxicities.findIndex((count) => count >= 2);
      return (tooToxic < 0 ? toxicities.length : tooToxic) - 1;
    },
  }),
};

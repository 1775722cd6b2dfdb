import type { Vocabulary } from '../../model/ir/conventions.ts';

const NEEDS_MODEL = "that needs a 'model' in place of 'responses'";

/** Responses have no doses or effects, so messages name those in plain words. */
export const VOCABULARY: Vocabulary = {
  startTime: 'start time',
  route: 'route',
  fraction: 'the bioavailability',
  duration: 'the duration',
  transitRate: 'the transit rate',
  transitTime: 'the transit time',
  maxEvents: 'its type',
  intervalLength: "'times'",
  occasionLevel: 'occasion',
  howToAdd: { regressor: NEEDS_MODEL, observation: NEEDS_MODEL, route: NEEDS_MODEL },
};

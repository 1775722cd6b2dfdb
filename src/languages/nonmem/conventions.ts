import type { Conventions, Vocabulary } from '../../model/ir/conventions.ts';

/** PREDPP's rules. */
export const CONVENTIONS: Conventions = {
  start: 'firstRow',
  regressorsFrom: 'intervalEnd',
  doseReadAt: 'entry',
  sameTime: 'rowsAfterLagged',
  rateKeeps: 'rate',
  durationKeeps: 'rate',
  steadyStateReplaces: 'all',
};

/** A stream has no start time, transit, event or level of occasions of its own, so those words are plain ones. */
export const VOCABULARY: Vocabulary = {
  startTime: 'the first record',
  route: 'compartment',
  fraction: 'Fn',
  duration: 'Dn',
  modelRate: 'R{adm}',
  modelDuration: 'D{adm}',
  transitRate: 'the transit rate',
  transitTime: 'the mean transit time',
  maxEvents: 'the largest number of events',
  intervalLength: "the interval's length",
  occasionLevel: 'occasion',
  howToAdd: {
    regressor: 'name it in $INPUT, and read it in the code',
    observation: 'set Y in $ERROR or $PRED; if Y is a likelihood, also set DV in a block IF (ICALL.EQ.4)',
    route: 'doses need PREDPP: $SUBROUTINES, $PK and $ERROR in place of $PRED',
  },
};

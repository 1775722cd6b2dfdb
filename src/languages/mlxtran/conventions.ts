import { type Conventions, PLAIN_CONVENTIONS, type Vocabulary } from '../../model/ir/conventions.ts';

/** Simulx's rules. A model that is read from a Monolix project starts at the first record instead. */
export const CONVENTIONS: Conventions = PLAIN_CONVENTIONS;

export const VOCABULARY: Vocabulary = {
  startTime: 't_0',
  route: 'macro',
  fraction: 'p',
  duration: 'Tk0',
  transitRate: 'Ktr',
  transitTime: 'Mtt',
  maxEvents: 'maxEventNumber',
  intervalLength: 'intervalLength',
  occasionLevel: 'id*occ',
  howToAdd: {
    regressor: 'declare it in [LONGITUDINAL] with {use=regressor}',
    observation:
      'define one in [LONGITUDINAL], such as y = {distribution=normal, prediction=f, errorModel=constant(a)}',
    route: 'it needs one such as depot, iv, oral or pkmodel',
  },
};

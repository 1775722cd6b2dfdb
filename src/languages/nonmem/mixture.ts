import { InputError } from '../../errors/input-error.ts';
import { refuseImpossible } from '../../model/build/probabilities.ts';
import { Lowering } from './code/lower.ts';
import type { Stream } from './code/stream.ts';
import type { Code } from './code/syntax.ts';
import { usageOf } from './code/usage.ts';
import { Variables } from './code/variables.ts';

const MOST_CLASSES = 100;

/** $MIX, as the latent covariate MIXNUM. Its variables are its own, and start at 0 for each subject. */
export function lowerMixture(code: Code, stream: Stream): NonNullable<Stream['mixture']> {
  const { model } = stream;
  const { g } = model;
  const variables = new Variables(stream, usageOf(code.statements, []), () => true);
  new Lowering(stream, variables).run(code, { record: 'MIX' });
  const { values } = variables;
  const count = g.constantOf(values.current('NSPOP') ?? g.zero) ?? 0;
  if (!(Number.isInteger(count) && count >= 1 && count <= MOST_CLASSES)) {
    throw new InputError(`$MIX must set NSPOP to a whole number from 1 to ${MOST_CLASSES}`, code.place);
  }
  const categories = Array.from({ length: count }, (_, at) => `${at + 1}`);
  const probabilities = categories.map((category) => {
    const probability = values.current(`P(${category})`);
    if (probability === undefined) {
      throw new InputError(`$MIX does not set P(${category})`, code.place);
    }
    return probability;
  });
  refuseImpossible(g, probabilities, code.place);
  return { index: model.addCovariate({ name: 'MIXNUM', place: code.place, categories, probabilities }), probabilities };
}

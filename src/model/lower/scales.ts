import { InputError } from '../../errors/input-error.ts';
import type { Scale } from '../../numerics/scale.ts';
import { asKeyword, type Fields } from '../syntax/fields.ts';
import type { Environment } from './environment.ts';

const DISTRIBUTIONS = { normal: 'identity', logNormal: 'log', logitNormal: 'logit', probitNormal: 'probit' } as const;

/** The scale on which a definition is normal, from its `distribution`, `min` and `max`. */
export function readScale(fields: Fields, { constant }: Environment): Scale {
  const names = Object.keys(DISTRIBUTIONS) as (keyof typeof DISTRIBUTIONS)[];
  const kind = DISTRIBUTIONS[asKeyword(fields.need('distribution'), 'distribution', names)];
  const [low, high] = [fields.get('min'), fields.get('max')];
  if (kind === 'identity' || kind === 'log') {
    const bound = low ?? high;
    if (bound) throw new InputError("only logitNormal and probitNormal have 'min' and 'max'", bound.place);
    return { kind };
  }
  const [min, max] = [low ? constant(low, "'min'") : 0, high ? constant(high, "'max'") : 1];
  if (!(min < max)) throw new InputError(`'min' (${min}) must be below 'max' (${max})`, (high ?? low)?.place);
  return { kind, min, max };
}

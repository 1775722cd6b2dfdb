import { InputError } from '../../../errors/input-error.ts';
import type { Scale } from '../../../numerics/scale.ts';
import { asKeyword, asLabel, type Fields } from '../syntax/fields.ts';
import type { Environment } from './environment.ts';

const DISTRIBUTIONS = { normal: 'identity', logNormal: 'log', logitNormal: 'logit', probitNormal: 'probit' } as const;

type Kind = (typeof DISTRIBUTIONS)[keyof typeof DISTRIBUTIONS];

const COUNT_DISTRIBUTIONS = /^(poisson|bernoulli|geometric|(negative)?binomial)$/i;

/** Older models leave out a `distribution` that is normal, or give a normal one and a `transformation`. */
function readKind(fields: Fields): Kind {
  const written = fields.get('type') ? fields.get('distribution') : fields.need('distribution');
  if (written && COUNT_DISTRIBUTIONS.test(asLabel(written))) {
    const advice = 'write out the mass function, as in y = {type=count, log(P(y=k)) = k*log(mu) - mu - factln(k)}';
    throw new InputError(`distribution=${asLabel(written)} is not supported: ${advice}`, written.place);
  }
  const names = Object.keys(DISTRIBUTIONS) as (keyof typeof DISTRIBUTIONS)[];
  const kind = DISTRIBUTIONS[written ? asKeyword(written, 'distribution', names) : 'normal'];
  const transformation = fields.get('transformation');
  if (!transformation) {
    return kind;
  }
  if (kind !== 'identity') {
    throw new InputError("'transformation' goes with distribution=normal only", transformation.place);
  }
  return asKeyword(transformation, 'transformation', Object.values(DISTRIBUTIONS));
}

/** The scale on which a definition is normal, from its `distribution`, `min` and `max`. */
export function readScale(fields: Fields, { constant }: Environment): Scale {
  const kind = readKind(fields);
  const [low, high] = [fields.get('min'), fields.get('max')];
  if (kind === 'identity' || kind === 'log') {
    const bound = low ?? high;
    if (bound) {
      throw new InputError("only logitNormal and probitNormal have 'min' and 'max'", bound.place);
    }
    return { kind };
  }
  const [min, max] = [low ? constant(low, "'min'") : 0, high ? constant(high, "'max'") : 1];
  if (!(min < max)) {
    throw new InputError(`'min' (${min}) must be below 'max' (${max})`, (high ?? low)?.place);
  }
  return { kind, min, max };
}

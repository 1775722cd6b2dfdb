import { normalCdf, normalDensity, normalQuantile } from './distributions.ts';

/** The scale on which a parameter is free to take any value: where it is drawn, optimised and given intervals. */
export type Scale =
  | { readonly kind: 'identity' | 'log' | 'fisher' }
  | { readonly kind: 'logit' | 'probit'; readonly min: number; readonly max: number };

/** A value on its free scale: infinite at the ends of the scale's range, and NaN beyond them. */
export function toFree(scale: Scale, value: number): number {
  switch (scale.kind) {
    case 'identity':
      return value;
    case 'log':
      return Math.log(value);
    case 'fisher':
      return Math.atanh(value);
    case 'logit':
      return Math.log((value - scale.min) / (scale.max - value));
    case 'probit':
      return normalQuantile((value - scale.min) / (scale.max - scale.min));
  }
}

export function fromFree(scale: Scale, free: number): number {
  switch (scale.kind) {
    case 'identity':
      return free;
    case 'log':
      return Math.exp(free);
    case 'fisher':
      return Math.tanh(free);
    case 'logit':
      return scale.min + (scale.max - scale.min) / (1 + Math.exp(-free));
    case 'probit':
      return scale.min + (scale.max - scale.min) * normalCdf(free);
  }
}

/** d value / d free, at a value on the parameter's own scale. A standard error over this is the free scale's. */
export function scaleSlope(scale: Scale, value: number): number {
  switch (scale.kind) {
    case 'identity':
      return 1;
    case 'log':
      return value;
    case 'fisher':
      return 1 - value * value;
    case 'logit':
      return ((value - scale.min) * (scale.max - value)) / (scale.max - scale.min);
    case 'probit':
      return (scale.max - scale.min) * normalDensity(toFree(scale, value));
  }
}

/** The ends of the values that the scale covers. */
export function scaleRange(scale: Scale): readonly [low: number, high: number] {
  return [fromFree(scale, -Infinity), fromFree(scale, Infinity)];
}

/** The scale on which a parameter is free to take any value: where it is drawn, optimised and given intervals. */
export type Scale =
  | { readonly kind: 'identity' | 'log' | 'fisher' }
  | { readonly kind: 'logit' | 'probit'; readonly min: number; readonly max: number };

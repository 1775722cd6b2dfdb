// Vega's modules ship no types of their own. These are the parts in use, in the terms of its typings.
declare module 'vega-dataflow' {
  export const transforms: Record<string, unknown>;
}
declare module 'vega-encode' {
  export const axisticks: unknown, datajoin: unknown, encode: unknown, scale: unknown, sortitems: unknown;
}
declare module 'vega-parser' {
  export { parse } from 'vega-typings';
}
declare module 'vega-scenegraph' {
  export const textMetrics: { width(item: { fontSize: number }, text: unknown): number };
}
declare module 'vega-transforms' {
  export const collect: unknown, expression: unknown, facet: unknown, field: unknown, key: unknown, load: unknown;
  export const aggregate: unknown, compare: unknown, params: unknown, prefacet: unknown, proxy: unknown;
  export const relay: unknown, sieve: unknown;
}
declare module 'vega-view' {
  export { View } from 'vega-typings';
}
declare module 'vega-view-transforms' {
  export const bound: unknown, mark: unknown, overlap: unknown, render: unknown, viewlayout: unknown;
}

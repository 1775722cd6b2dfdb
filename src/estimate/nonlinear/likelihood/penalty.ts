import { GraphBuilder } from '../../../model/ir/builder.ts';
import { differentiate } from '../../../model/ir/differentiate.ts';
import { compileNodes } from '../../../model/ir/emit.ts';
import type { Model } from '../../../model/ir/model.ts';

/** Gives what the model's own prior adds to an NLL at these values, and adds its gradient by the table's rows. */
export type PenaltyFunction = (values: Float64Array, gradient?: Float64Array) => number;

export function compilePenalty({ graph, penalty, parameters }: Model): PenaltyFunction {
  if (penalty === undefined) {
    return () => 0;
  }
  const builder = new GraphBuilder(graph);
  const nll = builder.multiply(builder.constant(0.5), penalty);
  const slopes = parameters.flatMap((_, row) => differentiate(builder, [nll], builder.leaf('parameter', row)));
  const evaluate = compileNodes(builder.graph, [...slopes, nll]);
  const out = new Float64Array(slopes.length + 1);
  return (values, gradient) => {
    evaluate(values, out);
    for (let row = 0; gradient && row < slopes.length; row++) {
      gradient[row] += out[row];
    }
    return out[slopes.length];
  };
}

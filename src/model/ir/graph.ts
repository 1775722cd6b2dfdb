/** An index into a graph's nodes. Operands always come before the node that uses them. */
export type NodeId = number;

/** What a node reads from outside. The index is into the model's list of that kind, or 0 where there is only one. */
export type LeafKind =
  // Read by `Model.inputs`:
  | 'parameter'
  | 'covariate' // a category is its index
  | 'effect' // a random effect, on the scale of its SD
  // Read by everything longitudinal:
  | 'input' // one of `Model.inputs`
  | 'time'
  | 'regressor'
  | 'state'
  | 'delayed'
  | 'kept' // as the previous row left it
  | 'draw' // a random number of this row
  | 'doseTime'
  | 'doseAmount'
  | 'doseDuration'
  | 'periodStart' // while a steady state is sought, the time at which its period starts; otherwise 0
  | 'doseArrival' // of the doses that have reached one state: see arrivals.ts
  | 'cumulativeHazard' // of the observation with that index, from the start of follow-up
  | 'observed' // the value on a record: `k` in a mass function
  | 'argument'; // for graphs that belong to no model

export type Operator =
  | 'add'
  | 'subtract'
  | 'multiply'
  | 'divide'
  | 'power'
  | 'negate'
  // These give 0 or 1. `select` takes a condition, then the values for true and for false.
  | 'less'
  | 'lessOrEqual'
  | 'equal'
  | 'and'
  | 'or'
  | 'not'
  | 'select'
  | 'abs'
  | 'min'
  | 'max'
  | 'floor'
  | 'ceil'
  | 'remainder'
  | 'sqrt'
  | 'exp'
  | 'log'
  | 'log1p'
  | 'log10'
  | 'invlogit'
  | 'probit'
  | 'normalCdf'
  | 'logNormalCdf'
  | 'sin'
  | 'cos'
  | 'tan'
  | 'asin'
  | 'acos'
  | 'atan'
  | 'atan2'
  | 'sinh'
  | 'cosh'
  | 'tanh'
  | 'asinh'
  | 'acosh'
  | 'atanh'
  | 'logGamma'
  | 'digamma'
  | 'trigamma';

export type Node =
  | { readonly op: 'constant'; readonly value: number }
  | { readonly op: 'leaf'; readonly kind: LeafKind; readonly index: number }
  | { readonly op: Operator; readonly operands: readonly NodeId[] };

/** Every formula of a model, with common parts shared. It holds no name that a user wrote. */
export type Graph = readonly Node[];

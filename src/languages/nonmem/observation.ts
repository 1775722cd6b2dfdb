/** Turns Y into the model's observation, for a fit or for a simulation. */
import { InputError, type Place } from '../../errors/input-error.ts';
import { asWritten, linearised, logOfLikelihood } from '../../model/build/observations.ts';
import { dependsOn, readsOnly } from '../../model/ir/dependence.ts';
import type { NodeId } from '../../model/ir/graph.ts';
import type { Continuous, Unavailable, Variable } from '../../model/ir/model.ts';
import { createSubstituter, createSwapper } from '../../model/ir/substitute.ts';
import { EXITED } from './code/lower.ts';
import type { Stream } from './code/stream.ts';
import type { Step } from './estimation.ts';

/** The values of F_FLAG for what $ESTIMATION says that Y is. */
const FLAGS = { likelihood: 1, '-2ll': 2 } as const;

type Copy = (id: NodeId) => NodeId;

export interface Observed {
  /** A simulation has none where Y is a likelihood, and no code draws from it. */
  readonly observation: Continuous | Omit<Unavailable, 'name'>;
  /** These give a variable's formula as an output, and as the next record finds it. */
  readonly asOutput: Copy;
  readonly asKept: Copy;
}

/** How the code ends. */
interface Ending {
  readonly variables: readonly Variable[];
  /** The next values of the kept variables. */
  readonly updates: readonly NodeId[];
  /** The place of the record that should set Y. */
  readonly place: Place;
  readonly scores: Step['scores'];
}

interface Parts {
  readonly y?: Variable;
  readonly dv?: Variable;
  /** F_FLAG, whether the code or $ESTIMATION gives it. */
  readonly flag: NodeId;
  readonly flagPlace: Place;
  readonly unlessExited: Copy;
}

function partsOf({ model: { g } }: Stream, { variables, scores, place }: Ending): Parts {
  const [y, dv, stated, exited] = ['Y', 'DV', 'F_FLAG', EXITED].map((name) =>
    variables.find((one) => one.name === name),
  );
  if (scores && stated && stated.node !== g.zero && stated.node !== g.constant(FLAGS[scores])) {
    throw new InputError('F_FLAG cannot be used with LIKELIHOOD or -2LOGLIKELIHOOD in $ESTIMATION', stated.place);
  }
  return {
    y,
    dv,
    flag: scores ? g.constant(FLAGS[scores]) : (stated?.node ?? g.zero),
    flagPlace: stated?.place ?? place,
    unlessExited: (node: NodeId): NodeId => g.select(exited?.node ?? g.zero, g.constant(Number.NaN), node),
  };
}

/** Y is linearised in EPS, and every other formula is taken at EPS = 0. */
export function observedInFit(stream: Stream, ending: Ending): Observed {
  const { model, items } = stream;
  const { g } = model;
  const { y, dv, flag, flagPlace, unlessExited } = partsOf(stream, ending);
  if (!y) {
    throw new InputError('the code does not set Y', ending.place);
  }
  const { observation, loadings } = linearised(model, y.node);
  if (observation.sd === g.zero && flag === g.zero) {
    throw new InputError(
      'Y cannot be fitted: it has no EPS, and neither F_FLAG nor $ESTIMATION makes it a likelihood',
      y.place,
    );
  }
  if (dv && dv.node !== stream.dv(dv.place)) {
    throw new InputError(
      'DV can be set only in a block IF (ICALL.EQ.4): to fit other values, change the data',
      dv.place,
    );
  }
  // Whether a kept variable ever holds an earlier record's value is known only once the data are.
  if (!readsOnly(g.graph, [flag], ['covariate', 'time', 'argument', 'kept'])) {
    throw new InputError("F_FLAG can depend only on the record's own data items", flagPlace);
  }
  const { prediction } = observation;
  const isDeviance = g.apply('equal', flag, g.constant(FLAGS['-2ll']));
  const logDensity = g.select(isDeviance, g.multiply(g.constant(-0.5), prediction), logOfLikelihood(g, prediction));
  const used = loadings.filter((loading) => loading !== g.zero);
  const atZero = createSubstituter(g, ({ kind }) => (kind === 'draw' ? g.zero : undefined));
  return {
    observation: {
      ...observation,
      prediction: unlessExited(prediction),
      ...(flag !== g.zero && { density: { applies: flag, logDensity: unlessExited(logDensity) } }),
      ...(items.has('L2') && used.length > 0 && { shared: { key: items.read('L2', y.place), loadings: used } }),
    },
    asOutput: atZero,
    asKept: atZero,
  };
}

/** The observation is DV where the code sets it, and else Y with its EPS. */
export function observedInSimulation(stream: Stream, ending: Ending): Observed {
  const { model, items, simulation } = stream;
  const { g } = model;
  const parts = partsOf(stream, ending);
  const { y, dv, unlessExited } = parts;
  const undrawn = stream.dv(ending.place);
  const withDv = (value: NodeId): Copy => createSwapper(g, (id) => (id === undrawn ? value : undefined));
  const setsDv = dv !== undefined && dv.node !== undrawn;
  const unlimited = withoutLimits(stream, parts.flag, undrawn);
  const flag = simulation.setsDv ? g.one : unlimited(parts.flag);
  if (!setsDv && (!y || (g.constantOf(flag) ?? 0) !== 0)) {
    const reason = y
      ? 'Y is a likelihood, so it cannot be simulated until the code sets DV, in a block IF (ICALL.EQ.4)'
      : 'the code does not set Y';
    return { observation: { reason, place: (y ?? ending).place }, asOutput: (id) => id, asKept: (id) => id };
  }
  // On a record with a likelihood, a DV that the code leaves alone is 0, as in the data that such streams are run on.
  const measured = (flag === g.zero ? (id: NodeId): NodeId => id : withDv(g.zero))(unlimited(y?.node ?? g.zero));
  const byDefault = g.select(flag, setsDv ? g.zero : g.constant(Number.NaN), measured);
  const drawn = setsDv ? withDv(byDefault)(dv.node) : byDefault;
  const observed = unlessExited(drawn);
  const asKept = createSwapper(g, (id) =>
    id === undrawn
      ? g.select(byDefault === g.zero ? g.one : items.read('MDV', ending.place), g.zero, byDefault)
      : undefined,
  );
  const asOutput = byDefault === g.zero ? withDv(g.zero) : (id: NodeId): NodeId => id;
  // The usual sampler has draws of its own, so it serves only if nothing else must see the observation's.
  const readsDraws = dependsOn(g.graph, ['draw']);
  const isShared =
    ending.updates.map(asKept).some(readsDraws) ||
    ending.variables.some((one) => one !== y && one !== dv && readsDraws(one.node));
  const observation: Continuous = isShared
    ? { type: 'continuous', scale: { kind: 'identity' }, prediction: observed, sd: g.zero }
    : asWritten(model, observed);
  return { observation, asOutput, asKept };
}

/**
 * Code for a limit of quantification may choose a record's likelihood by DV itself. A simulation draws the measurement
 * that no limit has cut, so it takes each such condition the way that leaves F_FLAG at 0.
 */
function withoutLimits({ model: { g } }: Stream, flag: NodeId, undrawn: NodeId): Copy {
  const readsDv = dependsOn(g.graph, (leaf) => leaf === g.graph[undrawn]);
  const assumed = new Map<NodeId, NodeId>();
  const waiting = new Set([flag]);
  for (const node of waiting) {
    const [condition, whenTrue, whenFalse] = g.operandsOf(node, 'select') ?? [];
    if (condition !== undefined && readsDv(condition)) {
      assumed.set(condition, whenTrue === g.zero ? g.one : g.zero);
      waiting.add(whenTrue === g.zero ? whenTrue : whenFalse);
    } else if (condition !== undefined) {
      waiting.add(whenTrue).add(whenFalse);
    }
  }
  return createSwapper(g, (id) => assumed.get(id));
}

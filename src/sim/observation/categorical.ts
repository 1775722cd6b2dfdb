import type { Graph, NodeId } from '../../model/ir/graph.ts';
import type { Categorical } from '../../model/ir/model.ts';
import { exponentialSpace, PLAIN_NUMBERS, transitionProbabilities } from '../../numerics/matrix-exponential.ts';
import { uniformAt } from '../../numerics/random.ts';
import { shown } from '../batch.ts';
import { codeCategories, pickCategory, probabilityFault } from '../categories.ts';
import type { Sampler } from './series.ts';

/**
 * A row of probabilities for each earlier category, made from formulas of which the kernel writes only those that vary.
 * Most subjects have the same numbers at visit after visit, so it is worked out and checked only when they change.
 */
class ProbabilityTable {
  rows: Float64Array;
  /** Why each row cannot be drawn from, if it cannot. */
  readonly faults: (string | undefined)[] = [];
  private readonly cells: Float64Array;
  /** The cells that vary, and where the kernel writes each. */
  private readonly varying: Int32Array;
  private readonly sources: Int32Array;
  private readonly space: ReturnType<typeof exponentialSpace>;
  private span = Number.NaN;

  /** With `areRates`, the formulas are a Markov chain's transition rates. */
  constructor(
    graph: Graph,
    formulas: readonly NodeId[],
    nodes: readonly NodeId[],
    private readonly width: number,
    private readonly areRates = false,
  ) {
    this.cells = Float64Array.from(formulas, (id) => (graph[id].op === 'constant' ? graph[id].value : Number.NaN));
    this.rows = this.cells;
    this.varying = Int32Array.from(formulas.keys()).filter((cell) => nodes.includes(formulas[cell]));
    this.sources = this.varying.map((cell) => nodes.indexOf(formulas[cell]));
    this.space = exponentialSpace(formulas.length);
  }

  /** Takes a record's numbers from `out[at]` on, and the time since the record before. */
  update(out: Float64Array, at: number, span: number): void {
    const { cells, varying, sources } = this;
    let isSame = span === this.span;
    for (let index = 0; index < varying.length; index++) {
      const value = out[at + sources[index]];
      isSame &&= value === cells[varying[index]];
      cells[varying[index]] = value;
    }
    if (!isSame) {
      this.span = span;
      this.renew();
    }
  }

  private renew(): void {
    const { cells, width, areRates, faults } = this;
    const wrong = areRates
      ? cells.findIndex((rate, cell) => !(rate >= 0 && rate < Infinity) && cell % (width + 1) > 0)
      : -1;
    if (areRates && wrong < 0) {
      this.rows = transitionProbabilities(cells, width, this.span, PLAIN_NUMBERS, this.space);
    }
    for (let row = 0; row * width < cells.length; row++) {
      faults[row] =
        wrong < 0 ? probabilityFault(this.rows, row * width, width) : `has a transition rate of ${shown(cells[wrong])}`;
    }
  }
}

/** Categorical and ordinal observations, and Markov chains, whose first record has the plain probabilities. */
export function createCategoricalSampler(graph: Graph, { categories, probabilities, markov }: Categorical): Sampler {
  const n = categories.length;
  const { codes } = codeCategories(categories);
  const entries = markov?.matrix.flat() ?? [];
  const nodes = [...new Set([...probabilities, ...entries])].filter((id) => graph[id].op !== 'constant');
  const plain = new ProbabilityTable(graph, probabilities, nodes, n);
  const transitions = markov && new ProbabilityTable(graph, entries, nodes, n, markov.continuousTime);
  const hasRates = markov?.continuousTime === true;
  return {
    nodes,
    draw({ out, outAt, offsets, times, stream, subject, values, valuesAt, from, to }) {
      let category = transitions && from > 0 ? codes.indexOf(values[valuesAt + from - 1]) : 0;
      for (let record = from; record < to; record++) {
        const table = transitions && record > 0 ? transitions : plain;
        const row = table === plain ? 0 : category;
        table.update(out, outAt + offsets[record], hasRates && record > 0 ? times[record] - times[record - 1] : 0);
        const reason = table.faults[row];
        if (reason) {
          return { record, reason };
        }
        category = pickCategory(table.rows, row * n, n, uniformAt(stream, subject, record));
        values[valuesAt + record] = codes[category];
      }
      return undefined;
    },
  };
}
